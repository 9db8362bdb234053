/* YAML laid out as LLVM prints it. */
#ifndef MPD_WRITER_YAML_TEXT_H
#define MPD_WRITER_YAML_TEXT_H

#include "base/buffer.h"

/* `lead`, the key, and the spaces that line its value up. */
void mpd_yaml_put_key(mpd_buffer *out, const char *lead, const char *key);

/* A whole line with a number. */
void mpd_yaml_put_number(mpd_buffer *out, const char *lead, const char *key, uint64_t value);

/* Quoted and escaped as needed. False if it is not UTF-8, which YAML cannot hold: each stray byte
 * then reads back as the character of that number. */
bool mpd_yaml_put_string(mpd_buffer *out, const char *text);

/* A { } or [ ] collection, which wraps at 80 columns. Nothing may be flushed while one is open. */
typedef struct mpd_yaml_flow {
    mpd_buffer *out;
    size_t line_start, indent;
    bool has_items;
} mpd_yaml_flow;

/* `line_start` is where the current line began in `out`. */
mpd_yaml_flow mpd_yaml_open_flow(mpd_buffer *out, size_t line_start, const char *bracket);
void mpd_yaml_next_item(mpd_yaml_flow *flow);

#endif
