#include "allocator/settings.h"

#include "allocator/message.h"

#include <errno.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static mpd_alloc_settings settings;

static bool take_path(char path[PATH_MAX], const char *value, int size) {
    char here[PATH_MAX] = "";
    bool fits =
        size > 0 && (*value == '/' || getcwd(here, sizeof here)) &&
        snprintf(path, PATH_MAX, "%s%s%.*s", here, *here ? "/" : "", size, value) < PATH_MAX;
    if (!fits)
        *path = '\0';
    return fits;
}

/* Not strtod, whose decimal point is the locale's. */
static bool take_seconds(double *seconds, const char *value, int size) {
    double number = 0;
    double unit = 1;
    bool has_point = false;
    for (int i = 0; i < size; i++) {
        if (value[i] == '.' && !has_point) {
            has_point = true;
            continue;
        }
        if (value[i] < '0' || value[i] > '9')
            return false;
        number = number * 10 + (value[i] - '0');
        unit *= has_point ? 10 : 1;
    }
    number /= unit;
    if (!(number >= 0.001 && number <= INT_MAX))
        return false;
    *seconds = number;
    return true;
}

/* The value if the setting has this name, which includes the '='. */
static const char *value_of(const char *setting, const char *name) {
    return strncmp(setting, name, strlen(name)) == 0 ? setting + strlen(name) : NULL;
}

static bool take_setting(const char *setting, const char *end) {
    const char *value;
    if ((value = value_of(setting, "report=")))
        return take_path(settings.report, value, (int)(end - value));
    if ((value = value_of(setting, "backing=")))
        return take_path(settings.backing, value, (int)(end - value));
    if ((value = value_of(setting, "interval=")))
        return take_seconds(&settings.interval, value, (int)(end - value));
    return setting == end;
}

static void read_settings(void) {
    int saved = errno;
    for (const char *text = secure_getenv("MPDATA_ALLOC"); text && *text;) {
        const char *end = strchrnul(text, ':');
        if (!take_setting(text, end))
            mpd_alloc_complain(0, "it is ignored",
                               "'%.*s' in MPDATA_ALLOC is not report=FILE, backing=DIR or "
                               "interval=SECONDS (from 0.001)",
                               (int)(end - text > 200 ? 200 : end - text), text);
        text = end + (*end == ':');
    }
    errno = saved;
}

const mpd_alloc_settings *mpd_alloc_get_settings(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_settings);
    return &settings;
}
