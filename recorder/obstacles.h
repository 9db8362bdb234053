/* Tells `record` of a program that is not recorded. */
#ifndef MPD_RECORDER_OBSTACLES_H
#define MPD_RECORDER_OBSTACLES_H

#include "recorder/shared/notice.h"

/* Call it at start-up, while the directory can be reached. */
void mpd_obstacles_set_up(const char *directory);

/* `error` is for MPD_OBSTACLE_SYSTEM. Safe to call after vfork. */
void mpd_tell_obstacle(const char *directory, const char *program, mpd_obstacle obstacle,
                       int error);

#endif
