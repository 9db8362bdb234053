/* Turning counters into bytes. Running out of memory may show only in the buffer. */
#ifndef MPD_PGO_WRITE_WRITERS_H
#define MPD_PGO_WRITE_WRITERS_H

#include "base/buffer.h"
#include "pgo/counters.h"

mpd_status mpd_pgo_put_text(mpd_buffer *out, const mpd_pgo *pgo, const mpd_diagnostics *diagnostics,
                            mpd_error *err);

/* The parts of an indexed file. writer/llvm/container.c puts them around the heap data. */

/* The container for this release of clang, which reads up to `newest`; with 0, for every release
 * that could have made the counters. Warns where the compiler could misread them. */
uint32_t mpd_pgo_choose_container(const mpd_pgo_counters *counters, uint32_t clang, uint32_t newest,
                                  const mpd_diagnostics *diagnostics);

/* Warns of what the container cannot hold, and returns the header's version word. */
uint64_t mpd_pgo_fit_container(const mpd_pgo *pgo, uint32_t container,
                               const mpd_diagnostics *diagnostics);

mpd_status mpd_pgo_put_summaries(mpd_buffer *out, const mpd_pgo *pgo,
                                 const mpd_diagnostics *diagnostics, mpd_error *err);

/* The table's entry for the name of record `first`, less its leading hash. */
void mpd_pgo_put_entry(mpd_buffer *out, const mpd_pgo *pgo, size_t first, uint32_t container);

void mpd_pgo_put_binary_ids(mpd_buffer *out, const mpd_pgo *pgo);
void mpd_pgo_put_vtable_names(mpd_buffer *out, const mpd_pgo *pgo);
void mpd_pgo_put_traces(mpd_buffer *out, const mpd_pgo *pgo);

#endif
