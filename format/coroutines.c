#include "format/coroutines.h"

#include <string.h>

const char *const mpd_coroutine_suffixes[MPD_COROUTINE_PARTS] = {".resume", ".destroy", ".cleanup"};

size_t mpd_coroutine_name_size(const char *name) {
    const char *dot = name ? strrchr(name, '.') : NULL;
    for (size_t i = 0; dot && i < MPD_COROUTINE_PARTS; i++) {
        if (strcmp(dot, mpd_coroutine_suffixes[i]) == 0)
            return (size_t)(dot - name);
    }
    return 0;
}
