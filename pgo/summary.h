/* LLVM's profile summary. pgo.h declares the one that it shows. */
#ifndef MPD_PGO_SUMMARY_H
#define MPD_PGO_SUMMARY_H

#include "pgo/counters.h"

/* The one that it stores, for which it goes by a hash's context bit even in a front-end profile. */
mpd_status mpd_pgo_stored_summary(const mpd_pgo *pgo, bool with_context_bit, mpd_pgo_summary *out,
                                  mpd_error *err);

#endif
