/* The text format. It has no escapes, so a name that would read back as something else is refused.
 */
#include "sample/builder.h"
#include "sample/text_syntax.h"
#include "sample/write/writers.h"

#include <mpdata/text.h>

/* Where a name can stand. */
typedef enum role {
    AS_FUNCTION = 1,
    AS_CALLER = 2,
    AS_CONTEXT_END = 4,
    AS_INLINEE = 8,
    AS_TARGET = 16
} role;

typedef struct printer {
    mpd_sink *sink;
    mpd_buffer *out; /* what is pending there */
    const mpd_sample_profile *profile;
    uint8_t *roles; /* by rank */
    const mpd_sample_name *misfit;
} printer;

static bool starts_with(mpd_span text, const char *word) {
    return mpd_take_word(&text, word);
}

static bool ends_a_target_early(mpd_span text) {
    mpd_span name;
    uint64_t count = 0;
    return mpd_take_target(&text, &name, &count) && mpd_span_size(text);
}

/* The signatures of the binary formats, zstd and UTF-16 soon have a byte that text has not. */
static bool starts_like_signature(const char *name) {
    enum {
        SKIPPABLE_FRAME_END = 0x18
    };
    for (int i = 0; i < 4; i++) {
        int32_t character = mpd_next_character(&name);
        if (character < 0 || character == SKIPPABLE_FRAME_END)
            return true;
    }
    return false;
}

static unsigned roles_of(const char *name) {
    const mpd_span whole = {name, name + strlen(name)};
    if (!*name || strpbrk(name, "\r\n"))
        return 0;
    unsigned roles = 0;
    uint64_t number = 0;
    mpd_span text = whole;
    if (!strstr(name, " @") && !starts_with(whole, "@ "))
        roles |= mpd_take_last_location(&text, &number) ? AS_CALLER : AS_CALLER | AS_CONTEXT_END;
    if (*name == ' ')
        return roles;
    if (*name != '#' && *name != '[' && !starts_with(whole, MPD_SAMPLE_BOM) &&
        !starts_like_signature(name))
        roles |= AS_FUNCTION;
    text = whole;
    bool starts_as_line = mpd_take_count(&text, &number) && mpd_span_size(text);
    if (!starts_as_line && !starts_with(whole, MPD_SAMPLE_VTABLES_WORD))
        roles |= AS_INLINEE;
    return ends_a_target_early(whole) ? roles : roles | AS_TARGET;
}

/* One function can have a long name any number of times. The sink keeps a failure for later. */
static void put_name(printer *self, const mpd_sample_name *name, role as) {
    if (mpd_sample_drain(self->sink) != MPD_OK)
        return;
    if (self->roles[name->rank] & as)
        mpd_put_text(self->out, name->text);
    else if (!self->misfit)
        self->misfit = name;
}

static void put_count(mpd_buffer *out, const char *before, uint64_t count) {
    mpd_put_text(out, before);
    mpd_put_decimal(out, count);
}

static void put_location(mpd_buffer *out, mpd_sample_location location) {
    mpd_put_decimal(out, location.line_offset);
    if (location.discriminator)
        put_count(out, ".", location.discriminator);
}

static void start_line(mpd_buffer *out, size_t indent, mpd_sample_location location) {
    mpd_put_repeated(out, ' ', indent);
    put_location(out, location);
    mpd_put_text(out, ": ");
}

static void put_header(printer *self, const mpd_sample_function *function) {
    mpd_buffer *out = self->out;
    if (self->profile->kinds & MPD_SAMPLE_CONTEXTS) {
        mpd_put_text(out, "[");
        for (size_t i = 0; i < function->caller_count; i++) {
            put_name(self, function->callers[i].name, AS_CALLER);
            mpd_put_text(out, ":");
            put_location(out, function->callers[i].location);
            mpd_put_text(out, MPD_SAMPLE_FRAME_SEPARATOR);
        }
        put_name(self, function->name, AS_CONTEXT_END);
        mpd_put_text(out, "]");
    } else {
        put_name(self, function->name, AS_FUNCTION);
    }
    put_count(out, ":", function->total);
    put_count(out, ":", function->head);
    mpd_put_text(out, "\n");
}

static void put_line(printer *self, const mpd_sample_line *line, size_t indent) {
    start_line(self->out, indent, line->location);
    mpd_put_decimal(self->out, line->count);
    for (size_t i = 0; i < line->target_count; i++) {
        mpd_put_text(self->out, " ");
        put_name(self, line->targets[i].name, AS_TARGET);
        put_count(self->out, ":", line->targets[i].count);
    }
    mpd_put_text(self->out, "\n");
}

static int compare_locations(mpd_sample_location a, mpd_sample_location b) {
    return MPD_ORDER(mpd_sample_pack(a), mpd_sample_pack(b));
}

/* Passes the vtables of one location, from index `first`, and puts them if `is_due`. */
static size_t pass_vtables(printer *self, const mpd_sample_function *function, size_t first,
                           size_t indent, bool is_due) {
    const mpd_sample_vtable *vtables = function->vtables;
    size_t end = first + 1;
    while (end < function->vtable_count &&
           !compare_locations(vtables[end].location, vtables[first].location))
        end++;
    if (!is_due)
        return end;
    start_line(self->out, indent, vtables[first].location);
    mpd_put_text(self->out, MPD_SAMPLE_VTABLES_WORD);
    for (size_t i = first; i < end; i++) {
        put_name(self, vtables[i].name, AS_TARGET);
        put_count(self->out, ":", vtables[i].count);
        mpd_put_text(self->out, " ");
    }
    mpd_put_text(self->out, "\n");
    return end;
}

/* Vtables stand among the lines, unless their location has inlinees, which they then follow. */
static void put_lines(printer *self, const mpd_sample_function *function, size_t indent) {
    const mpd_sample_function *inlinee = function->inlinees;
    size_t line = 0;
    for (size_t vtable = 0; vtable < function->vtable_count;) {
        mpd_sample_location location = function->vtables[vtable].location;
        while (line < function->line_count &&
               compare_locations(function->lines[line].location, location) <= 0)
            put_line(self, &function->lines[line++], indent);
        while (inlinee && compare_locations(inlinee->location, location) < 0)
            inlinee = inlinee->next;
        bool is_due = !inlinee || compare_locations(inlinee->location, location) != 0;
        vtable = pass_vtables(self, function, vtable, indent, is_due);
    }
    while (line < function->line_count)
        put_line(self, &function->lines[line++], indent);
}

/* `vtable` is the first of the parent's that may still be due. */
static void put_vtables_after(printer *self, const mpd_sample_function *inlinee, size_t indent,
                              size_t *vtable) {
    const mpd_sample_function *parent = inlinee->parent;
    if (inlinee->next && !compare_locations(inlinee->next->location, inlinee->location))
        return;
    while (*vtable < parent->vtable_count) {
        int order = compare_locations(parent->vtables[*vtable].location, inlinee->location);
        if (order > 0)
            return;
        *vtable = pass_vtables(self, parent, *vtable, indent, order == 0);
    }
}

static void put_metadata(printer *self, const mpd_sample_function *function, size_t indent) {
    if (self->profile->kinds & MPD_SAMPLE_PROBES) {
        mpd_put_repeated(self->out, ' ', indent);
        put_count(self->out, "!CFGChecksum: ", function->checksum);
        mpd_put_text(self->out, "\n");
    }
    if (function->attributes) {
        mpd_put_repeated(self->out, ' ', indent);
        put_count(self->out, "!Attributes: ", function->attributes);
        mpd_put_text(self->out, "\n");
    }
}

static mpd_status put_function(printer *self, const mpd_sample_function *root) {
    size_t next_vtable[MPD_SAMPLE_MAX_DEPTH + 1];
    size_t depth = 0;
    put_header(self, root);
    for (const mpd_sample_function *at = root; !self->misfit;) {
        MPD_TRY(mpd_sample_drain(self->sink));
        next_vtable[depth] = 0;
        put_lines(self, at, depth + 1);
        const mpd_sample_function *next = at->inlinees;
        for (; !next; at = at->parent, depth--) {
            put_metadata(self, at, depth + 1);
            if (!depth)
                return MPD_OK;
            put_vtables_after(self, at, depth, &next_vtable[depth - 1]);
            next = at->next;
        }
        at = next;
        start_line(self->out, ++depth, at->location);
        put_name(self, at->name, AS_INLINEE);
        put_count(self->out, ":", at->total);
        mpd_put_text(self->out, "\n");
    }
    return MPD_OK;
}

static mpd_status put_functions(printer *self, uint32_t flags) {
    for (size_t i = 0; i < self->profile->function_count; i++) {
        const mpd_sample_function *function = self->profile->functions[i];
        MPD_TRY(put_function(self, function));
        if (self->misfit)
            return mpd_fail(self->sink->err, MPD_E_UNSUPPORTED,
                            "the text format cannot hold the name \"%s\"; write a binary format, "
                            "or rename the function",
                            self->misfit->text);
        if (flags & MPD_SAMPLE_SPLIT && !function->inlinees)
            mpd_put_text(self->out, " !Flat\n");
    }
    return mpd_sample_drain(self->sink);
}

mpd_status mpd_sample_write_text(mpd_sink *sink, const mpd_sample_profile *profile,
                                 uint32_t flags) {
    printer self = {.sink = sink,
                    .out = &sink->pending,
                    .profile = profile,
                    .roles = mpd_new_array(uint8_t, profile->name_count)};
    MPD_TRY_ALLOC(self.roles, sink->err);
    for (size_t i = 0; i < profile->name_count; i++)
        self.roles[i] = (uint8_t)roles_of(profile->names[i]->text);
    mpd_status status = put_functions(&self, flags);
    free(self.roles);
    return status;
}
