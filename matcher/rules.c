#include "matcher/rules.h"

#include "base/sized_options.h"
#include "summary/summary.h"

#include <stdio.h>
#include <string.h>

#define REPORT_START "MemProf hinting: Total size for "
#define REPORT_LINE_SIZE 256

static mpd_status find_max_cold_bytes(mpd_rules *rules, const mpd_profile *profile,
                                      mpd_error *err) {
    /* The compiler trusts the file's summary, whatever thresholds it is given itself. */
    bool is_stored = profile->stored_summary.present >> MPD_SUMMARY_MAX_COLD_BYTES & 1;
    mpd_summary summary = profile->stored_summary;
    if (!is_stored)
        MPD_TRY(mpd_summarize(profile, &rules->thresholds, &summary, NULL, err));
    rules->max_cold_bytes = summary.fields[MPD_SUMMARY_MAX_COLD_BYTES];
    return MPD_OK;
}

mpd_status mpd_take_rules(mpd_rules *rules, const mpd_match_options *given,
                          const mpd_profile *profile, mpd_error *err) {
    *rules = (mpd_rules){.options = MPD_MATCH_OPTIONS_INIT};
    MPD_TRY(mpd_take_options(&rules->options, given, err));
    MPD_TRY(mpd_take_thresholds(&rules->thresholds, rules->options.thresholds, err));
    rules->options.thresholds = NULL;
    if (profile && rules->options.min_percent_max_cold_size < 100)
        return find_max_cold_bytes(rules, profile, err);
    return MPD_OK;
}

static bool skip_word(const char **text, const char *word) {
    bool found = strncmp(*text, word, strlen(word)) == 0;
    *text += found ? strlen(word) : 0;
    return found;
}

bool mpd_names_allocator(const mpd_rules *rules, const char *callee) {
    const char *hinted_suffix;
    if (!callee)
        return false;
    if (skip_word(&callee, "_Znwm") || skip_word(&callee, "_Znam")) {
        skip_word(&callee, "St11align_val_t");
        skip_word(&callee, "RKSt9nothrow_t");
        hinted_suffix = "12__hot_cold_t";
    } else if (skip_word(&callee, "__size_returning_new")) {
        skip_word(&callee, "_aligned");
        hinted_suffix = "_hot_cold";
    } else {
        return false;
    }
    return !*callee || (rules->options.match_hot_cold_new && strcmp(callee, hinted_suffix) == 0);
}

bool mpd_is_allocation(const mpd_rules *rules, const mpd_module_call *call) {
    if (call->flags & MPD_CALL_NO_ALLOCATION)
        return false;
    return (call->flags & MPD_CALL_ALLOCATION) || mpd_names_allocator(rules, call->callee);
}

bool mpd_calls_no_new(const mpd_rules *rules, const mpd_leaves *leaves, const mpd_sequence *stack) {
    size_t count = 0;
    const mpd_leaf_row *rows =
        stack->count ? mpd_leaves_of_chain(leaves, stack->items[0], &count) : NULL;
    for (size_t i = 0; i < count; i++) {
        if (!*rows[i].module &&
            (!*rows[i].allocator || mpd_names_allocator(rules, rows[i].allocator)))
            return false;
    }
    return count > 0;
}

bool mpd_records_size(const mpd_rules *rules, bool is_cold, uint64_t bytes) {
    const mpd_match_options *options = &rules->options;
    if (options->report_hinted_sizes || options->cloning_cold_threshold < 100)
        return true;
    return is_cold && rules->max_cold_bytes > 0 &&
           mpd_reaches_percent(bytes, rules->max_cold_bytes, options->min_percent_max_cold_size);
}

static void report(const mpd_rules *rules, const char *fate, mpd_context_size size,
                   const char *detail) {
    char line[REPORT_LINE_SIZE];
    snprintf(line, sizeof line,
             REPORT_START "%sfull allocation context hash %" PRIu64 "%s: %" PRIu64, fate,
             size.context, detail, size.bytes);
    rules->options.report_hinted_sizes(rules->options.user, line);
}

void mpd_report_hinted(const mpd_rules *rules, const mpd_decision *decision, mpd_hint type,
                       mpd_context_size size) {
    if (type != decision->hint) {
        report(rules, "ignored non-cold ", size, "");
        return;
    }
    char detail[REPORT_LINE_SIZE / 4];
    snprintf(detail, sizeof detail, " and %s alloc type %s", mpd_reason_name(decision->reason),
             mpd_hint_name(type));
    report(rules, "", size, detail);
}

/* A percentage in hundredths, rounded as printf would but free of the caller's locale. */
static unsigned hundredths(float percent) {
    double exact = (double)percent * 100;
    unsigned whole = (unsigned)exact;
    double rest = exact - whole;
    return whole + (rest > 0.5 || (rest == 0.5 && whole % 2));
}

void mpd_report_dropped(const mpd_rules *rules, const mpd_trie *trie, const mpd_trie_node *leaf,
                        mpd_context_size size) {
    if (leaf->is_pruned) {
        report(rules, "pruned non-cold ", size, "");
        return;
    }
    const mpd_trie_node *node = &trie->nodes[leaf->discarder];
    unsigned share = hundredths((float)((double)node->cold * 100 / (double)node->total));
    char detail[REPORT_LINE_SIZE / 4];
    snprintf(detail, sizeof detail, " for %2u.%02u%% cold bytes", share / 100, share % 100);
    report(rules, "discarded non-cold ", size, detail);
}
