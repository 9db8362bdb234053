/* The content of a .mpd file's sections and blocks, before compression. */
#ifndef MPD_WRITER_MPD_ENCODING_H
#define MPD_WRITER_MPD_ENCODING_H

#include "base/buffer.h"
#include "format/mpd_sections.h"
#include "format/profile.h"

typedef MPD_VEC(const char *) mpd_strings;

/* What the table sections are made from. */
typedef struct mpd_encoding {
    const mpd_profile *profile; /* all but its entries is loaded */
    const mpd_tables *tables;
    mpd_strings strings;    /* the distinct names and files of all functions, ascending */
    uint32_t *references;   /* to those, for all names and then all files; 0 is none */
    mpd_buffer block_lists; /* of `strings` and `entries`, as section `blocks` stores them */
} mpd_encoding;

/* Sets `strings` and `references`. False if memory ran out. */
bool mpd_collect_strings(mpd_encoding *encoding);

/* They run side by side. One that runs out of memory sets `out->failed`. */
#define MPD_DECLARE_ENCODER(KIND, name, flags)                                                     \
    void mpd_encode_##name(mpd_buffer *out, const mpd_encoding *from);
MPD_SECTIONS(MPD_SECTION_SKIPPED, MPD_DECLARE_ENCODER, MPD_SECTION_SKIPPED)

void mpd_encode_strings(mpd_buffer *out, const char *const *strings, size_t count);

#define MPD_ENTRIES_PER_BLOCK 1024

/* Working space for one block. The columns are staggered, to fall into different cache sets. */
typedef struct mpd_block_room {
    uint32_t shared_depths[MPD_ENTRIES_PER_BLOCK];
    uint8_t columns[MPD_COUNTER_COUNT][MPD_ENTRIES_PER_BLOCK * MPD_LONGEST_VARINT + 64];
} mpd_block_room;

void mpd_encode_entries(mpd_buffer *out, mpd_entry *const *entries, size_t count,
                        mpd_block_room *room);

/* Puts the part of section `figures` that comes before its list of blocks. */
void mpd_encode_figures(mpd_buffer *out, const mpd_runs *runs, const mpd_figures *sums);
void mpd_encode_figure_rows(mpd_buffer *out, mpd_entry *const *entries, size_t count);

#endif
