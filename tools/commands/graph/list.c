/* mpdata list: the source of functions, with figures beside each line. */
#include "base/arithmetic.h"
#include "tools/commands/commands.h"
#include "tools/commands/graph/graph_view.h"
#include "tools/commands/graph/source_file.h"
#include "tools/text/units.h"

#include <inttypes.h>
#include <string.h>

enum {
    LINES_AFTER = 2,
    LONGEST_GAP = 60, /* more lines than this without figures are left out */
    TAB_COLUMNS = 4
};

typedef struct list_settings {
    graph_settings graph;
    source_settings sources;
} list_settings;

typedef struct lister {
    const view *from;
    line_printer *line;
    json_writer *json;
    source_file file;
    uint64_t next; /* the first line that has not been printed */
} lister;

static const mpd_graph_node nothing = {0};

/* The texts of the three columns of amount_columns. */
typedef struct cells {
    short_text texts[3];
} cells;

static cells cells_of(const view *from, const mpd_amount *amount, const mpd_usage *usage) {
    amount_columns columns = columns_of(from, amount, usage);
    cells result;
    for (size_t i = 0; i < COUNT_OF(result.texts); i++) {
        unit_fn *unit = i == 2 ? human_count : human_bytes;
        result.texts[i] = columns.values[i] ? unit(columns.values[i]) : (short_text){"."};
    }
    return result;
}

/* Prints all that comes before a line's text: its own amount, its cumulative one and its number. */
static void print_margin(const lister *self, text_style style, const cells amounts[2],
                         const char *number) {
    bool has_middle = columns_of(self->from, &nothing.own, &nothing.own_usage).headings[1] != NULL;
    for (size_t i = 0; i < 2; i++) {
        line_format(self->line, style, "%9s ", amounts[i].texts[0].text);
        if (has_middle)
            line_format(self->line, style, "%9s ", amounts[i].texts[1].text);
        line_format(self->line, style, "%7s ", amounts[i].texts[2].text);
    }
    line_format(self->line, style, "%6s  ", number);
}

static void print_column_headings(const lister *self) {
    cells headings[] = {{{{"OWN"}, {"COLD"}, {"COUNT"}}}, {{{"CUM"}, {"CUM COLD"}, {"COUNT"}}}};
    for (size_t i = 0; is_usage(self->from->figure) && i < COUNT_OF(headings); i++) {
        short_text *texts = headings[i].texts;
        snprintf(texts[0].text, sizeof texts[0].text, "%s %s", i ? "CUM" : "OWN",
                 names_of_figure(self->from->figure)->heading);
        texts[1] = (short_text){"ALLOCATED"};
    }
    print_margin(self, STYLE_FAINT, headings, "LINE");
    line_end(self->line);
}

static void print_source(line_printer *line, text_style style, const char *text) {
    for (size_t start = line->column; *text && line_room(line);) {
        char piece[256];
        size_t size = MPD_MIN(strcspn(text, "\t"), sizeof piece - 1);
        while (size > 1 && (text[size] & 0xc0) == 0x80) /* whole characters only */
            size--;
        if (size)
            snprintf(piece, sizeof piece, "%.*s", (int)size, text);
        else
            snprintf(piece, sizeof piece, "%*s",
                     (int)(TAB_COLUMNS - (line->column - start) % TAB_COLUMNS), "");
        line_put(line, style, piece);
        text += size ? size : 1;
    }
}

static void print_line(const lister *self, uint64_t number, const mpd_graph_node *node,
                       const char *text) {
    const mpd_graph_node *shown = node ? node : &nothing;
    const cells amounts[] = {cells_of(self->from, &shown->own, &shown->own_usage),
                             cells_of(self->from, &shown->cumulative, &shown->cumulative_usage)};
    short_text label = {"?"};
    if (number)
        snprintf(label.text, sizeof label.text, "%" PRIu64, number);
    print_margin(self, node ? STYLE_PLAIN : STYLE_FAINT, amounts, label.text);
    print_source(self->line, node ? STYLE_BOLD : STYLE_PLAIN, text ? text : "");
    line_end(self->line);
}

static int print_plain_lines(lister *self, uint64_t end) {
    for (const char *text; self->next < end; self->next++) {
        int status = source_file_line(&self->file, self->next, &text);
        if (status != EXIT_OK || !text)
            return status;
        print_line(self, self->next, NULL, text);
    }
    return EXIT_OK;
}

/* Where the listing starts, if this is its first line with figures. */
static uint64_t start_before(const mpd_graph_node *node) {
    const mpd_function *function = node->function;
    bool is_here = function->file && strcmp(function->file, node->file) == 0 && function->line &&
                   function->line <= node->line;
    return is_here ? function->line : node->line;
}

static int print_lines_before(lister *self, const mpd_graph_node *node) {
    self->next = self->next ? self->next : start_before(node);
    if (node->line - self->next > LONGEST_GAP) {
        int status = print_plain_lines(self, self->next + LINES_AFTER);
        if (status != EXIT_OK)
            return status;
        print_margin(self, STYLE_FAINT, (const cells[2]){0}, "...");
        line_end(self->line);
        self->next = node->line - LINES_AFTER;
    }
    return print_plain_lines(self, node->line);
}

/* A function without debug info has its module for a file, and no first line. */
static bool has_no_source(const mpd_graph_node *node) {
    return node->file && !node->line && !node->function->line;
}

static const char *why_no_line(const mpd_graph_node *node) {
    if (has_no_source(node))
        return "(no debug info gives its lines)";
    return node->file ? "(calls that the compiler merged)" : NULL;
}

static int list_node(lister *self, const mpd_graph_node *node) {
    const char *text = NULL;
    int status =
        self->line && node->line && self->file.stream ? print_lines_before(self, node) : EXIT_OK;
    if (status == EXIT_OK)
        status = source_file_line(&self->file, node->line, &text);
    if (node->line)
        self->next = (uint64_t)node->line + 1;
    if (self->line) {
        print_line(self, node->line, node, node->line ? text : why_no_line(node));
        return status;
    }
    json_open_object(self->json, NULL);
    json_text(self->json, "file", node->file);
    json_number(self->json, "line", node->line);
    json_node_amounts(self->json, self->from, node);
    json_text(self->json, "text", text);
    json_close_object(self->json);
    return status;
}

static void print_file_heading(lister *self, const char *path, bool was_sought) {
    line_printer line = *self->line;
    line.width = SIZE_MAX;
    line_put(&line, STYLE_PLAIN,
             self->file.stream ? self->file.path
             : path            ? path
                               : "Where the place is unknown, or one of several");
    if (was_sought && !self->file.stream)
        line_put(&line, STYLE_FAINT, " (not found; see --source-dir and --path-map)");
    line_end(&line);
    print_column_headings(self);
}

static int report(const void *given, const graph_view *graph, const graph_function *match,
                  line_printer *line, json_writer *json) {
    const list_settings *settings = given;
    int status = EXIT_OK;
    if (json)
        json_open_array(json, "lines");
    for (size_t i = match->first; status == EXIT_OK && i < match->end;) {
        lister self = {.from = &graph->from, .line = line, .json = json};
        const char *path = mpd_graph_get_node(graph->lines, i)->file;
        size_t end = i + 1;
        while (end < match->end && mpd_graph_get_node(graph->lines, end)->file == path)
            end++;
        bool is_source = path && !has_no_source(mpd_graph_get_node(graph->lines, end - 1));
        if (is_source)
            status = source_file_open(&self.file, &settings->sources, path);
        if (line)
            print_file_heading(&self, path, is_source);
        for (; status == EXIT_OK && i < end; i++)
            status = list_node(&self, mpd_graph_get_node(graph->lines, i));
        if (status == EXIT_OK && line && self.next)
            status = print_plain_lines(&self, self.next + LINES_AFTER);
        source_file_close(&self.file);
    }
    if (json)
        json_close_array(json);
    return status;
}

static int run(void *given, const text_list *operands) {
    const list_settings *settings = given;
    int status = check_source_settings(&settings->sources);
    return status == EXIT_OK ? run_graph_command(settings, operands, true, report) : status;
}

static const list_settings defaults = {.graph.view = VIEW_DEFAULTS};
static const option_use uses[] = {{&graph_options, 0},
                                  {&source_options, offsetof(list_settings, sources)},
                                  {&report_options, offsetof(graph_settings, report)},
                                  VIEW_OPTION_USES(graph_settings)};

const command list_command = {
    .name = "list",
    .operands = "PROFILE REGEX",
    .summary = "print the source of functions with the bytes of each line",
    .details =
        "For each function whose name matches REGEX, list prints its source with two sets of "
        "figures beside each line. The line's own figures count the calls of the allocator "
        "that it makes itself. Its cumulative figures (CUM) also count everything that it "
        "calls, such as the methods of a container.",
    .examples = "mpdata list app.mpd makeBuffer\n"
                "mpdata list app.mpd parse --by peak\n"
                "mpdata list app.mpd '^main$' --cold --path-map /build=.",
    .uses = uses,
    .use_count = COUNT_OF(uses),
    .settings_size = sizeof defaults,
    .defaults = &defaults,
    .run = run,
};
