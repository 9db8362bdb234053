#include "tools/commands/sample/reading.h"

#define FIELD(name) offsetof(sample_merge_settings, name)

static const option options[] = {
    {"sample", OPTION_FLAG, FIELD(sample), NULL,
     "the inputs are sample profiles (default: told by their content)"},
    {"compress-all-sections", OPTION_FLAG, FIELD(compress), NULL, "compress the output"},
    {"use-md5", OPTION_FLAG, FIELD(hash_names), NULL, "write hashes in place of names"},
    {"gen-partial-profile", OPTION_FLAG, FIELD(is_partial), NULL,
     "tell clang that a function without samples need not be cold"},
    {"split-layout", OPTION_FLAG, FIELD(split), NULL,
     "keep the functions without inlinees apart, so that ThinLTO can skip them"},
    {"extbinary-write-vtable-type-prof", OPTION_FLAG, FIELD(write_vtables), NULL,
     "write the counts of vtables, which clang reads from release 22"},
    {"prof-sym-list", OPTION_TEXT, FIELD(symbol_file), "FILE",
     "add the program's functions, one on each line, so that clang takes the unsampled as cold"},
    {"drop-profile-symbol-list", OPTION_FLAG, FIELD(drop_symbols), NULL,
     "leave out the inputs' lists of functions"},
    {"output-size-limit", OPTION_WIDE, FIELD(size_limit), "BYTES",
     "leave out the functions with the fewest samples, until the output fits"},
    {"convert-sample-profile-layout", OPTION_CHOICE, FIELD(layout), "nest|flat",
     "turn contexts into inlinees, or give each function one record without inlinees"},
    {"generate-merged-base-profiles", OPTION_FLAG, FIELD(also_in_base), NULL,
     "when nesting, also add each context to its function's own record"},
    {"sample-merge-cold-context", OPTION_FLAG, FIELD(merge_cold), NULL,
     "shorten cold contexts, and add up those that become equal"},
    {"sample-frame-depth-for-cold-context", OPTION_NUMBER, FIELD(merged_depth), "N",
     "shorten them to N functions (default: 1)"},
    {"sample-trim-cold-context", OPTION_FLAG, FIELD(trim_cold), NULL, "leave out cold contexts"},
    {"profile-summary-cutoff-cold", OPTION_NUMBER, FIELD(cold_cutoff), "N",
     "a context is cold if its total is below the counts that make up N millionths of all samples "
     "(default: 999999)"},
    {"profile-summary-cold-count", OPTION_WIDE, FIELD(cold_total), "N",
     "a context is cold if its total is below N"},
    {"supplement-instr-with-sample", OPTION_TEXT, FIELD(supplement), "FILE",
     "raise the PGO counters of cold functions that this sample profile finds warm or hot"},
    {"suppl-min-size-threshold", OPTION_NUMBER, FIELD(min_counters), "N",
     "raise only functions with at least N counters (default: 10)"},
    {"instr-prof-cold-threshold", OPTION_WIDE, FIELD(cold_count), "N",
     "raise only functions with no count above N (default: from the counters' summary)"},
    {"zero-counter-threshold", OPTION_REAL, FIELD(max_zero_share), "SHARE",
     "only mark a function as warm or hot if more of its counters than this are 0 (default: 0.7)"},
    SAMPLE_READING_OPTIONS(sample_merge_settings),
    /* Nesting, as llvm-profdata 14 to 16 spell it. */
    {"gen-cs-nested-profile", OPTION_FLAG, FIELD(nest), NULL, NULL},
};

const option_group sample_merge_options = {"Sample profiles", options, COUNT_OF(options)};
