/* Dumps of the recorder. The seeds name the program of the raw seeds as their module. */
#include "format/record_layout.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size < MPD_REC_MAGIC_SIZE || memcmp(data, MPD_REC_MAGIC, MPD_REC_MAGIC_SIZE) != 0)
        return -1;
    fuzz_profile(data, size, NULL);
    return 0;
}
