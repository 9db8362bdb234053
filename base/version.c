#include <mpdata/base.h>

#define TEXT_OF(token) #token
#define VERSION_TEXT(major, minor, patch) TEXT_OF(major) "." TEXT_OF(minor) "." TEXT_OF(patch)

const char *mpd_version(void) {
    return VERSION_TEXT(MPD_VERSION_MAJOR, MPD_VERSION_MINOR, MPD_VERSION_PATCH);
}
