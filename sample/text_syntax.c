#include "sample/text_syntax.h"

/* What follows the last colon; its start is NULL if there is none. */
static mpd_span last_field(mpd_span text) {
    const char *colon = memrchr(text.start, ':', mpd_span_size(text));
    return (mpd_span){colon ? colon + 1 : NULL, text.end};
}

bool mpd_take_last_number(mpd_span *text, uint64_t *out) {
    mpd_span field = last_field(*text), rest = field;
    if (!field.start || !mpd_take_number(&rest, out) || mpd_span_size(rest))
        return false;
    text->end = field.start - 1;
    return true;
}

bool mpd_take_last_location(mpd_span *text, uint64_t *out) {
    mpd_span field = last_field(*text), rest = field;
    if (!field.start)
        return false;
    bool is_negative = mpd_take_word(&rest, "-");
    uint64_t location = 0;
    if (!mpd_take_location(&rest, &location) || mpd_span_size(rest))
        return false;
    *out = is_negative ? (0 - (location >> 32)) << 32 | (uint32_t)location : location;
    text->end = field.start - 1;
    return true;
}

bool mpd_take_target(mpd_span *text, mpd_span *name, uint64_t *count) {
    for (mpd_span rest = *text;;) {
        const char *colon = memchr(rest.start, ':', mpd_span_size(rest));
        if (!colon)
            return false;
        rest.start = colon + 1;
        if (colon > text->start && mpd_take_count(&rest, count)) {
            *name = (mpd_span){text->start, colon};
            *text = rest;
            return true;
        }
    }
}
