/* YAML call-site lists, matched against the example profile. */
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static mpd_profile *profile;
    mpd_error err;
    if (!profile)
        require(mpd_profile_open(&profile, fuzz_file("store.yaml"), NULL, &err) == MPD_OK, "set-up",
                &err);
    mpd_module *module;
    if (mpd_module_open_memory(&module, data, size, &err) == MPD_OK)
        fuzz_match(profile, module, size);
    mpd_module_free(module);
    return 0;
}
