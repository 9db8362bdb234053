/* Whether the loader will preload a library into a program. Safe to call after vfork. */
#ifndef MPD_RECORDER_PROGRAMS_H
#define MPD_RECORDER_PROGRAMS_H

#include "recorder/shared/notice.h"

/* A file that cannot be run or read has no obstacle, and neither has a script. With `search`, a
 * name without a slash is sought in PATH, as execvp does. */
mpd_obstacle mpd_obstacle_of_program(const char *name, bool search);

#endif
