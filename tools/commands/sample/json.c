/* Samples as JSON, laid out line for line as llvm-profdata's. */
#include "tools/text/json.h"

#include "tools/cli/console.h"
#include "tools/commands/sample/names.h"
#include "tools/commands/sample/views.h"

typedef struct printer {
    FILE *stream;
    int depth;
    bool is_empty; /* the innermost object or array is, so far */
    mpd_buffer context;
} printer;

static void start_value(printer *self, const char *key) {
    if (self->depth)
        fprintf(self->stream, "%s\n%*s", self->is_empty ? "" : ",", 2 * self->depth, "");
    if (key)
        fprintf(self->stream, "\"%s\": ", key);
    self->is_empty = false;
}

static void open_with(printer *self, const char *key, char bracket) {
    start_value(self, key);
    putc(bracket, self->stream);
    self->depth++;
    self->is_empty = true;
}

static void close_with(printer *self, const char *brackets) {
    for (; *brackets; brackets++) {
        self->depth--;
        if (!self->is_empty)
            fprintf(self->stream, "\n%*s", 2 * self->depth, "");
        putc(*brackets, self->stream);
        self->is_empty = false;
    }
}

static void put_number(printer *self, const char *key, uint64_t value) {
    start_value(self, key);
    fprintf(self->stream, "%" PRIu64, value);
}

static void put_text(printer *self, const char *key, const char *text) {
    start_value(self, key);
    json_text(&(json_writer){.stream = self->stream}, NULL, text);
}

static void open_location(printer *self, mpd_sample_location location) {
    open_with(self, NULL, '{');
    put_number(self, "line", location.line_offset);
    if (location.discriminator)
        put_number(self, "discriminator", location.discriminator);
}

static void put_line(printer *self, const mpd_sample_line *line) {
    open_location(self, line->location);
    put_number(self, "samples", line->count);
    if (line->target_count) {
        open_with(self, "calls", '[');
        for (size_t i = 0; i < line->target_count; i++) {
            open_with(self, NULL, '{');
            put_text(self, "function", line->targets[i].name->text);
            put_number(self, "samples", line->targets[i].count);
            close_with(self, "}");
        }
        close_with(self, "]");
    }
    close_with(self, "}");
}

/* All that comes before the function's inlinees. */
static void open_function(printer *self, const mpd_sample_function *function) {
    if (function->parent) {
        open_location(self, function->location);
        open_with(self, "samples", '[');
    }
    open_with(self, NULL, '{');
    put_text(self, "name", function->name->text);
    if (function->caller_count && !console.is_llvm_profdata)
        put_text(self, "context", spell_context(&self->context, function));
    put_number(self, "total", function->total);
    if (!function->parent)
        put_number(self, "head", function->head);
    if (function->line_count) {
        open_with(self, "body", '[');
        for (size_t i = 0; i < function->line_count; i++)
            put_line(self, &function->lines[i]);
        close_with(self, "]");
    }
    if (function->inlinees)
        open_with(self, "callsites", '[');
}

static void close_function(printer *self, const mpd_sample_function *function) {
    close_with(self, function->inlinees ? "]}" : "}");
    if (function->parent)
        close_with(self, "]}");
}

static void put_function(printer *self, const mpd_sample_function *root) {
    for (const mpd_sample_function *at = root; at;) {
        open_function(self, at);
        const mpd_sample_function *next = mpd_sample_next(root, at);
        for (; at != (next ? next->parent : NULL); at = at->parent)
            close_function(self, at);
        at = next;
    }
}

int print_samples_as_json(FILE *stream, const mpd_sample_function *const *functions, size_t count) {
    printer self = {.stream = stream};
    open_with(&self, NULL, '[');
    for (size_t i = 0; i < count; i++)
        put_function(&self, functions[i]);
    close_with(&self, "]");
    putc('\n', stream);
    return finish_spelling(&self.context);
}
