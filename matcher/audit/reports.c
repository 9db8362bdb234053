#include "matcher/audit/reports.h"

#include "matcher/audit/log_file.h"
#include "matcher/audit/words.h"

#include <string.h>

#define MARKER "MemProf hinting: "

enum {
    SHORTEST_SOUGHT_ID = 14, /* digits; one id in two million has fewer */
    LONGEST_ID = 20
};

typedef struct report {
    uint64_t id, bytes;
    unsigned said;
    bool is_from_link;
} report;

bool mpd_reports_expect(mpd_reports *reports, uint64_t id, uint64_t bytes, bool is_cold) {
    uint32_t *index = mpd_map_at(&reports->by_id, id);
    if (!index || *index != MPD_NONE)
        return index != NULL;
    *index = (uint32_t)reports->contexts.count;
    return mpd_vec_push(&reports->contexts, (mpd_reported){bytes, is_cold, 0});
}

void mpd_reports_free(mpd_reports *reports) {
    mpd_map_free(&reports->by_id);
    free(reports->contexts.items);
    mpd_plugin_reports_free(&reports->plugin);
}

static mpd_reported *find(const mpd_reports *reports, uint64_t id) {
    uint32_t index = mpd_map_get(&reports->by_id, id);
    return index == MPD_NONE ? NULL : &reports->contexts.items[index];
}

/* One line */

static bool parse_compile_report(const char *text, report *out) {
    if (mpd_take_words(&text, "pruned") || mpd_take_words(&text, "discarded") ||
        mpd_take_words(&text, "ignored")) {
        out->said = MPD_SAID_NOT_COLD;
        return mpd_take_words(&text, " non-cold full allocation context hash ") &&
               mpd_take_number(&text, &out->id) && mpd_take_words(&text, ": ") &&
               mpd_take_number(&text, &out->bytes);
    }
    if (!mpd_take_words(&text, "full allocation context hash ") ||
        !mpd_take_number(&text, &out->id))
        return false;
    bool is_shadowed = mpd_take_words(&text, " and indistinguishable");
    if (!is_shadowed && !mpd_take_words(&text, " and single") &&
        !mpd_take_words(&text, " and dominant"))
        return false;
    if (mpd_take_words(&text, " alloc type cold: "))
        out->said = MPD_SAID_COLD_AT_ONCE;
    else if (mpd_take_words(&text, " alloc type notcold: ") ||
             mpd_take_words(&text, " alloc type hot: "))
        out->said = is_shadowed ? MPD_SAID_SHADOWED : MPD_SAID_NOT_COLD;
    return out->said && mpd_take_number(&text, &out->bytes);
}

static bool parse_link_report(const char *text, report *out) {
    out->is_from_link = true;
    if (mpd_take_words(&text, "NotCold") || mpd_take_words(&text, "Hot"))
        out->said = MPD_SAID_NOT_COLD;
    else if (!mpd_take_words(&text, "Cold"))
        return false;
    if (!mpd_take_words(&text, " full allocation context ") || !mpd_take_number(&text, &out->id) ||
        !mpd_take_words(&text, " with total size ") || !mpd_take_number(&text, &out->bytes) ||
        !mpd_take_words(&text, " is ") || !strstr(text, " after cloning"))
        return false;
    bool is_cold = mpd_take_words(&text, "Cold after") || strstr(text, " marked Cold ");
    out->said |= is_cold ? MPD_SAID_COLD_CLONE : MPD_SAID_NOT_CLONED;
    return true;
}

static bool parse_report(const char *text, report *out) {
    return !strstr(text, MARKER) &&
           (mpd_take_words(&text, "Total size for ") ? parse_compile_report(text, out)
                                                     : parse_link_report(text, out));
}

static void add_report(mpd_reports *reports, const report *line) {
    ++*(line->is_from_link ? &reports->totals->link_reports : &reports->totals->compile_reports);
    mpd_reported *context = find(reports, line->id);
    reports->totals->foreign_reports += !context || context->bytes != line->bytes;
    if (!context)
        return;
    context->said |= (uint8_t)line->said;
    reports->has_other_class |= context->is_cold && (line->said & MPD_SAID_NOT_COLD);
}

/* Compilers write a report in pieces, so under a parallel make the pieces of several interleave.
 * Each piece stays whole, but numbers may touch. */
static void add_pieces(mpd_reports *reports, const char *text) {
    static const char *const failures[] = {"indistinguishable", " after cloning"};
    for (size_t i = 0; i < MPD_COUNT_OF(failures); i++)
        reports->has_garbled_failure |= strstr(text, failures[i]) != NULL;
    for (const char *at = text; (at = strstr(at, MARKER)); at++)
        reports->totals->garbled_reports++;
    for (; *text; text++) {
        uint64_t id = 0;
        for (const char *end = text; end - text < LONGEST_ID && mpd_take_digit(&end, &id);) {
            mpd_reported *context = end - text >= SHORTEST_SOUGHT_ID ? find(reports, id) : NULL;
            if (context)
                context->said |= MPD_SAID_GARBLED;
        }
    }
}

static bool add_line(void *user, char *line) {
    mpd_reports *reports = user;
    if (!mpd_plugin_reports_take(&reports->plugin, line))
        return false;
    char *marker = strstr(line, MARKER);
    report parsed = {0};
    if (marker && parse_report(marker + strlen(MARKER), &parsed)) {
        add_report(reports, &parsed);
        *marker = '\0';
    }
    add_pieces(reports, line);
    return true;
}

mpd_status mpd_reports_read(mpd_reports *reports, const mpd_input *log, mpd_error *err) {
    return mpd_log_each_line(log, add_line, reports, err);
}

/* A report on a cold context that is neither from the link nor a failure is a hint at once. */
unsigned mpd_reports_on(const mpd_reports *reports, uint64_t id) {
    const mpd_reported *context = find(reports, id);
    bool is_hint = context->is_cold && (context->said & MPD_SAID_GARBLED) &&
                   reports->totals->garbled_reports && !reports->has_garbled_failure &&
                   !reports->has_other_class;
    return context->said | (is_hint ? MPD_SAID_COLD_AT_ONCE : 0);
}
