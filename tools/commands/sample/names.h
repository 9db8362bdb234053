/* Locations and contexts as LLVM's tools spell them. */
#ifndef MPDATA_TOOLS_COMMANDS_SAMPLE_NAMES_H
#define MPDATA_TOOLS_COMMANDS_SAMPLE_NAMES_H

#include "base/buffer.h"

#include <mpdata/sample.h>

/* "3", or "3.1" with a discriminator. It lives until the end of the statement that made it. */
typedef struct location_text {
    char text[24];
} location_text;

location_text spell_location(mpd_sample_location location);

/* "main:3 @ parse:1.2 @ next", or only the name if there are no callers. It is valid until the
 * buffer is used again. If memory runs out, it is empty and the buffer has `failed`. */
const char *spell_context(mpd_buffer *buffer, const mpd_sample_function *function);

/* Whether `text` is the name or, if only its GUID is known, hashes to it. */
bool is_named(const mpd_sample_name *name, const char *text);

/* Frees the buffer, and returns an exit status. */
int finish_spelling(mpd_buffer *buffer);

#endif
