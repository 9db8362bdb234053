/* Functions for showing names and messages safely. Both contain bytes from a profile. These are
 * usually UTF-8, but they can include terminal escapes, line breaks or invalid sequences. */
#ifndef MPDATA_TEXT_H
#define MPDATA_TEXT_H

#include <mpdata/base.h>

/* Returns the code point of the character at `*text`, and moves `*text` past it. For a byte that
 * is not valid UTF-8, it returns the byte's value negated. At the end of the string it returns 0
 * and does not move. */
MPD_API int32_t mpd_next_character(const char **text);

/* Takes a result of mpd_next_character. Returns false for an invalid byte, a control character,
 * and a character that breaks a line or changes the direction of its text. */
MPD_API bool mpd_is_displayable(int32_t character);

/* Copies `text` to `out`, and writes each byte of a character that is not displayable as \xNN.
 * Like snprintf, it writes at most `size` bytes and returns the length of the whole result, not
 * counting the NUL. `out` may be NULL if `size` is 0. */
MPD_API size_t mpd_escape(char *out, size_t size, const char *text);

/* Returns the index of the word that the user most likely meant by `typed`. `count` must be at
 * least 1. */
MPD_API size_t mpd_nearest_word(const char *typed, const char *const *words, size_t count);

#endif
