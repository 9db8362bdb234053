/* The content of a .mpd file's sections and blocks, before compression. */
#ifndef MPD_WRITER_MPD_ENCODING_H
#define MPD_WRITER_MPD_ENCODING_H

#include "base/buffer.h"
#include "format/profile.h"

/* The distinct names and files of all functions, ascending. */
typedef MPD_VEC(const char *) mpd_strings;
bool mpd_collect_strings(const mpd_tables *tables, mpd_strings *strings);

void mpd_encode_functions(mpd_buffer *out, const mpd_tables *tables, const mpd_strings *strings);
void mpd_encode_chains(mpd_buffer *out, const mpd_tables *tables);
void mpd_encode_records(mpd_buffer *out, const mpd_profile *profile);
void mpd_encode_extras(mpd_buffer *out, const mpd_tables *tables);
void mpd_encode_strings(mpd_buffer *out, const char *const *strings, size_t count);

/* `stored` is room for the counters of `count` entries. */
void mpd_encode_entries(mpd_buffer *out, mpd_entry *const *entries, size_t count,
                        uint64_t (*stored)[MPD_COUNTER_COUNT]);

#endif
