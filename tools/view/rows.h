/* The rows of a ranking, as text and as JSON, for top and diff. */
#ifndef MPDATA_TOOLS_VIEW_ROWS_H
#define MPDATA_TOOLS_VIEW_ROWS_H

#include "tools/text/json.h"
#include "tools/text/line.h"
#include "tools/view/view.h"

/* -n, --group, --stacks, --format and -o. */
typedef struct table_settings {
    uint32_t limit; /* 0 is none */
    int grouping;   /* an mpd_grouping; -1 if not given */
    bool stacks;
    int format;
    const char *output;
} table_settings;

enum {
    TABLE_TEXT,
    TABLE_JSON
};

extern const option_group table_options;

/* Fills in the grouping if none was given. Returns an exit status. */
int settle_grouping(table_settings *table, mpd_grouping fallback);

/* Whether the instances of a template share a row. The JSON has a row for each instance, and whole
 * names tell instances apart. */
static inline bool joins_instances(const table_settings *table, const view_settings *settings) {
    return table->format == TABLE_TEXT && !settings->frames.full_names;
}

/* Walks a context's frames, leaf first. Set the first two fields and zero the rest. */
typedef struct frame_walk {
    const mpd_ranking *ranking;
    const mpd_rank_row *row;
    const mpd_frame *frames;
    size_t frames_left, calls_done;
} frame_walk;

/* NULL after the root. */
const mpd_frame *next_frame(frame_walk *walk);

typedef struct row_printer {
    line_printer line;
    mpd_grouping grouping;
    bool stacks;
    const char *namesake; /* the first function listed that has several places */
    bool omits_columns;   /* a site stands for its whole line */
} row_printer;

row_printer row_printer_for(FILE *stream, const table_settings *table,
                            const view_settings *settings);

/* As --group spells it. */
const char *grouping_key(mpd_grouping grouping);
text_style class_style(mpd_class class);

/* Ends the current line with the row's function, and adds the lines that say how it is reached. */
void print_row_source(row_printer *self, const view *from, const mpd_rank_row *row);

/* Ends the current line with a site or a function, and its place. */
void print_site(row_printer *self, const view *from, const mpd_frame *site);

/* If some run did not count accesses, a histogram would show bytes as unused that were not. */
static inline bool knows_histogram(const view *from, const mpd_rank_row *row) {
    return from->has_classes && row->histogram_size;
}

/* Prints a line that shows which bytes of the objects were accessed, if that is known. */
void print_row_histogram(row_printer *self, const view *from, const mpd_rank_row *row);

/* If the view's figure leaves out unattributed code, prints a line that says so. */
void print_usage_gap(line_printer *line, const view *from);

/* After the rows: says why one of them has several places, if that needs saying. */
void print_row_footnote(row_printer *self);

/* These write members of the open object. */
void json_row_class(json_writer *json, const view *from, const mpd_rank_row *row);
void json_row_figures(json_writer *json, const view *from, const mpd_rank_row *row);
void json_row_source(json_writer *json, const view *from, const mpd_rank_row *row,
                     mpd_grouping grouping);

#endif
