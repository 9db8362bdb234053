/* mpdata export: a profile for other viewers, or as a web page. */
#include "tools/cli/output.h"
#include "tools/commands/commands.h"
#include "tools/page/page.h"
#include "tools/view/comparison.h"

#include <string.h>

enum {
    FORMAT_UNSET = -1,
    FORMAT_HTML,
    FORMAT_PPROF,
    FORMAT_FOLDED
};

enum {
    VALUE_UNSET = -1
};

typedef struct export_settings {
    const char *output, *base;
    int format;
    int value; /* an mpd_export_value, or VALUE_UNSET */
    bool has_value;
    uint32_t max_contexts;
    view_settings view;
} export_settings;

static const export_settings defaults = {
    .format = FORMAT_UNSET, .value = VALUE_UNSET, .view = VIEW_DEFAULTS};

static int format_for(const char *path) {
    static const struct {
        const char *ending;
        int format;
    } endings[] = {{".html", FORMAT_HTML},
                   {".htm", FORMAT_HTML},
                   {".pb.gz", FORMAT_PPROF},
                   {".pprof", FORMAT_PPROF},
                   {".folded", FORMAT_FOLDED}};
    for (size_t i = 0; path && i < COUNT_OF(endings); i++) {
        size_t size = strlen(path), ending_size = strlen(endings[i].ending);
        if (size >= ending_size && strcmp(path + size - ending_size, endings[i].ending) == 0)
            return endings[i].format;
    }
    return FORMAT_UNSET;
}

/* Fails if the profile lacks the figure, and says if it is an estimate. */
static int check_value(view *from, mpd_export_value value) {
    static const mpd_rank_order usage[] = {MPD_BY_PEAK, MPD_BY_LIVE, MPD_BY_HELD};
    if (value == MPD_VALUE_COLD_BYTES)
        return require_access_counts(from->profile, from->name, "--value cold-bytes");
    if (value < MPD_VALUE_PEAK_BYTES)
        return EXIT_OK;
    int status = view_choose_figure(from, usage[value - MPD_VALUE_PEAK_BYTES]);
    if (is_estimate(from->profile, from->figure))
        note("the %s of this profile are an estimate%s", names_of_figure(from->figure)->noun,
             from->unattributed.bytes ? ", which leaves out unattributed code" : "");
    return status;
}

static int write_stacks(FILE *stream, const export_settings *settings, const view *from) {
    mpd_export_options options = MPD_EXPORT_OPTIONS_INIT;
    options.format = settings->format == FORMAT_PPROF ? MPD_EXPORT_PPROF : MPD_EXPORT_FOLDED;
    options.value = (mpd_export_value)settings->value;
    options.unattributed = from->unattributed.rows.items;
    options.unattributed_count = from->unattributed.rows.count;
    options.ignore_limit = true;
    options.name = glossary_name_function;
    options.user = from->glossary;
    mpd_error err;
    if (mpd_ranking_export(from->ranking, stream, &options, &err) != MPD_OK)
        return fail_to_write(settings->output, &err);
    return EXIT_OK;
}

/* Only the file's name: pages get passed around, and a path can say more than was meant. */
static const char *title_for(const char *path) {
    if (!path || strcmp(path, "-") == 0)
        return "standard input";
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static int rank_both(view *from, view *base, const view_settings *settings, uint32_t *classes) {
    if (!mpd_thresholds_equal(&from->thresholds, &base->thresholds))
        warn("the two were merged with different thresholds; the page judges both by the new "
             "profile's");
    base->thresholds = from->thresholds;
    int status = rank_for_comparison(base, settings, MPD_GROUP_CONTEXTS, 1, classes);
    return status == EXIT_OK ? rank_for_comparison(from, settings, MPD_GROUP_CONTEXTS, 1, classes)
                             : status;
}

/* `base` is NULL without a comparison. */
static int export_view(FILE *stream, const export_settings *settings, view *from, view *base,
                       const char *path) {
    page_options page = {.title = title_for(path),
                         .max_contexts = settings->max_contexts ? settings->max_contexts : SIZE_MAX,
                         .is_filtered = view_is_filtered(&settings->view),
                         .has_chosen_figure = settings->has_value,
                         .base = base,
                         .base_title = title_for(settings->base)};
    mpd_rank_options options = view_rank_options(from, &settings->view);
    options.limit = 1; /* every format reads the contexts again, one at a time */
    int status =
        base ? rank_both(from, base, &settings->view, &page.classes) : view_rank(from, &options);
    if (status != EXIT_OK)
        return status;
    if (!base)
        explain_empty_view(from, &settings->view);
    explain_missing_names(from->glossary);
    return settings->format == FORMAT_HTML ? write_page(stream, from, &page)
                                           : write_stacks(stream, settings, from);
}

static int run_export(void *given, const text_list *operands) {
    export_settings *settings = given;
    if (operands->count > 1)
        return fail_usage("export takes one profile; combine several with 'mpdata merge'");
    if (settings->format == FORMAT_UNSET)
        settings->format = format_for(settings->output);
    if (settings->format == FORMAT_UNSET)
        return fail_usage("give --format html, pprof or folded, or an output whose name ends in "
                          ".html, .pb.gz or .folded");
    if (settings->format == FORMAT_HTML &&
        (settings->value == MPD_VALUE_ALLOCATIONS || settings->value == MPD_VALUE_COLD_BYTES))
        return fail_usage("the page can open only on bytes, peak, live or held");
    if (settings->format != FORMAT_HTML && settings->max_contexts)
        return fail_usage("--max-contexts is only for --format html");
    if (settings->format != FORMAT_HTML && settings->base)
        return fail_usage("--base is only for --format html; pprof compares two exports with "
                          "-diff_base");

    settings->has_value = settings->value != VALUE_UNSET;
    if (!settings->has_value)
        settings->value = MPD_VALUE_BYTES;
    const char *path = operands->count ? operands->items[0] : NULL;
    if (settings->base && check_compared_paths(settings->base, path) != EXIT_OK)
        return EXIT_USAGE;
    glossary names;
    view from = {0}, base = {0};
    mpd_output *output = NULL;
    int status = glossary_start(&names, &settings->view.frames);
    if (status == EXIT_OK && settings->base)
        status = view_open(&base, settings->base, &settings->view, &names);
    if (status == EXIT_OK)
        status = view_open(&from, path, &settings->view, &names);
    if (status == EXIT_OK)
        status = check_value(&from, (mpd_export_value)settings->value);
    if (status == EXIT_OK && settings->base)
        status = check_value(&base, (mpd_export_value)settings->value);
    if (status == EXIT_OK)
        status = open_output(&output, settings->output, settings->format != FORMAT_FOLDED);
    if (status == EXIT_OK) {
        status = export_view(mpd_output_stream(output), settings, &from,
                             settings->base ? &base : NULL, path);
        status = close_view_output(output, &names, status);
    }
    view_free(&from);
    view_free(&base);
    glossary_free(&names);
    return status;
}

#define FIELD(name) offsetof(export_settings, name)

static const option output_option_list[] = {
    {"o|output", OPTION_TEXT, FIELD(output), "FILE", "write here, not to standard output"},
    {"format", OPTION_CHOICE, FIELD(format), "html|pprof|folded",
     "the format to write; by default, the output's name decides: *.html, *.pb.gz or *.folded"},
    {"value|by", OPTION_CHOICE, FIELD(value), "bytes|count|cold-bytes|peak|live|held",
     "the figure that folded lines count, and that pprof and the page show first"},
    {"base", OPTION_TEXT, FIELD(base), "FILE",
     "make the page a comparison with this older profile"},
    {"max-contexts", OPTION_NUMBER, FIELD(max_contexts), "N",
     "give the page the stacks of at most N contexts; by default, all that fit in 5 MB"},
};

static const option_group output_options = {"Output", output_option_list,
                                            COUNT_OF(output_option_list)};

static const option_use uses[] = {
    {&output_options, 0},
    VIEW_OPTION_USES(export_settings),
};

const command export_command = {
    .name = "export",
    .operands = "[FILE] -o OUT",
    .summary = "write a web page, a pprof profile or folded stacks",
    .details =
        "The format html is one web page that needs no network. It has a flame graph, a plot "
        "for trying out thresholds, and a table by line, function, type or context. With "
        "--base, it shows what changed since an older profile.\n"
        "The format pprof is for 'go tool pprof'. It has the sample types alloc_objects and "
        "alloc_space, and those of cold_space, peak_space, inuse_space (live bytes) and "
        "held_space that the profile knows.\n"
        "The format folded has a line for each stack, which flame graph tools read.",
    .examples = "mpdata export app.mpd -o app.html\n"
                "mpdata export new.mpd --base old.mpd -o change.html\n"
                "mpdata export app.mpd -o app.pb.gz\n"
                "mpdata export app.mpd --format folded --by peak",
    .uses = uses,
    .use_count = COUNT_OF(uses),
    .settings_size = sizeof defaults,
    .defaults = &defaults,
    .run = run_export,
};
