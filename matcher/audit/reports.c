#include "matcher/audit/reports.h"

#include <ctype.h>
#include <stdio.h>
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
}

static mpd_reported *find(const mpd_reports *reports, uint64_t id) {
    uint32_t index = mpd_map_get(&reports->by_id, id);
    return index == MPD_NONE ? NULL : &reports->contexts.items[index];
}

/* One line */

static bool take(const char **text, const char *words) {
    bool is_there = strncmp(*text, words, strlen(words)) == 0;
    *text += is_there ? strlen(words) : 0;
    return is_there;
}

static bool take_digit(const char **text, uint64_t *number) {
    return isdigit((unsigned char)**text) && !__builtin_mul_overflow(*number, 10, number) &&
           !__builtin_add_overflow(*number, *(*text)++ - '0', number);
}

static bool take_number(const char **text, uint64_t *number) {
    *number = 0;
    do {
        if (!take_digit(text, number))
            return false;
    } while (isdigit((unsigned char)**text));
    return true;
}

static bool parse_compile_report(const char *text, report *out) {
    if (take(&text, "pruned") || take(&text, "discarded") || take(&text, "ignored")) {
        out->said = MPD_SAID_NOT_COLD;
        return take(&text, " non-cold full allocation context hash ") &&
               take_number(&text, &out->id) && take(&text, ": ") && take_number(&text, &out->bytes);
    }
    if (!take(&text, "full allocation context hash ") || !take_number(&text, &out->id))
        return false;
    bool is_shadowed = take(&text, " and indistinguishable");
    if (!is_shadowed && !take(&text, " and single") && !take(&text, " and dominant"))
        return false;
    if (take(&text, " alloc type cold: "))
        out->said = MPD_SAID_COLD_AT_ONCE;
    else if (take(&text, " alloc type notcold: ") || take(&text, " alloc type hot: "))
        out->said = is_shadowed ? MPD_SAID_SHADOWED : MPD_SAID_NOT_COLD;
    return out->said && take_number(&text, &out->bytes);
}

static bool parse_link_report(const char *text, report *out) {
    out->is_from_link = true;
    if (take(&text, "NotCold") || take(&text, "Hot"))
        out->said = MPD_SAID_NOT_COLD;
    else if (!take(&text, "Cold"))
        return false;
    if (!take(&text, " full allocation context ") || !take_number(&text, &out->id) ||
        !take(&text, " with total size ") || !take_number(&text, &out->bytes) ||
        !take(&text, " is ") || !strstr(text, " after cloning"))
        return false;
    bool is_cold = take(&text, "Cold after") || strstr(text, " marked Cold ");
    out->said |= is_cold ? MPD_SAID_COLD_CLONE : MPD_SAID_NOT_CLONED;
    return true;
}

static bool parse_report(const char *text, report *out) {
    return !strstr(text, MARKER) &&
           (take(&text, "Total size for ") ? parse_compile_report(text, out)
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
        for (const char *end = text; end - text < LONGEST_ID && take_digit(&end, &id);) {
            mpd_reported *context = end - text >= SHORTEST_SOUGHT_ID ? find(reports, id) : NULL;
            if (context)
                context->said |= MPD_SAID_GARBLED;
        }
    }
}

static void add_line(mpd_reports *reports, char *line) {
    reports->totals->hopeless_files += strstr(line, "mpdata plug-in: no hint can arrive") != NULL;
    char *marker = strstr(line, MARKER);
    report parsed = {0};
    if (marker && parse_report(marker + strlen(MARKER), &parsed)) {
        add_report(reports, &parsed);
        *marker = '\0';
    }
    add_pieces(reports, line);
}

mpd_status mpd_reports_read(mpd_reports *reports, const char *path, mpd_error *err) {
    MPD_TRY(mpd_check_path(path, err));
    FILE *log = strcmp(path, "-") == 0 ? stdin : fopen(path, "re");
    if (!log)
        return mpd_fail_errno(err, "%s: cannot open", path);
    char *line = NULL;
    size_t room = 0;
    for (ssize_t size; (size = getline(&line, &room, log)) >= 0;) {
        for (char *piece = line; piece < line + size;) {
            size_t piece_size = strlen(piece);
            add_line(reports, piece);
            piece += piece_size + 1;
        }
    }
    mpd_status status = feof(log) ? MPD_OK : mpd_fail_errno(err, "%s: cannot read", path);
    free(line);
    if (log != stdin)
        fclose(log);
    return status;
}

/* A report on a cold context that is neither from the link nor a failure is a hint at once. */
unsigned mpd_reports_on(const mpd_reports *reports, uint64_t id) {
    const mpd_reported *context = find(reports, id);
    bool is_hint = context->is_cold && (context->said & MPD_SAID_GARBLED) &&
                   reports->totals->garbled_reports && !reports->has_garbled_failure &&
                   !reports->has_other_class;
    return context->said | (is_hint ? MPD_SAID_COLD_AT_ONCE : 0);
}
