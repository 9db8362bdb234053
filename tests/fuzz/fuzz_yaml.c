/* YAML profiles, and with them the recognition of formats and the zstd wrapper. */
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzz_profile(data, size, NULL);
    return 0;
}
