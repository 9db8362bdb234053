/* Recovers contexts from the records of LLVM's formats, which repeat an inlined allocation under
 * each function of its first chain, and twice under a function that occurs there twice. */
#ifndef MPD_READER_RECORD_COPIES_H
#define MPD_READER_RECORD_COPIES_H

#include "format/builder.h"

typedef struct mpd_filed_site {
    uint32_t stack, owner, counters;
} mpd_filed_site;

/* The alloc sites of one input, as it lists them. A zeroed log is empty. */
typedef struct mpd_filing_log {
    MPD_VEC(mpd_filed_site) sites;
    mpd_intern counters;
} mpd_filing_log;

/* The counters have no histogram. False if memory ran out, here and below. */
bool mpd_filing_log_add(mpd_filing_log *log, uint32_t stack, uint32_t owner,
                        const mpd_counters *counters);

/* Adds the contexts that the sites stand for to the builder whose indexes they hold. */
bool mpd_filing_log_apply(mpd_filing_log *log, mpd_builder *builder);

void mpd_filing_log_free(mpd_filing_log *log);

#endif
