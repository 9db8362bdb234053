/* Rewriting the name of a type, as the debug info spells it, into a label. */
#ifndef MPD_SUMMARY_NAMES_TYPE_TEXT_H
#define MPD_SUMMARY_NAMES_TYPE_TEXT_H

#include "base/buffer.h"

#include <ctype.h>

enum {
    MPD_MAX_TYPE_NESTING = 64
};

/* Whether the name's brackets pair up, at most MPD_MAX_TYPE_NESTING deep. The functions below take
 * only such names. */
bool mpd_type_is_well_nested(const char *name);

/* The comma, closing bracket or NUL that ends the template argument at `at`. */
const char *mpd_type_argument_end(const char *at);

/* Whether the character can be part of a qualified name. */
static inline bool mpd_is_in_qualified_name(char character) {
    return isalnum((unsigned char)character) || character == '_' || character == ':';
}

/* Both of these replace what `out` holds with a string, unless they set `out->failed`. */

/* Spells the type as a programmer would, and describes the inner types of containers. */
void mpd_type_respell(mpd_buffer *out, const char *name);

/* Replaces deep arguments with "..." until the name is short. The characters at the offsets in
 * `pins` stay, however deep they lie. */
void mpd_type_elide(mpd_buffer *out, const char *name, const size_t *pins, size_t pin_count);

#endif
