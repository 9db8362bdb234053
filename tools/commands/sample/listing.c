/* A function's samples as text. */
#include "base/arithmetic.h"
#include "base/search.h"
#include "tools/cli/console.h"
#include "tools/commands/sample/names.h"
#include "tools/commands/sample/views.h"

enum {
    ITEM_INDENT = 2,
    INLINEE_INDENT = 4
};

static uint64_t packed(mpd_sample_location location) {
    return mpd_pair(location.line_offset, location.discriminator);
}

static void start_item(FILE *stream, int indent, mpd_sample_location location) {
    fprintf(stream, "%*s%s: ", indent + ITEM_INDENT, "", spell_location(location).text);
}

static void print_vtables(FILE *stream, int indent, const mpd_sample_function *function,
                          mpd_sample_location location) {
    size_t first;
    MPD_SEARCH(first, 0, function->vtable_count,
               packed(function->vtables[first].location) < packed(location));
    size_t at = first;
    for (; at < function->vtable_count; at++) {
        const mpd_sample_vtable *vtable = &function->vtables[at];
        if (packed(vtable->location) != packed(location))
            break;
        if (at == first) {
            start_item(stream, indent, location);
            fputs("vtables: ", stream);
        }
        print_escaped(stream, vtable->name->text);
        fprintf(stream, ":%" PRIu64 " ", vtable->count);
    }
    if (at > first)
        putc('\n', stream);
}

static void print_line(FILE *stream, int indent, const mpd_sample_line *line) {
    start_item(stream, indent, line->location);
    fprintf(stream, "%" PRIu64 "%s", line->count, line->target_count ? ", calls:" : "");
    for (size_t i = 0; i < line->target_count; i++) {
        putc(' ', stream);
        print_escaped(stream, line->targets[i].name->text);
        fprintf(stream, ":%" PRIu64, line->targets[i].count);
    }
    putc('\n', stream);
}

/* All that comes before the function's inlinees. */
static void open_function(FILE *stream, int indent, const char *name,
                          const mpd_sample_function *function) {
    print_escaped(stream, name);
    fputs(": ", stream);
    if (function->checksum)
        fprintf(stream, "CFG checksum %" PRIu64 "\n", function->checksum);
    fprintf(stream, "%" PRIu64 ", %" PRIu64 ", %zu sampled lines\n%*s%s\n", function->total,
            function->head, function->line_count, indent, "",
            function->line_count ? "Samples collected in the function's body {"
                                 : "No samples collected in the function's body");
    for (size_t i = 0; i < function->line_count; i++) {
        print_line(stream, indent, &function->lines[i]);
        print_vtables(stream, indent, function, function->lines[i].location);
    }
    if (function->line_count)
        fprintf(stream, "%*s}\n", indent, "");
    fprintf(stream, "%*s%s\n", indent, "",
            function->inlinees ? "Samples collected in inlined callsites {"
                               : "No inlined callsites in this function");
}

void print_sample_function(FILE *stream, const char *context, const mpd_sample_function *function) {
    fputs("Function: ", stream);
    open_function(stream, 0, context, function);
    int indent = 0; /* of the parent of `at` */
    for (const mpd_sample_function *at = function->inlinees; at;) {
        start_item(stream, indent, at->location);
        fputs("inlined callee: ", stream);
        open_function(stream, indent + INLINEE_INDENT, at->name->text, at);
        if (at->inlinees) {
            at = at->inlinees;
            indent += INLINEE_INDENT;
            continue;
        }
        for (; at != function; at = at->parent, indent -= INLINEE_INDENT) {
            if (!at->next || packed(at->next->location) != packed(at->location))
                print_vtables(stream, indent, at->parent, at->location);
            if (at->next)
                break;
            fprintf(stream, "%*s}\n", indent, "");
        }
        at = at->next;
    }
}
