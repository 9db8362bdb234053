/* The one table of a .mpd file's sections, which drives both its reader and its writer. */
#ifndef MPD_FORMAT_MPD_SECTIONS_H
#define MPD_FORMAT_MPD_SECTIONS_H

#include <stdbool.h>

/* In the order that they are written. Each row has the macro that says how it is stored:
 *   PLAIN   Uncompressed.
 *   TABLE   One zstd frame, made by mpd_encode_NAME and read by mpd_decode_NAME. The required ones
 *           are decoded together, as the index. An optional one is decoded when it is first needed
 *           (mpd_profile_need_section), and is left out of the file if its encoder puts nothing.
 *   BLOCKED Many zstd frames, which section `blocks` or `figures` lists.
 * New sections are optional, so that every release reads the file. */
/* clang-format off */
#define MPD_SECTIONS(PLAIN, TABLE, BLOCKED)        \
    PLAIN(SUMMARY, summary, MPD_REQUIRED)          \
    TABLE(BLOCKS, blocks, MPD_REQUIRED)            \
    TABLE(FUNCTIONS, functions, MPD_REQUIRED)      \
    TABLE(CHAINS, chains, MPD_REQUIRED)            \
    TABLE(RECORDS, records, MPD_REQUIRED)          \
    TABLE(EXTRAS, extras, MPD_REQUIRED)            \
    BLOCKED(STRINGS, strings, MPD_REQUIRED)        \
    BLOCKED(ENTRIES, entries, MPD_REQUIRED)        \
    TABLE(PLACES, places, MPD_OPTIONAL)            \
    TABLE(LEAVES, leaves, MPD_OPTIONAL)            \
    TABLE(MEMBERS, members, MPD_OPTIONAL)          \
    TABLE(MISSING, missing, MPD_OPTIONAL)          \
    TABLE(UNATTRIBUTED, unattributed, MPD_OPTIONAL)\
    TABLE(LOCAL_IDS, local_ids, MPD_OPTIONAL)      \
    PLAIN(FIGURES, figures, MPD_OPTIONAL)          \
    BLOCKED(FIGURE_ROWS, figure_rows, MPD_OPTIONAL)\
    PLAIN(PADDING, padding, MPD_OPTIONAL)
/* clang-format on */

/* A section's flags in the file. */
enum {
    MPD_OPTIONAL = 0,
    MPD_REQUIRED = 1
};

#define MPD_SECTION_SKIPPED(KIND, name, flags)
#define MPD_SECTION_KIND(KIND, name, flags) MPD_SECTION_##KIND,

typedef enum mpd_section_kind {
    MPD_SECTIONS(MPD_SECTION_KIND, MPD_SECTION_KIND, MPD_SECTION_KIND) MPD_SECTION_KINDS
} mpd_section_kind;

typedef struct mpd_section_info {
    const char *name;
    const char *part; /* what messages call it */
    bool is_required, is_table;
} mpd_section_info;

extern const mpd_section_info mpd_sections[MPD_SECTION_KINDS];

/* MPD_SECTION_KINDS if the name is unknown. */
mpd_section_kind mpd_section_named(const char *name);

#endif
