/* mpdata top: ranks contexts, sites, functions or types. */
#include "tools/commands/top.h"

#include "base/arithmetic.h"
#include "tools/cli/output.h"
#include "tools/cli/thresholds.h"
#include "tools/commands/commands.h"
#include "tools/text/units.h"
#include "tools/view/wrappers.h"

#include <math.h>

typedef struct top_settings {
    int order; /* an mpd_rank_order */
    bool reverse, cumulative;
    table_settings table;
    view_settings view;
} top_settings;

static const top_settings defaults = {.table = {.limit = 10, .grouping = -1},
                                      .view = VIEW_DEFAULTS};

/* The runtime counts whole milliseconds, so finer averages would only be noise. */
static short_text lifetime_text(float milliseconds) {
    return milliseconds < 1 ? (short_text){"<1 ms"} : human_duration(milliseconds);
}

static short_text density_text(float density) {
    short_text result = {"-"};
    if (density >= 9999999 && isfinite(density))
        snprintf(result.text, sizeof result.text, "%.0e", (double)density);
    else if (isfinite(density))
        snprintf(result.text, sizeof result.text, "%.*f", density < 100 ? 2 : 0, (double)density);
    return result;
}

static void print_usage_heading(line_printer *line, const top_settings *settings,
                                const view *from) {
    const mpd_rank_row *total = mpd_ranking_total(from->ranking);
    uint64_t amount = mpd_rank_row_sum(total, from->figure);
    line_format(line, STYLE_BOLD, "%s", human_bytes(amount).text);
    line_format(line, STYLE_PLAIN, " %s%s", names_of_figure(from->figure)->phrase,
                is_estimate(from->profile, from->figure) ? " (estimated)" : "");
    if (view_is_filtered(&settings->view))
        line_format(line, STYLE_PLAIN, " in %s matching context%s, %s of the profile's %s",
                    human_count(total->contexts).text, plural(total->contexts),
                    human_percent(amount, from->unfiltered_usage).text,
                    human_bytes(from->unfiltered_usage).text);
    else
        line_format(line, STYLE_PLAIN, ", of %s allocated in %s context%s",
                    human_bytes(total->bytes).text, human_count(total->contexts).text,
                    plural(total->contexts));
    line_end(line);
    print_usage_gap(line, from);
}

static void print_heading(line_printer *line, const top_settings *settings, const view *from) {
    const mpd_rank_row *total = mpd_ranking_total(from->ranking);
    uint64_t all_bytes = mpd_add_saturating(from->summary.fields[MPD_SUMMARY_TOTAL_BYTES],
                                            from->unattributed.all_bytes);
    bool filtered = view_is_filtered(&settings->view);
    line_format(line, STYLE_BOLD, "%s", human_bytes(total->bytes).text);
    line_format(line, STYLE_PLAIN, " in %s %scontext%s", human_count(total->contexts).text,
                filtered ? "matching " : "", plural(total->contexts));
    if (filtered)
        line_format(line, STYLE_PLAIN, ", %s of the profile's %s",
                    human_percent(total->bytes, all_bytes).text, human_bytes(all_bytes).text);
    else if (!from->has_classes && knows_figure(from->profile, MPD_BY_PEAK))
        line_format(line, STYLE_PLAIN, ", of which %s was in use at the peak",
                    human_bytes(total->usage.peak_bytes).text);
    else if (from->has_classes)
        line_format(line, STYLE_PLAIN, ", of which %s (%s) is cold",
                    human_bytes(total->cold_bytes).text,
                    human_percent(total->cold_bytes, total->bytes).text);
    line_end(line);
    if (!from->unattributed.bytes)
        return;
    line_format(line, STYLE_PLAIN, "%s more is unattributed; shares are of all %s",
                human_bytes(from->unattributed.bytes).text, human_bytes(view_bytes(from)).text);
    line_end(line);
}

/* The figure that takes the first column. A ranking by count still leads with bytes. */
static mpd_rank_order first_figure(const view *from) {
    return is_usage(from->figure) ? from->figure : MPD_BY_BYTES;
}

/* The column of allocated bytes leaves no room for densities. */
static bool shows_density(const view *from) {
    return from->has_classes && !is_usage(from->figure);
}

static void print_columns(row_printer *printer, const top_settings *settings, const view *from) {
    line_printer *line = &printer->line;
    line_format(line, STYLE_BOLD, "%9s %6s", names_of_figure(first_figure(from))->heading, "SHARE");
    if (is_usage(from->figure))
        line_format(line, STYLE_BOLD, " %9s", "ALLOCATED");
    line_format(line, STYLE_BOLD, " %9s %8s", "COUNT", "LIFETIME");
    if (shows_density(from))
        line_format(line, STYLE_BOLD, " %7s", "DENSITY");
    if (from->has_classes)
        line_format(line, STYLE_BOLD, " %6s",
                    printer->grouping == MPD_GROUP_CONTEXTS ? "CLASS" : "COLD");
    line_format(line, STYLE_BOLD, "  %s",
                printer->grouping == MPD_GROUP_TYPES ? "TYPE"
                : settings->cumulative               ? "ALLOCATED IN OR UNDER"
                                                     : "ALLOCATED BY");
    line_end(line);
}

static void print_row(row_printer *printer, const view *from, const mpd_rank_row *row) {
    line_printer *line = &printer->line;
    uint64_t amount = mpd_rank_row_sum(row, first_figure(from));
    uint64_t whole = is_usage(from->figure) ? view_total(from, from->ranking) : view_bytes(from);
    line_format(line, STYLE_PLAIN, "%9s %6s", human_bytes(amount).text,
                human_percent(amount, whole).text);
    if (is_usage(from->figure))
        line_format(line, STYLE_PLAIN, " %9s", human_bytes(row->bytes).text);
    line_format(line, STYLE_PLAIN, " %9s %8s", human_count(row->allocations).text,
                lifetime_text(row->lifetime_ms).text);
    if (shows_density(from))
        line_format(line, STYLE_PLAIN, " %7s", density_text(row->density).text);
    if (from->has_classes && printer->grouping == MPD_GROUP_CONTEXTS)
        line_format(line, class_style(row->main_class), " %6s", mpd_class_name(row->main_class));
    else if (from->has_classes)
        line_format(line, row->cold_bytes ? STYLE_BLUE : STYLE_PLAIN, " %6s",
                    human_percent(row->cold_bytes, row->bytes).text);
    line_put(line, STYLE_PLAIN, "  ");
    print_row_source(printer, from, row);
    print_row_histogram(printer, from, row);
}

/* Most contexts have no peak or live bytes, and listing them would only hide those that do. */
static bool is_worth_listing(const top_settings *settings, const view *from,
                             const mpd_rank_row *row) {
    return !is_usage(from->figure) || settings->reverse || mpd_rank_row_sum(row, from->figure);
}

static void print_ranking(FILE *stream, const top_settings *settings, const view *from) {
    row_printer printer = row_printer_for(stream, &settings->table, &settings->view);
    line_printer *line = &printer.line;
    (is_usage(from->figure) ? print_usage_heading : print_heading)(line, settings, from);
    const mpd_rank_row *row;
    uint64_t unlisted = mpd_rank_row_sum(mpd_ranking_total(from->ranking), from->figure);
    size_t shown = 0, row_count = mpd_ranking_row_count(from->ranking);
    for (; (row = mpd_ranking_row(from->ranking, shown)) && is_worth_listing(settings, from, row);
         shown++) {
        if (shown == 0) {
            line_end(line);
            print_columns(&printer, settings, from);
        }
        print_row(&printer, from, row);
        unlisted -= MPD_MIN(unlisted, mpd_rank_row_sum(row, from->figure));
    }
    print_row_footnote(&printer);
    bool rest_is_empty = is_usage(from->figure) && !settings->cumulative && !unlisted;
    if (row || rest_is_empty || shown == row_count)
        return;
    line_format(line, STYLE_FAINT, "The %s %s of %s %s by %s; -n lists more.",
                settings->reverse ? "bottom" : "top", human_count(shown).text,
                human_count(row_count).text, grouping_key(printer.grouping),
                is_usage(from->figure) ? names_of_figure(from->figure)->noun
                                       : names_of_figure((mpd_rank_order)settings->order)->word);
    line_end(line);
}

static void print_text(FILE *stream, const top_settings *settings, const view *from) {
    line_printer line = row_printer_for(stream, &settings->table, &settings->view).line;
    print_ranking(stream, settings, from);
    if (!is_usage(from->figure))
        print_unattributed(&line, &from->unattributed, view_bytes(from), settings->table.limit);
}

static void json_rows(json_writer *json, const char *key, const view *from, mpd_grouping grouping) {
    const mpd_rank_row *row;
    json_open_array(json, key);
    for (size_t i = 0; (row = mpd_ranking_row(from->ranking, i)); i++) {
        json_open_object(json, NULL);
        json_row_class(json, from, row);
        json_row_figures(json, from, row);
        json_row_source(json, from, row, grouping);
        if (knows_histogram(from, row)) {
            json_open_array(json, "histogram");
            for (size_t granule = 0; granule < row->histogram_size; granule++)
                json_number(json, NULL, row->histogram[granule]);
            json_close_array(json);
        }
        json_close_object(json);
    }
    json_close_array(json);
}

static void print_json(FILE *stream, const top_settings *settings, const view *from) {
    json_writer json = {.stream = stream};
    mpd_grouping grouping = (mpd_grouping)settings->table.grouping;
    json_open_object(&json, NULL);
    json_text(&json, "group", grouping_key(grouping));
    json_text(&json, "by", names_of_figure((mpd_rank_order)settings->order)->word);
    json_bool(&json, "cumulative", settings->cumulative);
    json_number(&json, "profile_bytes", from->summary.fields[MPD_SUMMARY_TOTAL_BYTES]);
    json_certainty(&json, from->profile);
    json_open_object(&json, "total");
    json_row_figures(&json, from, mpd_ranking_total(from->ranking));
    json_close_object(&json);
    json_number(&json, "row_count", mpd_ranking_row_count(from->ranking));
    json_rows(&json, "rows", from, grouping);
    json_unattributed(&json, &from->unattributed, settings->table.limit);
    json_close_object(&json);
    fputc('\n', stream);
}

static int rank(view *from, const top_settings *settings) {
    mpd_rank_options options = view_rank_options(from, &settings->view);
    options.limit = settings->table.limit;
    options.grouping = (mpd_grouping)settings->table.grouping;
    options.order = (mpd_rank_order)settings->order;
    options.ascending = settings->reverse;
    options.cumulative = settings->cumulative;
    options.join_instances = joins_instances(&settings->table, &settings->view);
    int status = view_choose_figure(from, options.order);
    return status == EXIT_OK ? view_rank(from, &options) : status;
}

int print_largest_contexts(FILE *stream, json_writer *json, const mpd_profile *profile,
                           const threshold_settings *thresholds, uint32_t limit) {
    top_settings settings = {.table.limit = limit, .view.thresholds = *thresholds};
    glossary names;
    view from = {0};
    int status = glossary_start(&names, &settings.view.frames);
    if (status == EXIT_OK)
        status = view_attach(&from, profile, &settings.view, &names);
    if (status == EXIT_OK)
        status = rank(&from, &settings);
    if (status == EXIT_OK && json)
        json_rows(json, "top", &from, MPD_GROUP_CONTEXTS);
    else if (status == EXIT_OK)
        print_text(stream, &settings, &from);
    if (status == EXIT_OK && names.out_of_memory)
        status = fail_out_of_memory();
    view_free(&from);
    glossary_free(&names);
    return status;
}

static void explain_unknown_types(const view *from) {
    const mpd_rank_row *first = mpd_ranking_row(from->ranking, 0);
    if (first && !first->leaf.type && first->bytes >= mpd_ranking_total(from->ranking)->bytes / 2)
        note("only C++ allocations have a type, if the program was built with -g and optimization; "
             "GCC records none for 'new T', and LLVM's indexed format and YAML keep none");
}

static int report(const top_settings *settings, const view *from) {
    mpd_output *output;
    int status = open_output(&output, settings->table.output, false);
    if (status != EXIT_OK)
        return status;
    if (settings->table.format == TABLE_JSON)
        print_json(mpd_output_stream(output), settings, from);
    else
        print_text(mpd_output_stream(output), settings, from);
    status = close_view_output(output, from->glossary, EXIT_OK);
    if (status == EXIT_OK) {
        explain_empty_view(from, &settings->view);
        explain_missing_names(from->glossary);
        status = suggest_wrappers(from, &settings->view);
        if (settings->table.grouping == MPD_GROUP_TYPES)
            explain_unknown_types(from);
    }
    return status;
}

static int run_top(void *given, const text_list *operands) {
    top_settings *settings = given;
    if (operands->count > 1)
        return fail_usage("top takes one profile; combine several with 'mpdata merge'");
    int status = settle_grouping(&settings->table,
                                 settings->cumulative ? MPD_GROUP_FUNCTIONS : MPD_GROUP_CONTEXTS);
    if (status != EXIT_OK)
        return status;
    if (settings->cumulative && settings->table.grouping != MPD_GROUP_SITES &&
        settings->table.grouping != MPD_GROUP_FUNCTIONS)
        return fail_usage("--cumulative needs --group sites or --group functions");
    glossary names;
    view from = {0};
    status = glossary_start(&names, &settings->view.frames);
    if (status == EXIT_OK)
        status =
            view_open(&from, operands->count ? operands->items[0] : NULL, &settings->view, &names);
    if (status == EXIT_OK)
        status = rank(&from, settings);
    if (status == EXIT_OK)
        status = report(settings, &from);
    view_free(&from);
    glossary_free(&names);
    return status;
}

static const option order_option_list[] = {
    {"by", OPTION_CHOICE, offsetof(top_settings, order), ALL_FIGURE_WORDS,
     "the figure to sort by; bytes by default"},
    {"reverse", OPTION_FLAG, offsetof(top_settings, reverse), NULL, "list the lowest first"},
    {"cum|cumulative", OPTION_FLAG, offsetof(top_settings, cumulative), NULL,
     "also count an allocation under its callers; ranks functions unless --group sites is given"},
};

static const option_group order_options = {"Order", order_option_list, COUNT_OF(order_option_list)};

static const option_use uses[] = {
    {&order_options, 0},
    {&table_options, offsetof(top_settings, table)},
    VIEW_OPTION_USES(top_settings),
};

const command top_command = {
    .name = "top",
    .operands = "[FILE]",
    .summary = "list the largest allocations and the code that makes them",
    .details = "Each row is a context, which is a call stack that allocated. The row names the "
               "innermost function in your own code. The line below it gives the place in the "
               "source, the library function that is called there (+N means that N more frames lie "
               "beneath it), and the callers.\n"
               "The figures bytes and count cover everything that was ever allocated. Peak is the "
               "bytes in use when the heap was largest, live is the bytes in use at the end, and "
               "held is the bytes in use on average. 'mpdata record' measures these three. "
               "Lifetime and density (accesses per byte per second) are averages over the "
               "allocations.",
    .examples = "mpdata top app.mpd --by peak\n"
                "mpdata top app.mpd --by live --group sites\n"
                "mpdata top app.mpd --cold -n 3\n"
                "mpdata top app.mpd --group sites --short-lived --by count\n"
                "mpdata top app.mpd --group sites --type std::string\n"
                "mpdata top app.mpd --cumulative --focus parser.cpp:120",
    .uses = uses,
    .use_count = COUNT_OF(uses),
    .settings_size = sizeof defaults,
    .defaults = &defaults,
    .run = run_top,
};
