/* The words of the text format. The writer uses these too, to know which names will read back. */
#ifndef MPD_SAMPLE_TEXT_SYNTAX_H
#define MPD_SAMPLE_TEXT_SYNTAX_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define MPD_SAMPLE_BOM "\xef\xbb\xbf"
#define MPD_SAMPLE_VTABLES_WORD "vtables "
#define MPD_SAMPLE_FRAME_SEPARATOR " @ "

/* Text that is being taken apart. Each function that takes something shortens it, and returns
 * false, with the text as it was, if that is not there. */
typedef struct mpd_span {
    const char *start, *end;
} mpd_span;

static inline size_t mpd_span_size(mpd_span text) {
    return (size_t)(text.end - text.start);
}

static inline bool mpd_take_word(mpd_span *text, const char *word) {
    size_t size = strlen(word);
    if (mpd_span_size(*text) < size || memcmp(text->start, word, size) != 0)
        return false;
    text->start += size;
    return true;
}

static inline size_t mpd_take_spaces(mpd_span *text) {
    const char *first = text->start;
    while (text->start < text->end && *text->start == ' ')
        text->start++;
    return (size_t)(text->start - first);
}

/* Decimal digits whose value has at most 64 bits. */
static inline bool mpd_take_number(mpd_span *text, uint64_t *out) {
    const char *at = text->start;
    uint64_t value = 0;
    for (; at < text->end && *at >= '0' && *at <= '9'; at++) {
        if (__builtin_mul_overflow(value, 10, &value) ||
            __builtin_add_overflow(value, (unsigned)(*at - '0'), &value))
            return false;
    }
    if (at == text->start)
        return false;
    text->start = at;
    *out = value;
    return true;
}

/* A number that the end or a space follows. */
static inline bool mpd_take_count(mpd_span *text, uint64_t *out) {
    mpd_span rest = *text;
    if (!mpd_take_number(&rest, out) || (rest.start < rest.end && *rest.start != ' '))
        return false;
    *text = rest;
    return true;
}

/* OFFSET[.DISCRIMINATOR], each of at most 32 bits. */
static inline bool mpd_take_location(mpd_span *text, uint64_t *out) {
    mpd_span rest = *text;
    uint64_t offset = 0, discriminator = 0;
    if (!mpd_take_number(&rest, &offset) ||
        (mpd_take_word(&rest, ".") && !mpd_take_number(&rest, &discriminator)) ||
        (offset | discriminator) > UINT32_MAX)
        return false;
    *text = rest;
    *out = offset << 32 | discriminator;
    return true;
}

/* :NUMBER, from the end. */
bool mpd_take_last_number(mpd_span *text, uint64_t *out);

/* :LOCATION, from the end of a context's frame. Its offset may be negative. */
bool mpd_take_last_location(mpd_span *text, uint64_t *out);

/* NAME:COUNT. A name may hold colons and spaces, so it ends at the first colon that a count
 * follows. */
bool mpd_take_target(mpd_span *text, mpd_span *name, uint64_t *count);

#endif
