/* What LLVM's format needs of a profile's entries and call sites, gathered in one pass. It takes a
 * fraction of the memory of the entries, which therefore need not be loaded. */
#ifndef MPD_WRITER_LLVM_ROWS_H
#define MPD_WRITER_LLVM_ROWS_H

#include "writer/llvm/counters.h"

typedef struct mpd_llvm_rows {
    /* The profile's chains with their outermost location first, in dictionary order. */
    mpd_chain *chains;
    /* Of the entries, and then of the call sites. Their items index `chains`, root first, and their
     * tags number them. */
    mpd_stack *stacks;
    size_t stack_count;
    mpd_buffer blocks; /* the counters of each entry, as the file holds them */
    mpd_misfits misfits;
    mpd_arena stack_storage; /* for all but the blocks */
} mpd_llvm_rows;

/* Free the rows whether or not this succeeds. */
mpd_status mpd_llvm_rows_gather(mpd_llvm_rows *rows, const mpd_writing *writing,
                                const mpd_schema *schema);
void mpd_llvm_rows_free(mpd_llvm_rows *rows);

#endif
