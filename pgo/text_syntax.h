/* The lines and numbers of the text format. */
#ifndef MPD_PGO_TEXT_SYNTAX_H
#define MPD_PGO_TEXT_SYNTAX_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* After a first name of this size, earlier releases need a flag to know the format. */
#define MPD_PGO_LONG_NAME 1024

typedef struct mpd_pgo_text {
    const char *start;
    size_t size;
} mpd_pgo_text;

/* Takes the next line that is neither empty nor a comment off `rest`, without its line end, and
 * counts the lines up to it. Its size is 0 at the end. */
mpd_pgo_text mpd_pgo_next_line(mpd_pgo_text *rest, size_t *number);

mpd_pgo_text mpd_pgo_trim(mpd_pgo_text text);

/* Whether a file that opens with this line cannot be YAML if a number follows. */
bool mpd_pgo_is_plain_name(mpd_pgo_text name);

/* 16 for what is no hex digit. */
unsigned mpd_pgo_digit_value(char character);

/* Decimal; `with_prefix` also takes 0x, 0b, 0o, and 0 for octal. Blanks may surround it. */
bool mpd_pgo_parse_number(mpd_pgo_text text, bool with_prefix, uint64_t *out);

/* Whether the line is "$N", which opens a bitmap of N bytes. */
bool mpd_pgo_parse_bitmap_size(mpd_pgo_text line, uint64_t *out);

#endif
