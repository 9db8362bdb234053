#include "tools/commands/record/result.h"

#include "tools/cli/output.h"
#include "tools/text/units.h"

#include <errno.h>
#include <string.h>

/* A program's code, stacks and allocator explain this much resident memory beside its blocks. */
enum {
    USUAL_OVERHEAD_FACTOR = 4,
    USUAL_OVERHEAD = 48 << 20
};

/* The first dump with any of the flags, or NULL. */
static const mpd_session_dump *find_flagged(const mpd_session_dumps *dumps, uint32_t flags) {
    for (size_t i = 0; i < dumps->count; i++) {
        if (dumps->items[i].flags & flags)
            return &dumps->items[i];
    }
    return NULL;
}

/* One process without access counts, such as a script that starts the program, would leave the
 * whole profile without classes. */
static bool is_wanted(const mpd_session_dump *dump, bool has_accesses) {
    return !has_accesses || dump->flags & MPD_REC_ACCESSES;
}

static int check_dumps(const mpd_session_dumps *dumps, const run_facts *facts) {
    const mpd_session_dump *own_malloc = find_flagged(dumps, MPD_REC_OWN_MALLOC);
    const mpd_session_dump *full = find_flagged(dumps, MPD_REC_OUT_OF_ROOM);
    bool has_rows = false;
    for (size_t i = 0; i < dumps->count; i++)
        has_rows |= dumps->items[i].has_rows;
    if (own_malloc)
        warn("%s defines malloc itself, as a static jemalloc or a sanitizer does, so its blocks "
             "are missing; link its allocator as a shared library",
             own_malloc->program);
    if (full)
        warn("the recorder ran out of room in %s, so its figures are incomplete; give --dump-dir "
             "a directory with more space, and check ulimit -f and ulimit -v",
             full->program);
    if (!dumps->count && !facts->has_obstacles)
        return fail("nothing was recorded: %s did not load libmpdata-record", facts->program);
    if (!has_rows && (own_malloc || full || facts->has_obstacles))
        return fail("nothing was recorded");
    if (!has_rows)
        warn("%s has allocated nothing with malloc or new", facts->program);
    return EXIT_OK;
}

static int merge_dumps(const record_settings *settings, const mpd_session_dumps *dumps,
                       mpd_profile **profile, size_t *count) {
    mpd_input *inputs = mpd_new_array(mpd_input, dumps->count);
    if (!inputs)
        return fail_out_of_memory();
    const bool has_accesses = find_flagged(dumps, MPD_REC_ACCESSES);
    const char *left_out = NULL;
    for (const mpd_session_dump *dump = dumps->items; dump < dumps->items + dumps->count; dump++) {
        if (is_wanted(dump, has_accesses))
            inputs[(*count)++] = (mpd_input){dump->path, dump->copy.items, dump->copy.count, 1};
        else if (dump->has_rows)
            left_out = dump->program;
    }
    if (left_out)
        warn("the profile holds only the instrumented processes, and leaves out others such as %s",
             left_out);
    mpd_read_options options = read_options_from(&settings->input);
    options.borrow_inputs = 1; /* which keeps the contexts of a large result packed */
    mpd_error err;
    const mpd_status status = mpd_merge(profile, inputs, *count, &options, &err);
    free(inputs);
    return status == MPD_OK ? EXIT_OK : fail_with(&err);
}

static int save(const record_settings *settings, const mpd_profile *profile, const char *path,
                const mpd_thresholds *thresholds, mpd_summary *summary) {
    mpd_write_options writing = MPD_WRITE_OPTIONS_INIT;
    writing.threads = settings->input.threads;
    writing.thresholds = thresholds;
    writing.summary_out = summary;
    writing.diagnostics = console_diagnostics();
    mpd_output *output;
    mpd_error err;
    int status = open_output(&output, path, true);
    if (status == EXIT_OK &&
        mpd_profile_write(profile, mpd_output_stream(output), &writing, NULL, &err) != MPD_OK)
        status = fail_to_write(path, &err);
    return close_output(output, status);
}

static void tell_figures(const mpd_profile *profile, const mpd_summary *summary,
                         const run_facts *facts, const char *path, size_t processes) {
    mpd_figures figures;
    if (mpd_profile_figures(profile, NULL, &figures, NULL) != MPD_OK)
        return;
    const uint64_t *fields = summary->fields;
    const bool has_classes = mpd_profile_certainty(profile, MPD_TOTAL_ACCESS_COUNT) == MPD_MEASURED;
    char cold[80] = "";
    if (has_classes && fields[MPD_SUMMARY_CONTEXTS] && !facts->is_snapshot) {
        explain_nothing_cold(summary);
        snprintf(cold, sizeof cold, ", %s cold", human_bytes(fields[MPD_SUMMARY_COLD_BYTES]).text);
    }
    tell("recorded %s process%s into %s: %s %s, %s live%s, %s allocated in %s block%s%s",
         human_count(processes).text, processes == 1 ? "" : "es", path,
         human_bytes(figures.peak_bytes).text,
         processes == 1 ? "at the peak" : "as the sum of their peaks",
         human_bytes(figures.live_bytes).text, facts->is_snapshot ? "" : " at the end",
         human_bytes(fields[MPD_SUMMARY_TOTAL_BYTES]).text,
         human_count(fields[MPD_SUMMARY_ALLOCATIONS]).text, plural(fields[MPD_SUMMARY_ALLOCATIONS]),
         cold);
    if (facts->resident_bytes > USUAL_OVERHEAD_FACTOR * figures.peak_bytes + USUAL_OVERHEAD)
        note("the program had %s resident; the profile lacks memory that does not come from "
             "malloc or new, such as that of mmap or of a garbage collector",
             human_bytes(facts->resident_bytes).text);
}

int write_recording(const record_settings *settings, const mpd_session *session,
                    const run_facts *facts, const char *path, bool *keep_dumps) {
    mpd_session_dumps dumps = {0};
    mpd_profile *profile = NULL;
    mpd_thresholds thresholds = MPD_THRESHOLDS_INIT;
    mpd_summary summary = {0};
    size_t processes = 0;
    const bool is_listed = mpd_session_collect(session, &dumps);
    int status = is_listed
                     ? check_dumps(&dumps, facts)
                     : fail("%s: cannot read the dumps: %s", session->directory, strerror(errno));
    *keep_dumps = !is_listed || status == EXIT_OK;
    if (status == EXIT_OK)
        status = merge_dumps(settings, &dumps, &profile, &processes);
    /* Thresholds that do not fit the run must not cost its profile. */
    const bool lacks_thresholds =
        status == EXIT_OK && settle_thresholds(profile, &settings->thresholds, THRESHOLDS_DEFAULT,
                                               &thresholds) != EXIT_OK;
    if (lacks_thresholds)
        thresholds = (mpd_thresholds)MPD_THRESHOLDS_INIT;
    if (status == EXIT_OK)
        status = save(settings, profile, path, &thresholds, &summary);
    if (status == EXIT_OK) {
        *keep_dumps = false;
        tell_figures(profile, &summary, facts, path, processes);
    }
    mpd_profile_free(profile);
    mpd_session_dumps_free(&dumps);
    return lacks_thresholds ? EXIT_FAILED : status;
}
