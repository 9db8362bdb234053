/* Sample profiles, which clang reads with -fprofile-sample-use (AutoFDO and CSSPGO).
 * spec/sample.md has the formats and the rules for adding them up.
 *
 * A profile never changes, so any number of threads may read it. Everything that it points to is
 * valid until it is freed. */
#ifndef MPDATA_SAMPLE_H
#define MPDATA_SAMPLE_H

#include <mpdata/read.h>

#include <stdio.h>

typedef enum mpd_sample_format {
    MPD_SAMPLE_EXTENSIBLE = 0, /* LLVM's extensible binary format */
    MPD_SAMPLE_BINARY = 1,
    MPD_SAMPLE_TEXT = 2,
    MPD_SAMPLE_GCC = 3 /* is only read */
} mpd_sample_format;

typedef enum mpd_sample_kind {
    MPD_SAMPLE_CONTEXTS = 1,       /* each function is listed once for each calling context */
    MPD_SAMPLE_PROBES = 2,         /* a line offset is the number of a pseudo probe */
    MPD_SAMPLE_FLOW_SENSITIVE = 4, /* the discriminators are */
    MPD_SAMPLE_PREINLINED = 8,     /* the attributes say what to inline */
    MPD_SAMPLE_PARTIAL = 16,       /* a function without samples need not be cold */
    MPD_SAMPLE_HASHED = 32,        /* some names are known only by their GUIDs */
    MPD_SAMPLE_UNIQUE_NAMES = 64   /* some names have a ".__uniq." suffix */
} mpd_sample_kind;

typedef enum mpd_sample_attribute {
    MPD_SAMPLE_WAS_INLINED = 1,
    MPD_SAMPLE_SHOULD_INLINE = 2,
    MPD_SAMPLE_ALSO_IN_BASE = 4 /* its samples are in the function's own record too */
} mpd_sample_attribute;

/* Inlinees nest no deeper than this below a function of the profile. */
#define MPD_SAMPLE_MAX_DEPTH 1024

/* A profile has one of these for each name, so equal names have equal addresses. */
typedef struct mpd_sample_name {
    const char *text; /* the GUID in decimal if `is_hashed` */
    uint64_t guid;    /* mpd_guid_verbatim of the name */
    uint32_t rank;    /* its index in the profile's `names` */
    bool is_hashed;
} mpd_sample_name;

/* The layouts of the next five are final. */
typedef struct mpd_sample_location {
    uint32_t line_offset, discriminator;
} mpd_sample_location;

typedef struct mpd_sample_target {
    const mpd_sample_name *name;
    uint64_t count;
} mpd_sample_target;

typedef struct mpd_sample_line {
    mpd_sample_location location;
    uint64_t count;
    const mpd_sample_target *targets; /* what was called: the most frequent first, then by name */
    size_t target_count;
} mpd_sample_line;

/* How often a virtual call went through one vtable. */
typedef struct mpd_sample_vtable {
    mpd_sample_location location;
    const mpd_sample_name *name;
    uint64_t count;
} mpd_sample_vtable;

/* A function of a calling context, and where in it the next one is called. */
typedef struct mpd_sample_caller {
    const mpd_sample_name *name;
    mpd_sample_location location;
} mpd_sample_caller;

/* The samples of a function, or of a copy of it that was inlined into `parent`. */
typedef struct mpd_sample_function {
    const mpd_sample_name *name;
    const mpd_sample_caller *callers; /* with MPD_SAMPLE_CONTEXTS; the outermost first */
    size_t caller_count;

    uint64_t total;      /* as the profile states it, which need not be the sum of the lines */
    uint64_t head;       /* samples at the entry; files hold none for an inlinee */
    uint64_t checksum;   /* of the control flow, with MPD_SAMPLE_PROBES */
    uint32_t attributes; /* bits of mpd_sample_attribute */

    const mpd_sample_line *lines; /* by location */
    size_t line_count;
    const mpd_sample_vtable *vtables; /* by location, then by name */
    size_t vtable_count;

    /* The first inlinee. The others follow it through `next`, by location and then by name. */
    const struct mpd_sample_function *inlinees;
    const struct mpd_sample_function *next, *parent; /* NULL unless this is an inlinee */
    mpd_sample_location location;                    /* in `parent` */
} mpd_sample_function;

/* The `lines` largest counts, each at least `min_count`, make up `cutoff` millionths of the total.
 * Its layout is final. */
typedef struct mpd_sample_cutoff {
    uint64_t cutoff, min_count, lines;
} mpd_sample_cutoff;

/* LLVM's profile summary. */
typedef struct mpd_sample_summary {
    uint64_t functions, lines;
    uint64_t total_count, max_count; /* of lines; the total is modulo 2^64, as in LLVM */
    uint64_t max_head;
    const mpd_sample_cutoff *cutoffs;
    size_t cutoff_count;
} mpd_sample_summary;

/* A row of an extensible file's table of sections. Its layout is final. */
typedef struct mpd_sample_section {
    uint64_t type, flags, offset, size;
} mpd_sample_section;

/* What one input says of itself. */
typedef struct mpd_sample_file {
    mpd_sample_format format;
    uint64_t size;
    const mpd_sample_summary *summary; /* the stored one; NULL if there is none */
    const mpd_sample_section *sections;
    size_t section_count;
} mpd_sample_file;

typedef struct mpd_sample_profile {
    uint64_t kinds; /* bits of mpd_sample_kind */
    /* The largest total first, then by context. */
    const mpd_sample_function *const *functions;
    size_t function_count;
    /* All that the functions use: the hashed ones by GUID, then the others by text. */
    const mpd_sample_name *const *names;
    size_t name_count;
    /* The functions of the profiled program, whether or not they were sampled; ascending. */
    const char *const *symbols;
    size_t symbol_count;
    const mpd_sample_file *file; /* NULL unless the profile was read from one input of weight 1 */
    size_t inputs_used;
} mpd_sample_profile;

/* Its layout is final. */
typedef struct mpd_sample_rename {
    const char *from, *to;
} mpd_sample_rename;

typedef struct mpd_sample_read_options {
    size_t size;
    uint32_t threads; /* 0 uses every core */
    mpd_failure_mode failure_mode;
    mpd_diagnostics diagnostics;
    mpd_progress_fn *progress; /* is given diagnostics.user */

    /* Each name is replaced once. Of two renames of one name, the first counts. */
    const mpd_sample_rename *renames;
    size_t rename_count;

    /* Kinds that the inputs have although they do not say so: MPD_SAMPLE_FLOW_SENSITIVE and
     * MPD_SAMPLE_PARTIAL, which only the extensible format records. */
    uint64_t assumed_kinds;
    /* Bits to clear in the discriminators of flow-sensitive inputs. */
    uint64_t ignored_discriminator_bits;

    /* Symbols to list besides those of the inputs, and, if not 0, that theirs are left out. */
    const char *const *symbols;
    size_t symbol_count;
    uint64_t drop_symbols;
} mpd_sample_read_options;

/* clang-format off */
#define MPD_SAMPLE_READ_OPTIONS_INIT \
    {sizeof(mpd_sample_read_options), 0, MPD_FAIL_IF_ANY, {NULL, NULL}, NULL, NULL, 0, 0, 0, \
     NULL, 0, 0}
/* clang-format on */

/* Whether the start of an input's content is that of a sample profile. False if it cannot be read,
 * and for a pipe, which looking would use up: pass its bytes as `data`. */
MPD_API bool mpd_sample_recognize(const mpd_input *input);

/* Reads the inputs, whose formats are told by content, and adds them up. Sums saturate, with a
 * warning. The result does not depend on the order of the inputs or the number of threads. Bad
 * inputs are treated as by mpd_merge. */
MPD_API mpd_status mpd_sample_merge(mpd_sample_profile **out, const mpd_input *inputs,
                                    size_t input_count, const mpd_sample_read_options *options,
                                    mpd_error *err);

MPD_API void mpd_sample_free(mpd_sample_profile *profile);

/* Walks `root` and all that is inlined into it, each function before its inlinees: returns the one
 * after `at`, or NULL after the last. */
MPD_API const mpd_sample_function *mpd_sample_next(const mpd_sample_function *root,
                                                   const mpd_sample_function *at);

/* Computes the summary that a file of this profile holds, with LLVM's cutoffs. The contexts of a
 * function are added up first, as in LLVM. */
MPD_API mpd_status mpd_sample_summarize(mpd_sample_summary **out, const mpd_sample_profile *profile,
                                        mpd_error *err);
MPD_API void mpd_sample_summary_free(mpd_sample_summary *summary);

/* For the extensible format. The text format heeds only MPD_SAMPLE_SPLIT. */
typedef enum mpd_sample_write_flag {
    MPD_SAMPLE_COMPRESS = 1,
    MPD_SAMPLE_HASH_NAMES = 2,
    MPD_SAMPLE_SPLIT = 4,        /* functions without inlinees get sections of their own */
    MPD_SAMPLE_WRITE_VTABLES = 8 /* which clang reads from release 22 */
} mpd_sample_write_flag;

typedef struct mpd_sample_write_options {
    size_t size;
    mpd_sample_format format;
    uint32_t flags; /* bits of mpd_sample_write_flag */
    /* Not 0: leave out the functions with the fewest samples, so that the file is no larger. */
    uint64_t size_limit;
    mpd_diagnostics diagnostics; /* told of whatever the format cannot hold */
} mpd_sample_write_options;

/* clang-format off */
#define MPD_SAMPLE_WRITE_OPTIONS_INIT \
    {sizeof(mpd_sample_write_options), MPD_SAMPLE_EXTENSIBLE, 0, 0, {NULL, NULL}}
/* clang-format on */

/* Writes to a stream, which need not be seekable, and flushes it. The same data always gives the
 * same bytes. For a path, see mpd_output in <mpdata/write.h>. */
MPD_API mpd_status mpd_sample_write(const mpd_sample_profile *profile, FILE *stream,
                                    const mpd_sample_write_options *options, mpd_error *err);

#endif
