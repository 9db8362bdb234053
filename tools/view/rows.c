#include "tools/view/rows.h"

#include "base/arithmetic.h"
#include "tools/text/units.h"
#include "tools/view/place.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define INDENT "           "
#define MAX_CALLERS 3
#define HISTOGRAM_GRANULE 8
#define HISTOGRAM_CELLS 16
#define MAX_HISTOGRAM_RANGES 6
#define FIELD(name) offsetof(table_settings, name)

static const option table_option_list[] = {
    {"n|topn", OPTION_NUMBER, FIELD(limit), "N", "list this many rows; 0 lists all"},
    {"group", OPTION_CHOICE, FIELD(grouping), "contexts|sites|functions|types",
     "give a row to each call stack (the default), line of code, function or allocated type"},
    {"stacks", OPTION_FLAG, FIELD(stacks), NULL, "print each context's whole stack"},
    {"format", OPTION_CHOICE, FIELD(format), "text|json",
     "write text for people (the default), or JSON"},
    {"o|output", OPTION_TEXT, FIELD(output), "FILE", "write here, not to standard output"},
};

const option_group table_options = {"Output", table_option_list, COUNT_OF(table_option_list)};

int settle_grouping(table_settings *table, mpd_grouping fallback) {
    if (table->grouping < 0)
        table->grouping = (int)fallback;
    if (table->stacks && table->grouping != MPD_GROUP_CONTEXTS)
        return fail_usage("--stacks needs --group contexts: only a context has one stack");
    return EXIT_OK;
}

row_printer row_printer_for(FILE *stream, const table_settings *table,
                            const view_settings *settings) {
    row_printer self = {.line = line_printer_for(stream),
                        .grouping = (mpd_grouping)table->grouping,
                        .stacks = table->stacks};
    if (settings->frames.full_names)
        self.line.width = SIZE_MAX;
    return self;
}

const char *grouping_key(mpd_grouping grouping) {
    static const char *const keys[] = {"contexts", "sites", "functions", "types"};
    return keys[grouping];
}

text_style class_style(mpd_class class) {
    static const text_style styles[] = {STYLE_BLUE, STYLE_PLAIN, STYLE_RED};
    return styles[class];
}

const mpd_frame *next_frame(frame_walk *walk) {
    while (walk->frames_left == 0) {
        if (walk->calls_done == walk->row->call_count)
            return NULL;
        uint32_t call = walk->row->calls[walk->calls_done++];
        walk->frames = mpd_ranking_call(walk->ranking, call, &walk->frames_left);
    }
    walk->frames_left--;
    return walk->frames++;
}

static place_text place_of(row_printer *self, const view *from, const mpd_frame *frame) {
    place_text place;
    from->glossary->out_of_memory |=
        !spell_place(&place, profile_with_places(from, frame->function), frame, self->grouping);
    if (self->omits_columns)
        drop_column(&place);
    if (place.count > 1 && !self->namesake)
        self->namesake = glossary_label(from->glossary, frame->function);
    return place;
}

/* A frame with neither debug info nor a symbol is called MODULE+0xOFFSET. */
static bool is_nameless(glossary *names, const mpd_frame *frame) {
    const mpd_function *function = &glossary_find(names, frame->function)->about;
    return function->name && function->file && !function->line && strstr(function->name, "+0x");
}

/* For the end of a line that has the function's name, which for a nameless one says it all. */
static place_text place_after_name(row_printer *self, const view *from, const mpd_frame *frame) {
    return is_nameless(from->glossary, frame) ? (place_text){0} : place_of(self, from, frame);
}

static void print_frame(row_printer *self, const view *from, const mpd_frame *frame,
                        text_style style, size_t reserved) {
    place_text place = place_after_name(self, from, frame);
    size_t columns = text_columns(place.text);
    line_put_name(&self->line, style, glossary_label(from->glossary, frame->function),
                  reserved + columns + (columns > 0));
    if (columns == 0)
        return;
    line_put(&self->line, STYLE_PLAIN, " ");
    line_put(&self->line, STYLE_FAINT, place.text);
}

static void print_place(line_printer *line, const place_text *place) {
    line_put(line, STYLE_FAINT,
             !place->count       ? INDENT "at line "
             : place->lacks_line ? INDENT "in "
                                 : INDENT "at ");
    line_put(line, STYLE_PLAIN, place->text);
}

/* Takes a second line for the place only if the first has no room for it. */
void print_site(row_printer *self, const view *from, const mpd_frame *site) {
    const char *label = glossary_label(from->glossary, site->function);
    place_text place = place_after_name(self, from, site);
    if (text_columns(label) + text_columns(place.text) < line_room(&self->line) || !*place.text) {
        print_frame(self, from, site, STYLE_BOLD, 0);
    } else {
        line_put_name(&self->line, STYLE_BOLD, label, 0);
        line_end(&self->line);
        print_place(&self->line, &place);
    }
    line_end(&self->line);
}

static void print_missing_frames(row_printer *self, const view *from, const mpd_rank_row *row,
                                 size_t position) {
    const mpd_missing_frames *missing = mpd_ranking_missing_frames(from->ranking, row, position);
    if (!missing)
        return;
    leaf_text code;
    from->glossary->out_of_memory |= !spell_missing_frames(&code, missing);
    line_put(&self->line, STYLE_FAINT, INDENT "[no debug info: ");
    line_put_name(&self->line, STYLE_FAINT, code.text, 1);
    line_put(&self->line, STYLE_FAINT, "]");
    line_end(&self->line);
}

static void print_whole_stack(row_printer *self, const view *from, const mpd_rank_row *row) {
    frame_walk walk = {.ranking = from->ranking, .row = row};
    const mpd_frame *frame;
    print_missing_frames(self, from, row, 0);
    for (size_t depth = 0; (frame = next_frame(&walk)); depth++) {
        const char *remark = frame->is_inline ? " (inlined)" : "";
        bool is_site = depth == row->site_depth;
        bool is_own = glossary_distance(from->glossary, frame->function) == 0;
        text_style style = is_own ? STYLE_PLAIN : STYLE_FAINT;
        line_format(&self->line, STYLE_PLAIN, "%*s", (int)strlen(INDENT), is_site ? "> " : "");
        print_frame(self, from, frame, is_site ? STYLE_BOLD : style, strlen(remark));
        line_put(&self->line, STYLE_FAINT, remark);
        line_end(&self->line);
        if (walk.frames_left == 0)
            print_missing_frames(self, from, row, walk.calls_done);
    }
}

static bool has_named_caller(glossary *names, frame_walk walk, uint32_t distance) {
    for (const mpd_frame *frame; (frame = next_frame(&walk));) {
        if (glossary_distance(names, frame->function) <= distance && !is_nameless(names, frame))
            return true;
    }
    return false;
}

/* Lists the callers that are no further from the program's own code than the site, without repeats.
 * Nameless ones are listed only if there are no others. */
static void print_callers(row_printer *self, glossary *names, frame_walk *walk,
                          const mpd_frame *site) {
    uint32_t distance = glossary_distance(names, site->function);
    const char *previous = glossary_label(names, site->function);
    const mpd_frame *frame;
    size_t shown = 0;
    bool names_only = has_named_caller(names, *walk, distance);
    while (shown <= MAX_CALLERS && (frame = next_frame(walk))) {
        if (glossary_distance(names, frame->function) > distance ||
            (names_only && is_nameless(names, frame)))
            continue;
        const char *label = glossary_label(names, frame->function);
        if (strcmp(label, previous) == 0)
            continue;
        line_put(&self->line, STYLE_FAINT, shown ? " < " : ", from ");
        line_put(&self->line, STYLE_FAINT, shown++ < MAX_CALLERS ? label : "...");
        previous = label;
    }
}

/* Names the library function that the site calls, and leaves the walk at the site. */
static void print_callee(row_printer *self, glossary *names, frame_walk *walk) {
    size_t site_depth = walk->row->site_depth;
    const mpd_frame *callee = NULL;
    for (size_t depth = 0; depth < site_depth; depth++)
        callee = next_frame(walk);
    if (!callee)
        return;
    line_put(&self->line, STYLE_FAINT, " via ");
    line_put_name(&self->line, STYLE_FAINT, glossary_label(names, callee->function),
                  sizeof " (+10), from main");
    if (site_depth > 1)
        line_format(&self->line, STYLE_FAINT, " (+%zu)", site_depth - 1);
}

/* Prints one line: where the site is, what it calls, and who calls it. */
static void print_folded_stack(row_printer *self, const view *from, const mpd_rank_row *row) {
    frame_walk walk = {.ranking = from->ranking, .row = row};
    place_text place = place_of(self, from, &row->site);
    print_place(&self->line, &place);
    print_callee(self, from->glossary, &walk);
    next_frame(&walk);
    print_callers(self, from->glossary, &walk, &row->site);
    line_end(&self->line);
}

static void print_leaf(row_printer *self, const view *from, const mpd_rank_row *row) {
    const mpd_leaf *leaf = &row->leaf;
    bool is_context = self->grouping == MPD_GROUP_CONTEXTS;
    leaf_text remark;
    from->glossary->out_of_memory |=
        !(is_context && !self->stacks ? spell_stack_remark(&remark, from->ranking, row)
                                      : spell_leaf(&remark, leaf, is_context));
    if (leaf->type) {
        line_put(&self->line, STYLE_FAINT, INDENT "type ");
        line_put(&self->line, STYLE_PLAIN, glossary_type_label(from->glossary, leaf->type));
        line_end(&self->line);
    }
    if (*remark.text) {
        line_put(&self->line, STYLE_FAINT, INDENT);
        line_put(&self->line, STYLE_FAINT, remark.text);
        line_end(&self->line);
    }
}

void print_row_source(row_printer *self, const view *from, const mpd_rank_row *row) {
    if (self->grouping == MPD_GROUP_TYPES) {
        const char *type = glossary_type_label(from->glossary, row->leaf.type);
        line_put(&self->line, STYLE_BOLD, type ? type : UNKNOWN_TYPE);
        line_end(&self->line);
        return;
    }
    if (self->grouping != MPD_GROUP_CONTEXTS) {
        print_site(self, from, &row->site);
    } else {
        line_put_name(&self->line, STYLE_BOLD, glossary_label(from->glossary, row->site.function),
                      0);
        line_end(&self->line);
    }
    if (self->stacks)
        print_whole_stack(self, from, row);
    else if (row->call_count)
        print_folded_stack(self, from, row);
    print_leaf(self, from, row);
}

void print_usage_gap(line_printer *line, const view *from) {
    if (!is_usage(from->figure) || !from->unattributed.bytes)
        return;
    line_format(line, STYLE_PLAIN,
                "%s more was allocated by unattributed code, whose %s are unknown",
                human_bytes(from->unattributed.bytes).text, names_of_figure(from->figure)->noun);
    line_end(line);
}

void print_row_footnote(row_printer *self) {
    static const char reason[] = "'; --format json lists them.";
    if (!self->namesake)
        return;
    line_put(&self->line, STYLE_FAINT, "The profile cannot tell apart the places of '");
    line_put_name(&self->line, STYLE_FAINT, self->namesake, strlen(reason));
    line_put(&self->line, STYLE_FAINT, reason);
    line_end(&self->line);
}

static size_t used_granules(const mpd_rank_row *row, size_t from, size_t to) {
    size_t used = 0;
    for (size_t i = from; i < to; i++)
        used += row->histogram[i] != 0;
    return used;
}

static void print_used_ranges(line_printer *line, const mpd_rank_row *row) {
    size_t shown = 0;
    for (size_t end = 0; end < row->histogram_size; end++) {
        size_t start = end;
        while (end < row->histogram_size && row->histogram[end])
            end++;
        if (end == start)
            continue;
        if (shown == MAX_HISTOGRAM_RANGES) {
            line_put(line, STYLE_FAINT, ", ...");
            return;
        }
        line_format(line, STYLE_FAINT, "%s %zu-%zu", shown++ ? "," : ":", start * HISTOGRAM_GRANULE,
                    end * HISTOGRAM_GRANULE - 1);
    }
}

void print_row_histogram(row_printer *self, const view *from, const mpd_rank_row *row) {
    size_t size = row->histogram_size;
    if (!knows_histogram(from, row) || self->grouping == MPD_GROUP_TYPES)
        return;
    char strip[HISTOGRAM_CELLS + 1] = "";
    size_t cells = size < HISTOGRAM_CELLS ? size : HISTOGRAM_CELLS;
    for (size_t cell = 0; cell < cells; cell++) {
        size_t first = cell * size / cells, end = (cell + 1) * size / cells;
        size_t used = used_granules(row, first, end);
        strip[cell] = ".+#"[(used > 0) + (used == end - first)];
    }
    line_format(&self->line, STYLE_FAINT, INDENT "[%s] uses %s of %s bytes", strip,
                human_count(used_granules(row, 0, size) * HISTOGRAM_GRANULE).text,
                human_count(size * HISTOGRAM_GRANULE).text);
    print_used_ranges(&self->line, row);
    line_end(&self->line);
}

void json_row_class(json_writer *json, const view *from, const mpd_rank_row *row) {
    json_text(json, "class", from->has_classes ? mpd_class_name(row->main_class) : NULL);
}

void json_row_figures(json_writer *json, const view *from, const mpd_rank_row *row) {
    json_number(json, "bytes", row->bytes);
    json_known_number(json, "cold_bytes", from->has_classes, row->cold_bytes);
    json_known_number(json, "hot_bytes", from->has_classes, row->hot_bytes);
    json_number(json, "allocations", row->allocations);
    json_number(json, "contexts", row->contexts);
    json_real(json, "lifetime_ms", row->lifetime_ms);
    json_real(json, "density", row->density);
    json_usage(json, from->profile, &row->usage);
}

static void json_frame(json_writer *json, const char *key, const view *from, const mpd_frame *frame,
                       mpd_grouping grouping) {
    glossary *names = from->glossary;
    const mpd_function *function = &glossary_find(names, frame->function)->about;
    json_open_object(json, key);
    json_text(json, "function", glossary_label(names, frame->function));
    json_id(json, "guid", frame->function);
    if (key && function->name)
        json_text(json, "linkage_name", function->name);
    names->out_of_memory |=
        !json_place(json, profile_with_places(from, frame->function), frame, grouping);
    if (grouping != MPD_GROUP_FUNCTIONS) {
        json_number(json, "line_offset", frame->line_offset);
        json_number(json, "column", frame->column);
    }
    if (grouping == MPD_GROUP_CONTEXTS)
        json_bool(json, "inline", frame->is_inline);
    json_close_object(json);
}

static void json_context_id(json_writer *json, const view *from, const mpd_rank_row *row,
                            size_t frame_count) {
    mpd_frame *frames = calloc(frame_count + 1, sizeof *frames);
    if (!frames) {
        from->glossary->out_of_memory = true;
        return;
    }
    frame_walk walk = {.ranking = from->ranking, .row = row};
    const mpd_frame *frame;
    for (size_t depth = 0; (frame = next_frame(&walk)); depth++)
        frames[depth] = *frame;
    json_id(json, "context_id", mpd_context_id(frames, frame_count));
    free(frames);
}

void json_row_source(json_writer *json, const view *from, const mpd_rank_row *row,
                     mpd_grouping grouping) {
    json_leaf(json, &row->leaf);
    if (grouping != MPD_GROUP_TYPES)
        json_frame(json, "site", from, &row->site, grouping);
    if (grouping != MPD_GROUP_CONTEXTS)
        return;
    frame_walk walk = {.ranking = from->ranking, .row = row};
    const mpd_frame *frame;
    size_t frame_count = 0;
    json_number(json, "site_depth", row->site_depth);
    json_open_array(json, "stack");
    for (; (frame = next_frame(&walk)); frame_count++)
        json_frame(json, NULL, from, frame, grouping);
    json_close_array(json);
    json_missing_frames(json, from->ranking, row);
    json_context_id(json, from, row, frame_count);
}
