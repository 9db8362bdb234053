/* LLVM indexed profiles. */
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size < 8 || memcmp(data, "\xfflprofi\x81", 8) != 0)
        return -1;
    fuzz_profile(data, size, NULL);
    return 0;
}
