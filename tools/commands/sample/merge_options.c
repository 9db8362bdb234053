#include "tools/commands/sample/reading.h"

#define FIELD(name) offsetof(sample_merge_settings, name)

static const option options[] = {
    {"sample", OPTION_FLAG, FIELD(sample), NULL,
     "treat the inputs as sample profiles (default: detect this from their content)"},
    {"compress-all-sections", OPTION_FLAG, FIELD(compress), NULL, "compress the output"},
    {"use-md5", OPTION_FLAG, FIELD(hash_names), NULL,
     "write hashes of the function names instead of the names"},
    {"gen-partial-profile", OPTION_FLAG, FIELD(is_partial), NULL,
     "tell clang not to assume that a function without samples is cold"},
    {"split-layout", OPTION_FLAG, FIELD(split), NULL,
     "put the functions that have nothing inlined into sections of their own, which ThinLTO can "
     "skip"},
    {"extbinary-write-vtable-type-prof", OPTION_FLAG, FIELD(write_vtables), NULL,
     "write how often each vtable was used, which clang reads from release 22"},
    {"prof-sym-list", OPTION_TEXT, FIELD(symbol_file), "FILE",
     "read the names of all the program's functions from FILE, one on each line; clang treats "
     "those without samples as cold"},
    {"drop-profile-symbol-list", OPTION_FLAG, FIELD(drop_symbols), NULL,
     "leave out any such lists of functions that the inputs have"},
    {"output-size-limit", OPTION_WIDE, FIELD(size_limit), "BYTES",
     "leave out the functions with the fewest samples until the output has at most BYTES"},
    {"convert-sample-profile-layout", OPTION_CHOICE, FIELD(layout), "nest|flat",
     "nest turns each calling context into an inlined copy in its caller; flat gives each function "
     "one record, with nothing inlined"},
    {"generate-merged-base-profiles", OPTION_FLAG, FIELD(also_in_base), NULL,
     "with nest, also add the samples of each context to the function's own record"},
    {"sample-merge-cold-context", OPTION_FLAG, FIELD(merge_cold), NULL,
     "shorten each cold calling context to its innermost functions, and add up the contexts that "
     "become equal"},
    {"sample-frame-depth-for-cold-context", OPTION_NUMBER, FIELD(merged_depth), "N",
     "keep N functions when shortening a context (default: 1)"},
    {"sample-trim-cold-context", OPTION_FLAG, FIELD(trim_cold), NULL, "leave out cold contexts"},
    {"profile-summary-cutoff-cold", OPTION_NUMBER, FIELD(cold_cutoff), "N",
     "a context is cold if its total is below the smallest of the largest counts that together "
     "make up N millionths of all samples (default: 999999)"},
    {"profile-summary-cold-count", OPTION_WIDE, FIELD(cold_total), "N",
     "a context is cold if its total is below N"},
    {"supplement-instr-with-sample", OPTION_TEXT, FIELD(supplement), "FILE",
     "raise the PGO counts of functions that the counters find cold, but that the sample profile "
     "in FILE finds warm or hot"},
    {"suppl-min-size-threshold", OPTION_NUMBER, FIELD(min_counters), "N",
     "raise only functions that have at least N counters (default: 10)"},
    {"instr-prof-cold-threshold", OPTION_WIDE, FIELD(cold_count), "N",
     "raise only functions that have no count above N (default: the cold threshold in the "
     "counters' summary)"},
    {"zero-counter-threshold", OPTION_REAL, FIELD(max_zero_share), "SHARE",
     "if more than SHARE of a function's counters are 0, mark it as warm or hot instead of raising "
     "its counts (default: 0.7)"},
    SAMPLE_READING_OPTIONS(sample_merge_settings),
    /* Nesting, as llvm-profdata 14 to 16 spell it. */
    {"gen-cs-nested-profile", OPTION_FLAG, FIELD(nest), NULL, NULL},
};

const option_group sample_merge_options = {"Sample profiles", options, COUNT_OF(options)};
