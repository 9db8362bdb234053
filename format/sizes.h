/* The sizes at which reading, merging and writing change how they work. No result depends on them.
 * They are gathered here so that a test can cross all of them with a small profile. */
#ifndef MPD_FORMAT_SIZES_H
#define MPD_FORMAT_SIZES_H

#include <stddef.h>

/* Each is at least 1. */
typedef struct mpd_sizes {
    size_t raw_slice;         /* stacks of a raw dump that one thread takes at once */
    size_t yaml_span;         /* bytes of YAML that are cut at most once, for threads */
    size_t batch_bytes;       /* of an input, that are sorted at once */
    size_t streamed_contexts; /* a .mpd input with as many is read block by block */
    size_t waiting_bytes;     /* that the cursors of one level may hold before they are summed */
    size_t fan_in;            /* as many cursors of one level are summed; at least 2 */
    size_t run_bytes;         /* a longer run moves to a scratch file; below `waiting_bytes` */
    size_t held_contexts;     /* a result that may have more stays packed in a run */
    size_t spooled_bytes;     /* more output, or working data of a view, moves to a scratch file */
    size_t entries_a_thread;  /* work on entries takes another thread for each so many */
    size_t blocks_at_once;    /* of streamed entries, that the .mpd writer packs side by side */
} mpd_sizes;

extern const mpd_sizes mpd_usual_sizes;

#endif
