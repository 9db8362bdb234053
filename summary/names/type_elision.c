/* Shortening a name by leaving out its deepest template arguments. */
#include "summary/names/type_text.h"

enum {
    LONGEST_LABEL = 80, /* unless pins or the outermost names need more */
    LONGEST_KEPT_LIST = 12
};

typedef struct elision {
    mpd_buffer *out;
    const char *name;
    const size_t *pins;
    size_t pin_count;
    /* At 2 * N, all arguments show down to depth N. One more adds the first ones of depth N + 1. */
    size_t detail;
    bool has_elided;
} elision;

static bool is_pinned(const elision *self, const char *start, const char *end) {
    for (size_t i = 0; i < self->pin_count; i++) {
        if (start <= self->name + self->pins[i] && self->name + self->pins[i] <= end)
            return true;
    }
    return false;
}

/* An argument loses its scopes, but for std::, without which `string` would look like a user's. */
static const char *put_name(const elision *self, const char *start, size_t depth) {
    const char *end = start, *shown = start;
    for (; mpd_is_in_qualified_name(*end); end++)
        shown = end - start >= 2 && strncmp(end - 2, "::", 2) == 0 ? end : shown;
    if (depth == 0 || *start == ':' || strncmp(start, "std::", 5) == 0 ||
        is_pinned(self, start, shown - 1))
        shown = start;
    mpd_put(self->out, shown, (size_t)(end - shown));
    return end;
}

static const char *put_list(elision *self, const char *at, size_t depth);

/* NOLINTNEXTLINE(misc-no-recursion): the name is well nested, which bounds the depth */
static void put_type(elision *self, const char *at, const char *end, size_t depth) {
    while (at < end) {
        if (mpd_is_in_qualified_name(*at))
            at = put_name(self, at, depth);
        else if (*at == '<')
            at = put_list(self, at, depth + 1);
        else
            mpd_put(self->out, at++, 1);
    }
}

/* `at` is the opening bracket. Gives what follows the closing one. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static const char *put_list(elision *self, const char *at, size_t depth) {
    const char *list = at, *close = at;
    while (*close != '>')
        close = mpd_type_argument_end(close + 1);
    for (bool follows_gap = false; at < close;) {
        const char *end = mpd_type_argument_end(at + 1);
        bool is_shown = self->detail + (at == list) >= 2 * depth || is_pinned(self, at + 1, end) ||
                        close - list <= LONGEST_KEPT_LIST;
        if (is_shown) {
            mpd_put(self->out, at, 1);
            put_type(self, at + 1, end, depth);
        } else if (!follows_gap) {
            mpd_put_text(self->out, at == list ? "<..." : ", ...");
        }
        self->has_elided |= follows_gap = !is_shown;
        at = end;
    }
    mpd_put_text(self->out, ">");
    return close + 1;
}

static size_t put_in_detail(elision *self, size_t detail) {
    self->detail = detail;
    self->has_elided = false;
    self->out->count = 0;
    put_type(self, self->name, self->name + strlen(self->name), 0);
    return self->out->count;
}

void mpd_type_elide(mpd_buffer *out, const char *name, const size_t *pins, size_t pin_count) {
    elision self = {out, name, pins, pin_count, 0, true};
    out->count = 0;
    if (strlen(name) <= LONGEST_LABEL) {
        mpd_put_text(out, name);
    } else {
        size_t detail = 0;
        while (self.has_elided && put_in_detail(&self, detail + 1) <= LONGEST_LABEL)
            detail++;
        put_in_detail(&self, detail);
    }
    mpd_put_uint(out, 0, 1);
}
