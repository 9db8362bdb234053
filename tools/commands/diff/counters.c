#include "tools/commands/diff/counters.h"

#include "tools/cli/console.h"

#include <inttypes.h>
#include <string.h>

#define FIELD(name) offsetof(overlap_settings, name)

static const option options[] = {
    {"instr", OPTION_FLAG, FIELD(instr), NULL,
     "compare the PGO counters of files that also have heap data; each option below implies this"},
    {"cs", OPTION_FLAG, FIELD(context_sensitive), NULL,
     "compare the context-sensitive records instead of the others"},
    {"function", OPTION_TEXT, FIELD(function), "NAME",
     "also print a separate comparison for each function whose name contains NAME"},
    {"value-cutoff", OPTION_WIDE, FIELD(value_cutoff), "N",
     "also print a separate comparison for each function that has a count of at least N in NEW"},
};

const option_group overlap_options = {"Counters and samples", options, COUNT_OF(options)};

typedef struct printing {
    FILE *out;
    const overlap_settings *settings;
} printing;

static void print_shares(FILE *out, const char *label, const mpd_pgo_shares *shares,
                         const mpd_pgo_overlap *overlap) {
    fprintf(out, "  %s profile overlap: %.3f%%\n", label, shares->overlap * 100);
    if (overlap->mismatched)
        fprintf(out, "  Mismatched count percentage (%s): %.3f%%\n", label,
                shares->mismatched * 100);
    if (overlap->only_in_test)
        fprintf(out, "  Percentage of %s profile only in test_profile: %.3f%%\n", label,
                shares->only_in_test * 100);
    fprintf(out, "  %s profile base count sum: %.0f\n  %s profile test count sum: %.0f\n", label,
            shares->base_total, label, shares->test_total);
}

static void print_all_shares(FILE *out, const mpd_pgo_overlap *overlap) {
    static const char *const labels[MPD_PGO_VALUE_KIND_COUNT] = {"IndirectCall", "MemOP", "VTable"};
    print_shares(out, "Edge", &overlap->blocks, overlap);
    for (size_t kind = 0; kind < MPD_PGO_VALUE_KIND_COUNT; kind++) {
        const mpd_pgo_shares *shares = &overlap->values[kind];
        if (shares->base_total > 0 || shares->test_total > 0)
            print_shares(out, labels[kind], shares, overlap);
    }
}

static bool is_asked_for(const overlap_settings *settings, const mpd_pgo_record *record) {
    for (size_t i = 0; i < record->counter_count; i++) {
        if (record->counts[i] >= settings->value_cutoff)
            return true;
    }
    return settings->function && *settings->function && strstr(record->name, settings->function);
}

static void print_function(void *user, const mpd_pgo_record *record,
                           const mpd_pgo_overlap *overlap) {
    const printing *self = user;
    if (!is_asked_for(self->settings, record))
        return;
    fputs("Function level:\n  Function: ", self->out);
    print_escaped(self->out, record->name);
    fprintf(self->out, " (Hash=%" PRIu64 ")\n  # of edge counters overlap: %zu\n", record->hash,
            record->counter_count);
    print_all_shares(self->out, overlap);
}

static void print_program(FILE *out, const char *base, const char *test,
                          const mpd_pgo_overlap *overlap) {
    fputs("Profile overlap information for base_profile: ", out);
    print_escaped(out, base);
    fputs(" and test_profile: ", out);
    print_escaped(out, test);
    fprintf(out, "\nProgram level:\n  # of functions overlap: %" PRIu64 "\n", overlap->matched);
    if (overlap->mismatched)
        fprintf(out, "  # of functions mismatch: %" PRIu64 "\n", overlap->mismatched);
    if (overlap->only_in_test)
        fprintf(out, "  # of functions only in test_profile: %" PRIu64 "\n", overlap->only_in_test);
    print_all_shares(out, overlap);
}

int print_counter_overlap(FILE *out, overlap_side base, overlap_side test,
                          const overlap_settings *settings, double *share) {
    uint64_t how = settings->context_sensitive ? MPD_PGO_OVERLAP_CONTEXT_SENSITIVE : 0;
    mpd_pgo_overlap of_one_kind;
    mpd_error err;
    if (mpd_pgo_compare(base.pgo, test.pgo, how, NULL, NULL, &of_one_kind, &err) != MPD_OK)
        return fail_with(&err);
    *share = of_one_kind.blocks.overlap;
    if (of_one_kind.blocks.base_total == 0 || of_one_kind.blocks.test_total == 0) {
        warn("%s has no %scounts above 0, so there is nothing to compare",
             of_one_kind.blocks.base_total == 0 ? base.path : test.path,
             settings->context_sensitive ? "context-sensitive " : "");
        return EXIT_OK;
    }
    how |= console.is_llvm_profdata ? MPD_PGO_OVERLAP_BOTH_KINDS : 0;
    mpd_pgo_overlap overlap;
    if (mpd_pgo_compare(base.pgo, test.pgo, how, print_function, &(printing){out, settings},
                        &overlap, &err) != MPD_OK)
        return fail_with(&err);
    if (overlap.blocks.overlap != *share)
        warn("as in llvm-profdata, the overlap adds up context-sensitive records and the others, "
             "but is a share of one kind's total; that kind alone gives %.3f%%",
             *share * 100);
    print_program(out, base.path, test.path, &overlap);
    return EXIT_OK;
}
