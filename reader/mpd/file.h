/* An open .mpd file: its layout, and the decoding of its sections into a profile's tables. */
#ifndef MPD_READER_MPD_FILE_H
#define MPD_READER_MPD_FILE_H

#include "base/cursor.h"
#include "format/limits.h"
#include "format/mpd_layout.h"
#include "format/profile.h"

typedef struct mpd_extent {
    uint64_t offset, size, checksum;
} mpd_extent;

typedef struct mpd_block {
    mpd_extent packed;
    uint64_t unpacked_size;
    mpd_range rows;
    uint64_t frames;       /* of all its entries */
    mpd_extent figures;    /* the block of section `figure_rows` with the same entries */
    uint64_t figures_size; /* unpacked; 0 if there is no such block */
} mpd_block;

typedef struct mpd_blocks {
    mpd_block *items;
    size_t count;
    uint32_t row_count;
} mpd_blocks;

/* A function's strings: 0 for none, otherwise 1 more than the row. */
typedef struct mpd_string_references {
    uint32_t name, file;
} mpd_string_references;

typedef struct mpd_file {
    const uint8_t *data;
    size_t size;
    bool is_mapped; /* so that pages which have been read can be given back */
    uint32_t section_count;
    mpd_extent sections[MPD_SECTION_KINDS]; /* the offset is 0 where one is absent */
    uint64_t load;                          /* of all that is known so far; see mpd_file_load */
    mpd_blocks string_blocks, entry_blocks;
    mpd_cursor figure_list; /* the end of section `figures`, which is read with the index */
    mpd_string_references *function_strings;
    size_t function_count, chain_count;
} mpd_file;

/* Checks the header and reads the summary. `data` and `size` must be set. */
mpd_status mpd_file_read_header(mpd_file *file, mpd_summary *summary, mpd_error *err);

/* Checks an uncompressed section, and gives a cursor over it. */
mpd_status mpd_file_open_plain(const mpd_file *file, mpd_section_kind kind, mpd_cursor *out,
                               mpd_error *err);

/* The figures are read in three steps: those of the whole profile after the header, the list of
 * blocks after that of the entries, and a block's rows after its entries. */
mpd_status mpd_file_read_figures(mpd_file *file, mpd_runs *runs, mpd_figures *sums, mpd_error *err);
mpd_status mpd_file_read_figure_list(mpd_file *file, mpd_error *err);
mpd_status mpd_file_read_figure_rows(const mpd_file *file, const mpd_block *block,
                                     mpd_entry *entries, mpd_arena *scratch, mpd_error *err);

/* Checks the checksum of every section, known or not. */
mpd_status mpd_file_check_sections(const mpd_file *file, mpd_error *err);

void mpd_file_report_unknown(const mpd_file *file, const char *path,
                             const mpd_diagnostics *diagnostics);

/* Counts what a section says that it unpacks to against the limit for the file. */
mpd_status mpd_file_add_load(mpd_file *file, mpd_section_kind kind, uint64_t load, mpd_error *err);

/* The size that a table section says it unpacks to. */
mpd_status mpd_file_unpacked_size(const mpd_file *file, mpd_extent packed, const char *part,
                                  uint64_t *size, mpd_error *err);

/* Checks and unpacks a zstd frame into `storage`, and gives a cursor over the result. */
mpd_status mpd_file_unpack(const mpd_file *file, mpd_extent packed, uint64_t size, const char *part,
                           mpd_arena *storage, mpd_cursor *out, mpd_error *err);

/* Decodes one block of entries into `storage`. With NULL `tables`, for a block that has been
 * checked before, it neither checks nor counts the frames. */
mpd_status mpd_file_read_entries(const mpd_file *file, const mpd_block *block,
                                 const mpd_tables *tables, mpd_arena *storage, mpd_entry **out,
                                 mpd_error *err);

/* Passes the number of frames of a stack whose chains exist. Only its last chain may be open (end
 * in an inlined frame, which sets the chain's tag), or equal stacks could have different chains. */
static inline uint32_t mpd_check_stack(mpd_cursor *cursor, const mpd_tables *tables,
                                       const mpd_stack *stack) {
    uint64_t frames = 0;
    for (uint32_t depth = 0; depth < stack->count; depth++) {
        const mpd_chain *chain = mpd_chain_at(tables, stack, depth);
        frames += chain->count;
        if (chain->tag && depth + 1 < stack->count)
            mpd_cursor_set_failure(cursor, "a stack goes on after an open chain");
    }
    return mpd_cursor_below(cursor, frames, MPD_MAX_STACK_FRAMES + 1, "a stack's number of frames");
}

#endif
