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

#define COLUMNS "%9s %9s %7s %9s %9s %7s %6s  "

typedef struct list_settings {
    graph_settings graph;
    source_settings sources;
} list_settings;

typedef struct lister {
    line_printer *line;
    json_writer *json;
    source_file file;
    uint64_t next; /* the first line that has not been printed */
} lister;

static short_text figure(uint64_t value, short_text (*unit)(uint64_t)) {
    return value ? unit(value) : (short_text){"."};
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

static void print_line(line_printer *line, uint64_t number, const mpd_graph_node *node,
                       const char *text) {
    const mpd_amount none = {0}, *own = node ? &node->own : &none,
                     *all = node ? &node->cumulative : &none;
    short_text label = {"?"};
    if (number)
        snprintf(label.text, sizeof label.text, "%" PRIu64, number);
    line_format(line, node ? STYLE_PLAIN : STYLE_FAINT, COLUMNS,
                figure(own->bytes, human_bytes).text, figure(own->cold_bytes, human_bytes).text,
                figure(own->allocations, human_count).text, figure(all->bytes, human_bytes).text,
                figure(all->cold_bytes, human_bytes).text,
                figure(all->allocations, human_count).text, label.text);
    print_source(line, node ? STYLE_BOLD : STYLE_PLAIN, text ? text : "");
    line_end(line);
}

static int print_plain_lines(lister *self, uint64_t end) {
    for (const char *text; self->next < end; self->next++) {
        int status = source_file_line(&self->file, self->next, &text);
        if (status != EXIT_OK || !text)
            return status;
        print_line(self->line, self->next, NULL, text);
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
        line_format(self->line, STYLE_FAINT, COLUMNS, "", "", "", "", "", "", "...");
        line_end(self->line);
        self->next = node->line - LINES_AFTER;
    }
    return print_plain_lines(self, node->line);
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
        print_line(self->line, node->line, node,
                   node->line   ? text
                   : node->file ? "(calls that the compiler merged)"
                                : NULL);
        return status;
    }
    json_open_object(self->json, NULL);
    json_text(self->json, "file", node->file);
    json_number(self->json, "line", node->line);
    json_amount(self->json, "own", &node->own);
    json_amount(self->json, "cumulative", &node->cumulative);
    json_text(self->json, "text", text);
    json_close_object(self->json);
    return status;
}

static void print_file_heading(lister *self, const char *path) {
    line_printer line = *self->line;
    line.width = SIZE_MAX;
    line_put(&line, STYLE_PLAIN,
             self->file.stream ? self->file.path
             : path            ? path
                               : "Where the place is unknown, or one of several");
    if (path && !self->file.stream)
        line_put(&line, STYLE_FAINT, " (not found; see --source-dir and --path-map)");
    line_end(&line);
    line_format(&line, STYLE_FAINT, COLUMNS, "OWN", "COLD", "COUNT", "CUM", "CUM COLD", "COUNT",
                "LINE");
    line_end(&line);
}

static int report(const void *given, const graph_view *graph, const graph_function *match,
                  line_printer *line, json_writer *json) {
    const list_settings *settings = given;
    int status = EXIT_OK;
    if (json)
        json_open_array(json, "lines");
    for (size_t i = match->first; status == EXIT_OK && i < match->end;) {
        lister self = {.line = line, .json = json};
        const char *path = mpd_graph_get_node(graph->lines, i)->file;
        if (path)
            status = source_file_open(&self.file, &settings->sources, path);
        if (line)
            print_file_heading(&self, path);
        for (; status == EXIT_OK && i < match->end &&
               mpd_graph_get_node(graph->lines, i)->file == path;
             i++)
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
static const option_use uses[] = {{&source_options, offsetof(list_settings, sources)},
                                  {&report_options, offsetof(graph_settings, report)},
                                  VIEW_OPTION_USES(graph_settings)};

const command list_command = {
    .name = "list",
    .operands = "PROFILE REGEX",
    .summary = "print the source of functions with the bytes of each line",
    .details =
        "For each function whose name matches, prints its lines with their bytes, cold bytes "
        "and allocations. A line's own are those where it calls the allocator itself; the "
        "cumulative ones include all that it calls, such as a container's methods.",
    .examples = "mpdata list app.mpd makeBuffer\n"
                "mpdata list app.mpd '^main$' --cold --path-map /build=.",
    .uses = uses,
    .use_count = COUNT_OF(uses),
    .settings_size = sizeof defaults,
    .defaults = &defaults,
    .run = run,
};
