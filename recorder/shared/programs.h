/* Whether the loader will preload a library into a program. Safe to call after vfork. */
#ifndef MPD_RECORDER_PROGRAMS_H
#define MPD_RECORDER_PROGRAMS_H

#include "recorder/shared/notice.h"

/* False if no such file can be run. A file that cannot be read has no obstacle, and neither has a
 * script. With `search`, a name without a slash is sought in PATH, as execvp does. */
bool mpd_examine_program(const char *name, bool search, mpd_obstacle *obstacle);

#endif
