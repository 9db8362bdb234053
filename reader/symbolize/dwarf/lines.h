/* Line programs, a sequence at a time. To sort the rows of all sequences together would mix those
 * of folded and discarded functions with the live ones. */
#ifndef MPD_READER_SYMBOLIZE_DWARF_LINES_H
#define MPD_READER_SYMBOLIZE_DWARF_LINES_H

#include "base/vec.h"
#include "reader/symbolize/dwarf/sections.h"

typedef struct mpd_line_row {
    uint64_t address;
    uint32_t file, line, column;
} mpd_line_row;

typedef struct mpd_line_sequence {
    mpd_line_row first;
    uint64_t end;
    size_t position; /* after the instruction that made its first row */
} mpd_line_sequence;

typedef struct mpd_line_file {
    const char *name; /* NULL for file 0 before DWARF 5 */
    uint64_t directory;
    const char *path; /* NULL until it is asked for */
} mpd_line_file;

typedef MPD_VEC(mpd_line_file) mpd_line_files;

typedef struct mpd_line_table {
    const mpd_debug_sections *sections;
    uint64_t offset;
    const char *compiled_in;
    mpd_line_files directories, files;
    mpd_cursor program;
    const uint8_t *operand_counts;
    uint8_t instruction_size, line_range, first_special;
    int8_t line_base;
    bool is_indexed;
    MPD_VEC(mpd_line_sequence) sequences; /* by address */
} mpd_line_table;

/* Reads the header. `common` has the strings that dwz moved out, and may be NULL, as may
 * `compiled_in`. Free the table even if this fails. */
mpd_status mpd_line_table_open(mpd_line_table *table, const mpd_debug_sections *sections,
                               const mpd_debug_sections *common, uint64_t offset,
                               const char *compiled_in, mpd_error *err);
void mpd_line_table_free(mpd_line_table *table);

/* The whole, tidy path of a file, in `storage`; NULL if the table has no such file. */
mpd_status mpd_line_table_path(mpd_line_table *table, uint64_t file, mpd_arena *storage,
                               const char **path, mpd_error *err);

/* The sequences that start where the last one at or before `address` does. There are several if
 * the linker folded equal functions. */
mpd_status mpd_line_table_sequences(mpd_line_table *table, uint64_t address,
                                    const mpd_line_sequence **sequences, size_t *count,
                                    mpd_error *err);

/* How far a sequence has been run, so that ascending addresses run it once. A zeroed one has not
 * started. */
typedef struct mpd_line_walk {
    const mpd_line_sequence *sequence;
    size_t position; /* after the instruction that made `row` */
    mpd_line_row row;
} mpd_line_walk;

/* NULL if the sequence does not hold the address. The row lasts until `walk` is used again. */
const mpd_line_row *mpd_line_table_row(const mpd_line_table *table,
                                       const mpd_line_sequence *sequence, uint64_t address,
                                       mpd_line_walk *walk);

#endif
