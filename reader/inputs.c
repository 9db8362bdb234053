#include "reader/inputs.h"

#include "base/error.h"
#include "base/sized_options.h"

#include <string.h>

mpd_status mpd_check_inputs(const mpd_input *inputs, size_t count, mpd_failure_mode mode,
                            mpd_error *err) {
    if (mode > MPD_FAIL_NEVER)
        return mpd_fail(err, MPD_E_MISUSE, "the failure mode is unknown");
    size_t from_stdin = 0;
    for (size_t i = 0; i < count; i++) {
        if (inputs[i].weight == 0 || (!inputs[i].path && !inputs[i].data))
            return mpd_fail(err, MPD_E_MISUSE,
                            "input %zu needs a path or data, and a weight from 1", i + 1);
        from_stdin += !inputs[i].data && strcmp(inputs[i].path, "-") == 0;
    }
    return from_stdin > 1 ? mpd_fail(err, MPD_E_MISUSE, "standard input can be read only once")
                          : MPD_OK;
}

mpd_status mpd_judge_failures(mpd_error *const *failures, size_t count, bool is_any_used,
                              mpd_failure_mode mode, const mpd_diagnostics *diagnostics,
                              mpd_error *err) {
    bool fails = mode == MPD_FAIL_IF_ANY || (mode == MPD_FAIL_IF_ALL && !is_any_used);
    size_t bad = 0;
    mpd_status first_cause = MPD_OK;
    for (size_t i = 0; i < count; i++) {
        if (!failures[i])
            continue;
        if (fails && count == 1)
            return mpd_error_forward(err, failures[i]);
        if (bad++ == 0)
            first_cause = failures[i]->status;
        mpd_report(diagnostics, fails ? MPD_ERROR : MPD_WARNING, "%s%s", fails ? "" : "skipped ",
                   failures[i]->message);
    }
    if (!fails || !bad)
        return MPD_OK;
    return mpd_fail(err, first_cause, "%zu of %zu inputs %s bad, so nothing was merged%s", bad,
                    count, bad == 1 ? "is" : "are",
                    is_any_used ? "; bad inputs can be skipped" : "");
}

mpd_status mpd_take_read_options(mpd_read_options *options, const mpd_read_options *given,
                                 const mpd_input *inputs, size_t count, mpd_error *err) {
    *options = (mpd_read_options)MPD_READ_OPTIONS_INIT;
    MPD_TRY(mpd_take_options(options, given, err));
    if (options->pgo_options >= 2 * MPD_PGO_TRACE_LIMITS)
        return mpd_fail(err, MPD_E_UNSUPPORTED, "a PGO option is unknown to this release");
    if (!(options->pgo_options & MPD_PGO_TRACE_LIMITS) &&
        (options->pgo_max_traces || options->pgo_max_trace_length))
        return mpd_fail(err, MPD_E_MISUSE, "limits for traces need MPD_PGO_TRACE_LIMITS");
    if (options->pgo_options & MPD_PGO_AS_LISTED && (count != 1 || inputs->weight != 1))
        return mpd_fail(err, MPD_E_MISUSE, "only one input, without a weight, can stay as listed");
    if (options->pgo_options & MPD_PGO_AS_LISTED ? options->pgo_rename != NULL
                                                 : options->pgo_options & MPD_PGO_UNRANKED_VALUES)
        return mpd_fail(err, MPD_E_MISUSE,
                        "counters that stay as listed cannot be renamed, and only they can have "
                        "unranked values");
    return mpd_check_inputs(inputs, count, options->failure_mode, err);
}
