/* What stands for missing frames in graphs and exports. */
#ifndef MPD_SUMMARY_MISSING_FRAMES_H
#define MPD_SUMMARY_MISSING_FRAMES_H

#include <mpdata/rank.h>

/* Such as "[no debug info: load in libdict.so]". Free it; it is NULL if memory ran out. */
char *mpd_missing_frames_name(const mpd_missing_frames *missing);

#endif
