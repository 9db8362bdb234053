/* Raw profiles, symbolized against the program that wrote the seeds. */
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size < 8 || memcmp(data, "\x81rforpm\xff", 8) != 0)
        return -1;
    fuzz_profile(data, size, fuzz_file("prog"));
    return 0;
}
