/* Pairs the equal items of two lists as Myers' greedy algorithm does, with LLVM's ties. */
#ifndef MPD_MATCHER_SALVAGE_ALIGN_H
#define MPD_MATCHER_SALVAGE_ALIGN_H

#include "base/error.h"
#include "base/vec.h"

/* Sets `partners` to one number for each item of `a`: its index in `b`, or MPD_NONE. */
mpd_status mpd_align(const mpd_u64s *a, const mpd_u64s *b, mpd_u32s *partners, mpd_error *err);

#endif
