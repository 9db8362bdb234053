/* The name of a type, made into a label. */
#include "fuzz.h"
#include "summary/names/type_text.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *name = strndup(size ? (const char *)data : "", size);
    mpd_buffer spelled = {0}, label = {0};
    if (mpd_type_is_well_nested(name)) {
        mpd_type_respell(&spelled, name);
        require(mpd_type_is_well_nested((const char *)spelled.items),
                "a respelled name is well nested", NULL);
        size_t pin = size % (spelled.count + 1);
        mpd_type_elide(&label, (const char *)spelled.items, &pin, size & 1);
        mpd_type_elide(&label, name, &pin, 0);
    }
    free(spelled.items);
    free(label.items);
    free(name);
    return 0;
}
