/* Sample profiles, which clang reads with -fprofile-sample-use (AutoFDO and CSSPGO). Such a
 * profile says how often a sampling profiler found the program at each line. spec/sample.md
 * defines the terms, and describes the formats and how profiles are added up.
 *
 * A profile never changes, so any number of threads may read it. Everything that it points to
 * stays valid until the profile is freed. */
#ifndef MPDATA_SAMPLE_H
#define MPDATA_SAMPLE_H

#include <mpdata/read.h>

#include <stdio.h>

typedef enum mpd_sample_format {
    MPD_SAMPLE_EXTENSIBLE = 0, /* LLVM's extensible binary format */
    MPD_SAMPLE_BINARY = 1,
    MPD_SAMPLE_TEXT = 2,
    MPD_SAMPLE_GCC = 3 /* can be read, but not written */
} mpd_sample_format;

typedef enum mpd_sample_kind {
    MPD_SAMPLE_CONTEXTS = 1,       /* a function has a record for each chain of callers */
    MPD_SAMPLE_PROBES = 2,         /* line offsets are the numbers of pseudo probes */
    MPD_SAMPLE_FLOW_SENSITIVE = 4, /* later compiler passes added bits to the discriminators */
    MPD_SAMPLE_PREINLINED = 8,     /* the attributes tell the compiler what to inline */
    MPD_SAMPLE_PARTIAL = 16,       /* a function without samples is not known to be cold */
    MPD_SAMPLE_HASHED = 32,        /* some names are known only by their GUIDs */
    MPD_SAMPLE_UNIQUE_NAMES = 64   /* some names have a ".__uniq." suffix */
} mpd_sample_kind;

typedef enum mpd_sample_attribute {
    MPD_SAMPLE_WAS_INLINED = 1,
    MPD_SAMPLE_SHOULD_INLINE = 2,
    MPD_SAMPLE_ALSO_IN_BASE = 4 /* the function's own record has these samples too */
} mpd_sample_attribute;

/* An inlinee is a copy of a function that was inlined into another. Inlinees are nested at most
 * this many levels deep. */
#define MPD_SAMPLE_MAX_DEPTH 1024

/* A function's or a vtable's name. A profile stores each name once, so two names of one profile
 * are equal if their pointers are. */
typedef struct mpd_sample_name {
    const char *text; /* if `is_hashed`, this is the GUID in decimal */
    uint64_t guid;    /* mpd_guid_verbatim of the name */
    uint32_t rank;    /* its index in the profile's `names` */
    bool is_hashed;
} mpd_sample_name;

/* The layouts of this struct and the next four are final.
 *
 * A location is a line, counted from the function's first line, and a discriminator, which tells
 * apart several blocks of code on that line. */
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
    /* the functions called here, by descending count and then by name */
    const mpd_sample_target *targets;
    size_t target_count;
} mpd_sample_line;

/* How often a virtual call went through one vtable. */
typedef struct mpd_sample_vtable {
    mpd_sample_location location;
    const mpd_sample_name *name;
    uint64_t count;
} mpd_sample_vtable;

/* One caller in a calling context, with the location at which it calls the next function of the
 * context. */
typedef struct mpd_sample_caller {
    const mpd_sample_name *name;
    mpd_sample_location location;
} mpd_sample_caller;

/* The samples of a function, or of a copy of it that was inlined into `parent`. */
typedef struct mpd_sample_function {
    const mpd_sample_name *name;
    const mpd_sample_caller *callers; /* only with MPD_SAMPLE_CONTEXTS; outermost first */
    size_t caller_count;

    uint64_t total;      /* as the file states it; it need not be the sum of the lines */
    uint64_t head;       /* samples at the function's entry; files store none for inlinees */
    uint64_t checksum;   /* a hash of the control flow; only with MPD_SAMPLE_PROBES */
    uint32_t attributes; /* bits of mpd_sample_attribute */

    const mpd_sample_line *lines; /* sorted by location */
    size_t line_count;
    const mpd_sample_vtable *vtables; /* sorted by location, then by name */
    size_t vtable_count;

    /* The first of the function's inlinees. Each inlinee's `next` leads to the following one,
     * and they are sorted by location and then by name. */
    const struct mpd_sample_function *inlinees;
    const struct mpd_sample_function *next, *parent; /* NULL unless this is an inlinee */
    mpd_sample_location location;                    /* where it is inlined in `parent` */
} mpd_sample_function;

/* One row of a summary. It takes the `lines` largest counts to make up `cutoff` millionths of
 * the sum of all counts, and the smallest of those is `min_count`. Its layout is final. */
typedef struct mpd_sample_cutoff {
    uint64_t cutoff, min_count, lines;
} mpd_sample_cutoff;

/* LLVM's profile summary. */
typedef struct mpd_sample_summary {
    uint64_t functions, lines;
    /* the sum of the lines' counts (modulo 2^64, as in LLVM) and the largest of them */
    uint64_t total_count, max_count;
    uint64_t max_head;
    const mpd_sample_cutoff *cutoffs;
    size_t cutoff_count;
} mpd_sample_summary;

/* A row of an extensible file's table of sections. Its layout is final. */
typedef struct mpd_sample_section {
    uint64_t type, flags, offset, size;
} mpd_sample_section;

/* Facts about the file from which a profile was read. */
typedef struct mpd_sample_file {
    mpd_sample_format format;
    uint64_t size;
    const mpd_sample_summary *summary; /* as stored in the file; NULL if it has none */
    const mpd_sample_section *sections;
    size_t section_count;
} mpd_sample_file;

typedef struct mpd_sample_profile {
    uint64_t kinds; /* bits of mpd_sample_kind */
    /* Sorted by descending total, and then by context. */
    const mpd_sample_function *const *functions;
    size_t function_count;
    /* Every name that the functions use. The hashed names come first, sorted by GUID, and the
     * others follow, sorted by text. */
    const mpd_sample_name *const *names;
    size_t name_count;
    /* The sorted names of the profiled program's functions, including those that have no
     * samples. */
    const char *const *symbols;
    size_t symbol_count;
    const mpd_sample_file *file; /* NULL unless the profile was read from one input of weight 1 */
    size_t inputs_used;
} mpd_sample_profile;

/* A name to replace while reading. Its layout is final. */
typedef struct mpd_sample_rename {
    const char *from, *to;
} mpd_sample_rename;

typedef struct mpd_sample_read_options {
    size_t size;
    uint32_t threads; /* 0 uses every core */
    mpd_failure_mode failure_mode;
    mpd_diagnostics diagnostics;
    mpd_progress_fn *progress; /* is called with diagnostics.user */

    /* A name is replaced at most once, so renames do not chain. If two renames have the same
     * `from`, the first is used. */
    const mpd_sample_rename *renames;
    size_t rename_count;

    /* Kinds to assume for the inputs. Only the extensible format can record
     * MPD_SAMPLE_FLOW_SENSITIVE and MPD_SAMPLE_PARTIAL, so set them here for inputs in other
     * formats. */
    uint64_t assumed_kinds;
    /* Bits to clear in the discriminators of flow-sensitive inputs. */
    uint64_t ignored_discriminator_bits;

    /* Names to add to the profile's `symbols`. The symbols of the inputs are kept as well,
     * unless `drop_symbols` is not 0. */
    const char *const *symbols;
    size_t symbol_count;
    uint64_t drop_symbols;
} mpd_sample_read_options;

/* clang-format off */
#define MPD_SAMPLE_READ_OPTIONS_INIT \
    {sizeof(mpd_sample_read_options), 0, MPD_FAIL_IF_ANY, {NULL, NULL}, NULL, NULL, 0, 0, 0, \
     NULL, 0, 0}
/* clang-format on */

/* Looks at the start of an input, and returns true if it is a sample profile. Returns false if
 * the input cannot be read. It also returns false for a pipe, because looking would consume the
 * bytes; read a pipe yourself and pass its bytes as `data`. */
MPD_API bool mpd_sample_recognize(const mpd_input *input);

/* Reads the inputs and adds them up. Each input's format is detected from its content. A sum
 * that would overflow stops at UINT64_MAX, with a warning. The result does not depend on the
 * order of the inputs or on the number of threads. Bad inputs are handled as mpd_merge handles
 * them. */
MPD_API mpd_status mpd_sample_merge(mpd_sample_profile **out, const mpd_input *inputs,
                                    size_t input_count, const mpd_sample_read_options *options,
                                    mpd_error *err);

MPD_API void mpd_sample_free(mpd_sample_profile *profile);

/* Iterates over `root` and all its inlinees at any depth, with each function before its own
 * inlinees. Start with `root` as `at`. The result is the function that follows `at`, or NULL
 * after the last one. */
MPD_API const mpd_sample_function *mpd_sample_next(const mpd_sample_function *root,
                                                   const mpd_sample_function *at);

/* Computes the summary that would be stored in a file of this profile, with LLVM's cutoffs. As
 * in LLVM, all contexts of one function are added up first. */
MPD_API mpd_status mpd_sample_summarize(mpd_sample_summary **out, const mpd_sample_profile *profile,
                                        mpd_error *err);
MPD_API void mpd_sample_summary_free(mpd_sample_summary *summary);

/* These flags are for the extensible format. MPD_SAMPLE_SPLIT also affects the text format. */
typedef enum mpd_sample_write_flag {
    MPD_SAMPLE_COMPRESS = 1,
    MPD_SAMPLE_HASH_NAMES = 2,
    MPD_SAMPLE_SPLIT = 4,        /* functions without inlinees get sections of their own */
    MPD_SAMPLE_WRITE_VTABLES = 8 /* write vtable counts, which clang reads from release 22 */
} mpd_sample_write_flag;

typedef struct mpd_sample_write_options {
    size_t size;
    mpd_sample_format format;
    uint32_t flags; /* bits of mpd_sample_write_flag */
    /* If this is not 0, the functions with the fewest samples are left out until the file has at
     * most this many bytes. */
    uint64_t size_limit;
    mpd_diagnostics diagnostics; /* is told about data that the format cannot hold */
} mpd_sample_write_options;

/* clang-format off */
#define MPD_SAMPLE_WRITE_OPTIONS_INIT \
    {sizeof(mpd_sample_write_options), MPD_SAMPLE_EXTENSIBLE, 0, 0, {NULL, NULL}}
/* clang-format on */

/* Writes to a stream, which need not be seekable, and flushes it. The same data always gives the
 * same bytes. To replace a file safely, get the stream from an mpd_output (<mpdata/write.h>). */
MPD_API mpd_status mpd_sample_write(const mpd_sample_profile *profile, FILE *stream,
                                    const mpd_sample_write_options *options, mpd_error *err);

#endif
