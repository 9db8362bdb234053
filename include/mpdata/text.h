/* Showing names and messages safely. They are bytes from a profile: usually UTF-8, but perhaps
 * with terminal escapes, line breaks or invalid sequences. */
#ifndef MPDATA_TEXT_H
#define MPDATA_TEXT_H

#include <mpdata/base.h>

/* Steps `*text` over one character and returns its code point. A byte that is not valid UTF-8
 * comes back negated. At the NUL it returns 0 and stays. */
MPD_API int32_t mpd_next_character(const char **text);

/* False for invalid bytes, control characters, and characters that break or reorder a line. */
MPD_API bool mpd_is_displayable(int32_t character);

/* Copies `text`, writing each byte of whatever is not displayable as \xNN. Like snprintf, it
 * returns the size of the whole result, without the NUL; `out` may be NULL if `size` is 0. */
MPD_API size_t mpd_escape(char *out, size_t size, const char *text);

/* Which of `count` words, at least one, was most likely meant by a mistyped one. */
MPD_API size_t mpd_nearest_word(const char *typed, const char *const *words, size_t count);

#endif
