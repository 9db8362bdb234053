#include "tools/commands/merge/result.h"

#include "base/arithmetic.h"
#include "tools/cli/reading.h"
#include "tools/cli/thresholds.h"
#include "tools/text/units.h"
#include "tools/view/certainty.h"

#include <inttypes.h>
#include <string.h>

typedef struct phrase {
    char text[256];
} phrase;

static phrase describe_heap(mpd_format format, const mpd_profile *profile, const uint64_t *fields) {
    const mpd_unattributed *rows = NULL;
    size_t count = 0;
    uint64_t unattributed = 0;
    mpd_profile_unattributed(profile, &rows, &count, NULL); /* writing has loaded them */
    for (size_t i = 0; i < count; i++)
        unattributed = mpd_add_saturating(unattributed, rows[i].bytes);
    char more[80] = "";
    if (unattributed)
        snprintf(more, sizeof more, "; %s unattributed%s", human_bytes(unattributed).text,
                 format == MPD_FORMAT_MPD ? "" : " and left out");
    char amounts[128];
    if (knows_classes(profile))
        snprintf(amounts, sizeof amounts, "%s cold (%s of %s)",
                 human_count(fields[MPD_SUMMARY_COLD_CONTEXTS]).text,
                 human_bytes(fields[MPD_SUMMARY_COLD_BYTES]).text,
                 human_bytes(fields[MPD_SUMMARY_TOTAL_BYTES]).text);
    else
        snprintf(amounts, sizeof amounts, "%s allocated",
                 human_bytes(fields[MPD_SUMMARY_TOTAL_BYTES]).text);
    phrase out;
    snprintf(out.text, sizeof out.text, "%s context%s, %s%s",
             human_count(fields[MPD_SUMMARY_CONTEXTS]).text, plural(fields[MPD_SUMMARY_CONTEXTS]),
             amounts, more);
    return out;
}

static void tell_what_is_missing(mpd_format format, const mpd_profile *profile) {
    if (mpd_profile_origin(profile)->format == MPD_FORMAT_RAW)
        note("LLVM's runtime measures neither peak nor live bytes, and misses most blocks of 128 "
             "KiB or more that are never freed; `mpdata record` has neither limit");
    if (format != MPD_FORMAT_MPD)
        return;
    if (mpd_profile_certainty(profile, MPD_PEAK_BYTES) == MPD_PARTIAL)
        warn("only a part of the input has peak and live bytes, so the result does not show them; "
             "merge whole recordings by themselves to keep them");
    if (mpd_profile_certainty(profile, MPD_TOTAL_ACCESS_COUNT) == MPD_PARTIAL)
        warn(
            "only a part of the input has access counts, so the result does not show what is cold");
}

void tell_result(const char *path, mpd_format format, const mpd_profile *profile,
                 const mpd_summary *summary, uint64_t size) {
    const mpd_origin *origin = mpd_profile_origin(profile);
    const mpd_pgo *pgo = mpd_profile_pgo(profile);
    phrase skipped = {""}, heap = {""}, counters = {""};
    if (origin->inputs_skipped)
        snprintf(skipped.text, sizeof skipped.text, " (%" PRIu64 " skipped)",
                 origin->inputs_skipped);
    if (format != MPD_FORMAT_PGO_TEXT && !has_only_counters(profile)) {
        tell_what_is_missing(format, profile);
        explain_nothing_cold(summary);
        heap = describe_heap(format, profile, summary->fields);
    }
    if (pgo && (format == MPD_FORMAT_LLVM || format == MPD_FORMAT_PGO_TEXT))
        snprintf(counters.text, sizeof counters.text, "%scounters of %s function%s",
                 *heap.text ? "; " : "", human_count(pgo->record_count).text,
                 plural(pgo->record_count));
    tell("merged %" PRIu64 " input%s%s into %s (%s, %s): %s%s", origin->inputs_used,
         plural(origin->inputs_used), skipped.text, strcmp(path, "-") == 0 ? "<stdout>" : path,
         mpd_format_name(format), human_bytes(size).text, heap.text, counters.text);
}
