/* The text format. */
#include "base/sort.h"
#include "format/limits.h"
#include "sample/layout.h"
#include "sample/read/readers.h"
#include "sample/text_syntax.h"

/* A target or a vtable on a line. */
typedef struct mention {
    mpd_span name;
    size_t index; /* in the listing's counts */
} mention;

typedef struct parser {
    mpd_sample_listing *listing;
    mpd_error *err;
    mpd_span rest, line;
    size_t line_number;

    /* The function that each indentation adds to; the first is not an inlinee. */
    uint32_t open[MPD_SAMPLE_MAX_DEPTH + 1];
    size_t open_count;
    size_t metadata_indent; /* of the last metadata, until another function starts */
    const char *first_nul;
    MPD_VEC(mention) mentions; /* of the line at hand */
} parser;

static mpd_span content_of(const uint8_t *data, size_t size) {
    mpd_span text = {(const char *)data, (const char *)data + size};
    mpd_take_word(&text, MPD_SAMPLE_BOM);
    return text;
}

/* Skips comments and blank lines, and cuts blanks off the end. False at the end of the text. */
static inline bool next_line(mpd_span *rest, mpd_span *line, size_t *number) {
    while (rest->start < rest->end) {
        const char *end = memchr(rest->start, '\n', mpd_span_size(*rest));
        *line = (mpd_span){rest->start, end ? end : rest->end};
        rest->start = end ? end + 1 : rest->end;
        ++*number;
        while (line->end > line->start &&
               (line->end[-1] == '\r' || line->end[-1] == ' ' || line->end[-1] == '\t'))
            line->end--;
        mpd_span words = *line;
        mpd_take_spaces(&words);
        if (words.start < words.end && *words.start != '#')
            return true;
    }
    return false;
}

static bool split_header(mpd_span *line, mpd_listed_function *function) {
    return *line->start != ' ' && mpd_take_last_number(line, &function->head) &&
           mpd_take_last_number(line, &function->total) && mpd_span_size(*line);
}

/* A line of YAML can end as a header does, and so can a name in a text file of counters. */
bool mpd_sample_is_text(const uint8_t *data, size_t size) {
    mpd_span rest = content_of(data, size), line;
    size_t number = 0;
    mpd_listed_function function;
    if (!next_line(&rest, &line, &number))
        return false;
    const char *lone_cr = memchr(line.start, '\r', mpd_span_size(line));
    line.end = lone_cr ? lone_cr : line.end;
    if (!split_header(&line, &function) || memchr(line.start, 0, mpd_span_size(line)) ||
        memmem(line.start, mpd_span_size(line), ": ", 2))
        return false;
    return !next_line(&rest, &line, &number) || *line.start == ' ' ||
           memchr(line.start, ':', mpd_span_size(line));
}

static mpd_status refuse(const parser *self, mpd_status status, const char *cause) {
    enum {
        QUOTED_SIZE = 120
    };
    size_t size = mpd_span_size(self->line);
    return mpd_fail(self->err, status, "line %zu: %s, in \"%.*s%s\"", self->line_number, cause,
                    (int)MPD_MIN(size, QUOTED_SIZE), self->line.start,
                    size > QUOTED_SIZE ? "..." : "");
}

static mpd_status expect(const parser *self, bool holds, const char *cause) {
    return holds ? MPD_OK : refuse(self, MPD_E_CORRUPT, cause);
}

/* A name is listed each time that it occurs, because the sum looks names up faster, in batches. */
static mpd_status list_name(parser *self, mpd_span text, uint32_t *out) {
    size_t size = mpd_span_size(text);
    if (size > MPD_MAX_NAME_SIZE)
        return refuse(self, MPD_E_LIMIT, "a name is longer than the limit of 1 MiB");
    *out = (uint32_t)self->listing->names.count;
    MPD_TRY_ALLOC(mpd_list_name(self->listing, (mpd_listed_name){text.start, size}), self->err);
    return expect(self, size, "a name is empty");
}

static mpd_status read_context(parser *self, mpd_span text, mpd_listed_function *function) {
    mpd_sample_listing *listing = self->listing;
    MPD_TRY(expect(self, mpd_span_size(text) && text.end[-1] == ']',
                   "expected a \"]\" at the end of the context"));
    text.end--;
    mpd_listed_context context = {.first_frame = listing->frames.count};
    for (bool is_last = false; !is_last; context.frame_count++) {
        const char *separator = memmem(text.start, mpd_span_size(text), MPD_SAMPLE_FRAME_SEPARATOR,
                                       strlen(MPD_SAMPLE_FRAME_SEPARATOR));
        is_last = !separator;
        mpd_span frame = {text.start, is_last ? text.end : separator};
        text.start = is_last ? text.end : separator + strlen(MPD_SAMPLE_FRAME_SEPARATOR);
        uint64_t location = 0;
        uint32_t name = 0;
        mpd_take_last_location(&frame, &location);
        MPD_TRY(list_name(self, frame, &name));
        MPD_TRY_ALLOC(
            mpd_vec_push(&listing->frames, (mpd_sample_frame){name, is_last ? 0 : location}),
            self->err);
    }
    listing->kinds |= MPD_SAMPLE_CONTEXTS;
    function->has_context = true;
    function->name = (uint32_t)listing->contexts.count;
    MPD_TRY_ALLOC(mpd_vec_push(&listing->contexts, context), self->err);
    return MPD_OK;
}

static mpd_status open_function(parser *self, mpd_listed_function function) {
    if (self->open_count > MPD_SAMPLE_MAX_DEPTH)
        return refuse(self, MPD_E_LIMIT, "inlinees nest deeper than the limit of 1024 levels");
    uint32_t index = mpd_list_function(self->listing, function);
    MPD_TRY_ALLOC(index != MPD_NONE, self->err);
    self->open[self->open_count++] = index;
    self->metadata_indent = 0;
    return MPD_OK;
}

static mpd_status read_header(parser *self, mpd_span text) {
    mpd_listed_function function = {.parent = MPD_NONE};
    MPD_TRY(expect(self, !memchr(text.start, '\r', mpd_span_size(text)),
                   "a line ends in CR alone; save the file with LF or CRLF"));
    MPD_TRY(expect(self, split_header(&text, &function),
                   "expected NAME:TOTAL:HEAD, as at the start of a function in a sample profile, "
                   "or a line indented by spaces"));
    MPD_TRY(mpd_take_word(&text, "[") ? read_context(self, text, &function)
                                      : list_name(self, text, &function.name));
    self->open_count = 0;
    return open_function(self, function);
}

static bool take_value(mpd_span text, const char *label, uint64_t *out) {
    if (!mpd_take_word(&text, label))
        return false;
    mpd_take_spaces(&text);
    return mpd_take_number(&text, out) && !mpd_span_size(text);
}

static mpd_status read_metadata(parser *self, mpd_span text, uint32_t index) {
    mpd_sample_listing *listing = self->listing;
    mpd_listed_function *function = &listing->functions.items[index];
    uint64_t value = 0;
    if (take_value(text, "CFGChecksum:", &value)) {
        function->checksum = value;
        listing->kinds |= value && function->parent == MPD_NONE ? MPD_SAMPLE_PROBES : 0;
        return MPD_OK;
    }
    if (take_value(text, "Attributes:", &value) && value <= UINT32_MAX) {
        function->attributes |= (uint32_t)value;
        listing->kinds |= value & MPD_SAMPLE_SHOULD_INLINE ? MPD_SAMPLE_PREINLINED : 0;
        return MPD_OK;
    }
    return expect(self, mpd_take_word(&text, "Flat") && !mpd_span_size(text),
                  "expected \"!CFGChecksum: NUMBER\", \"!Attributes: NUMBER\" or \"!Flat\"");
}

static int compare_names(mpd_span a, mpd_span b) {
    size_t size = mpd_span_size(a);
    return size == mpd_span_size(b) ? memcmp(a.start, b.start, size)
                                    : MPD_ORDER(size, mpd_span_size(b));
}

static int compare_mentions(const void *a, const void *b) {
    const mention *left = a, *right = b;
    int order = compare_names(left->name, right->name);
    return order ? order : MPD_ORDER(left->index, right->index);
}

/* Of two counts for one name on one line, the compiler takes the last. */
static void clear_repeats(parser *self) {
    mention *mentions = self->mentions.items;
    mpd_sort(mentions, self->mentions.count, sizeof *mentions, compare_mentions);
    for (size_t i = 1; i < self->mentions.count; i++) {
        if (compare_names(mentions[i - 1].name, mentions[i].name) == 0)
            self->listing->counts.items[mentions[i - 1].index].count = 0;
    }
}

static mpd_status read_targets(parser *self, mpd_span text, uint32_t function, uint64_t location,
                               mpd_sample_cell_kind kind) {
    mpd_sample_listing *listing = self->listing;
    self->mentions.count = 0;
    for (mpd_take_spaces(&text); mpd_span_size(text); mpd_take_spaces(&text)) {
        mention next = {.index = listing->counts.count};
        uint64_t count = 0;
        uint32_t name = 0;
        MPD_TRY(expect(self, mpd_take_target(&text, &next.name, &count),
                       "expected NAME:COUNT, with a count below 2^64"));
        MPD_TRY(list_name(self, next.name, &name));
        MPD_TRY_ALLOC(mpd_list_count(listing, function, location, kind, name, count) &&
                          mpd_vec_push(&self->mentions, next),
                      self->err);
    }
    clear_repeats(self);
    return MPD_OK;
}

static mpd_status read_indented(parser *self, mpd_span text, size_t indent) {
    MPD_TRY(expect(self, self->open_count,
                   "expected NAME:TOTAL:HEAD, with which a sample profile starts"));
    self->open_count = MPD_MIN(self->open_count, indent);
    uint32_t function = self->open[self->open_count - 1];
    if (mpd_take_word(&text, "!")) {
        self->metadata_indent = indent;
        return read_metadata(self, text, function);
    }
    MPD_TRY(expect(self, indent != self->metadata_indent,
                   "samples follow the function's metadata, which must come last"));
    uint64_t location = 0, count = 0;
    MPD_TRY(expect(self, mpd_take_location(&text, &location) && mpd_take_word(&text, ":"),
                   "expected OFFSET[.DISCRIMINATOR] and a colon, with numbers below 2^32"));
    mpd_take_spaces(&text);
    if (mpd_take_count(&text, &count)) {
        MPD_TRY(expect(self, location >> 32 <= MPD_SAMPLE_MAX_LINE_OFFSET,
                       "the line offset is more than 65535"));
        MPD_TRY_ALLOC(mpd_list_count(self->listing, function, location, MPD_CELL_LINE, 0, count),
                      self->err);
        return mpd_span_size(text) ? read_targets(self, text, function, location, MPD_CELL_TARGET)
                                   : MPD_OK;
    }
    if (mpd_take_word(&text, MPD_SAMPLE_VTABLES_WORD))
        return read_targets(self, text, function, location, MPD_CELL_VTABLE);
    mpd_listed_function inlinee = {.parent = function, .location = location};
    MPD_TRY(expect(self, mpd_take_last_number(&text, &inlinee.total),
                   "expected a count below 2^64, or an inlinee's NAME:TOTAL, after the colon"));
    MPD_TRY(list_name(self, text, &inlinee.name));
    return open_function(self, inlinee);
}

static mpd_status read_lines(parser *self) {
    while (next_line(&self->rest, &self->line, &self->line_number)) {
        mpd_span text = self->line;
        MPD_TRY(expect(self, !self->first_nul || self->first_nul >= text.end,
                       "the text has a NUL byte, so it is damaged; copy the file again"));
        size_t indent = mpd_take_spaces(&text);
        MPD_TRY(indent ? read_indented(self, text, indent) : read_header(self, text));
    }
    if (!self->open_count)
        return mpd_fail(self->err, MPD_E_UNSUPPORTED,
                        "line %zu: the file ends without a function; make the profile again",
                        MPD_MAX(self->line_number, 1));
    return MPD_OK;
}

mpd_status mpd_sample_read_text(mpd_sample_listing *listing, const uint8_t *data, size_t size,
                                mpd_error *err) {
    listing->file.format = MPD_SAMPLE_TEXT;
    parser self = {.listing = listing, .err = err, .rest = content_of(data, size)};
    self.first_nul = memchr(data, 0, size);
    mpd_status status = read_lines(&self);
    free(self.mentions.items);
    return status;
}
