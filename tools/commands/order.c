/* mpdata order: a linker's order file, from temporal traces. */
#include "tools/cli/output.h"
#include "tools/cli/reading.h"
#include "tools/cli/terminal.h"
#include "tools/commands/commands.h"
#include "tools/text/units.h"

#include <inttypes.h>
#include <string.h>

typedef struct order_settings {
    input_settings input;
    const char *output;
    uint32_t test_traces;
} order_settings;

static const option options[] = {
    {"o|output", OPTION_TEXT, offsetof(order_settings, output), "FILE",
     "write the order to FILE instead of standard output"},
    {"num-test-traces", OPTION_NUMBER, offsetof(order_settings, test_traces), "N",
     "do not use the last N traces for ordering, and print how well the order suits them"},
};

/* NULL if the function has no name that a line can hold. */
static const char *name_of(const mpd_pgo *pgo, uint64_t guid) {
    const char *name = mpd_pgo_name(pgo, guid);
    return name && *name && !strpbrk(name, "\r\n") ? name : NULL;
}

/* A local function's record is named FILE;SYMBOL. The linker needs the symbol byte for byte. */
static void print_function(FILE *out, const char *name) {
    size_t file_size = strcspn(name, ";");
    bool is_local = name[file_size] && name[file_size + 1];
    if (is_local && file_size)
        fprintf(out, "# %.*s\n", (int)file_size, name);
    fprintf(out, "%s\n", is_local ? name + file_size + 1 : name);
}

static void print_order(FILE *out, const mpd_pgo *pgo, const mpd_pgo_order *order,
                        const uint64_t *area) {
    size_t named = 0;
    for (size_t i = 0; i < order->function_count; i++)
        named += name_of(pgo, order->functions[i]) != NULL;
    size_t unnamed = order->function_count - named;
    if (unnamed)
        warn(
            "leaving out %zu traced function%s whose name the profile lacks, or a line cannot hold",
            unnamed, plural(unnamed));
    fprintf(out, "# Ordered %zu functions\n", named);
    if (area)
        fprintf(out, "# Total area under the page fault curve: %e\n", (double)*area);
    fputs("# For a Mach-O linker, most of these names need a '_' in front.\n", out);
    for (size_t i = 0; i < order->function_count; i++) {
        const char *name = name_of(pgo, order->functions[i]);
        if (name)
            print_function(out, name);
    }
}

static int order_traces(FILE *out, const mpd_pgo *pgo, size_t test_count) {
    if (test_count && test_count >= pgo->trace_count)
        return fail("--num-test-traces must leave a trace to order by; the profile has %zu",
                    pgo->trace_count);
    if (!pgo->trace_count)
        warn("the profile has no temporal traces; build with -fprofile-generate -mllvm "
             "-pgo-temporal-instrumentation");
    const size_t used = pgo->trace_count - test_count;
    mpd_pgo_order *order = NULL;
    uint64_t area = 0;
    mpd_error err;
    mpd_status status = mpd_pgo_order_make(&order, pgo->traces, used, &err);
    if (status == MPD_OK && test_count)
        status = mpd_pgo_order_cost(order, pgo->traces + used, test_count, &area, &err);
    if (status == MPD_OK)
        print_order(out, pgo, order, test_count ? &area : NULL);
    mpd_pgo_order_free(order);
    return status == MPD_OK ? EXIT_OK : fail_with(&err);
}

static int run(void *user, const text_list *operands) {
    const order_settings *settings = user;
    if (operands->count > 1)
        return fail_usage("order takes one profile; merge several first");
    mpd_read_options reading = read_options_from(&settings->input);
    reading.keep_pgo_counters = true;
    reading.pgo_options = MPD_PGO_AS_LISTED;
    mpd_profile *profile = NULL;
    mpd_output *output = NULL;
    int status = open_profile(&profile, operands->count ? operands->items[0] : NULL, &reading);
    if (status == EXIT_OK)
        status = open_output(&output, settings->output, false);
    terminal_guard guard = {0};
    if (status == EXIT_OK)
        status = guard_terminal(&guard, mpd_output_stream(output));
    if (status == EXIT_OK)
        status = order_traces(guard.stream, counters_or_none(profile), settings->test_traces);
    status = release_terminal(&guard, status);
    mpd_profile_free(profile);
    return close_output(output, status);
}

static const option_group own_group = {"Options", options, COUNT_OF(options)};
static const option_use uses[] = {{&own_group, 0},
                                  {&input_options, offsetof(order_settings, input)}};

const command order_command = {
    .name = "order",
    .operands = "[FILE]",
    .summary = "order functions so that a program starts with few page faults",
    .details = "order reads a PGO profile that has temporal traces. Each trace lists the functions "
               "of one run in the order of their first calls. order prints the functions so that "
               "those which are first called at about the same time lie next to each other.\n"
               "Give the result to lld with --symbol-ordering-file. The code must have been "
               "compiled with -ffunction-sections.",
    .examples = "mpdata order app.profdata -o app.order",
    .uses = uses,
    .use_count = COUNT_OF(uses),
    .settings_size = sizeof(order_settings),
    .run = run,
};
