#include "base/sized_options.h"

#include "base/arithmetic.h"
#include "base/error.h"

#include <string.h>

mpd_status mpd_take_options(void *options, const void *given, mpd_error *err) {
    if (!given)
        return MPD_OK;
    const unsigned char *bytes = given;
    size_t known_size = *(size_t *)options;
    size_t given_size = *(const size_t *)given;
    if (given_size < sizeof given_size)
        return mpd_fail(err, MPD_E_MISUSE, "an options struct must start from its *_INIT macro");
    for (size_t i = known_size; i < given_size; i++) {
        if (bytes[i])
            return mpd_fail(err, MPD_E_UNSUPPORTED,
                            "an option is set that libmpdata %s does not know; upgrade the library",
                            mpd_version());
    }
    memcpy(options, given, MPD_MIN(known_size, given_size));
    *(size_t *)options = known_size;
    return MPD_OK;
}
