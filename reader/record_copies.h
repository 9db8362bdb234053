/* Recovers contexts from the records of LLVM's formats, which repeat an inlined allocation under
 * each function of its first chain, and twice under a function that occurs there twice. */
#ifndef MPD_READER_RECORD_COPIES_H
#define MPD_READER_RECORD_COPIES_H

#include "format/builder.h"

typedef struct mpd_record_copy {
    uint32_t stack, record_of, counters;
} mpd_record_copy;

/* The alloc sites of one input, as it lists them. A zeroed log is empty. */
typedef struct mpd_record_copies {
    MPD_VEC(mpd_record_copy) sites;
    mpd_intern counters;
} mpd_record_copies;

/* The counters have no histogram. False if memory ran out, here and below. */
bool mpd_record_copies_add(mpd_record_copies *log, uint32_t stack, uint32_t record_of,
                           const mpd_counters *counters);

/* Adds one site of another log, under other indexes. */
bool mpd_record_copies_take(mpd_record_copies *log, uint32_t stack, uint32_t record_of,
                            const mpd_record_copies *from, const mpd_record_copy *site);

/* Adds the contexts that the sites stand for to the builder whose indexes they hold. */
bool mpd_record_copies_apply(mpd_record_copies *log, mpd_builder *builder);

void mpd_record_copies_free(mpd_record_copies *log);

#endif
