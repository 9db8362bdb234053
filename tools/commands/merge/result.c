#include "tools/commands/merge/result.h"

#include "base/arithmetic.h"
#include "tools/cli/reading.h"
#include "tools/cli/thresholds.h"
#include "tools/text/units.h"

#include <inttypes.h>
#include <string.h>

typedef struct phrase {
    char text[240];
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
    phrase out;
    snprintf(out.text, sizeof out.text, "%s context%s, %s cold (%s of %s)%s",
             human_count(fields[MPD_SUMMARY_CONTEXTS]).text, plural(fields[MPD_SUMMARY_CONTEXTS]),
             human_count(fields[MPD_SUMMARY_COLD_CONTEXTS]).text,
             human_bytes(fields[MPD_SUMMARY_COLD_BYTES]).text,
             human_bytes(fields[MPD_SUMMARY_TOTAL_BYTES]).text, more);
    return out;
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
