/* Rankings: a profile's contexts, filtered, grouped and sorted. Each context counts once, however
 * many records hold it. Comparisons (diff.h) and exports (export.h) start from a ranking. */
#ifndef MPDATA_RANK_H
#define MPDATA_RANK_H

#include <mpdata/leaf.h>
#include <mpdata/summary.h>

/* What one row stands for. */
typedef enum mpd_grouping {
    MPD_GROUP_CONTEXTS = 0,
    MPD_GROUP_SITES = 1, /* a line and column of a function */
    MPD_GROUP_FUNCTIONS = 2,
    MPD_GROUP_TYPES = 3 /* `leaf.type`; one row has all whose type is unknown */
} mpd_grouping;

typedef enum mpd_rank_order {
    MPD_BY_BYTES = 0,
    MPD_BY_ALLOCATIONS = 1,
    MPD_BY_LIFETIME = 2,
    MPD_BY_DENSITY = 3
} mpd_rank_order;

/* What a caller can say about a function. A context's site is its innermost frame in the program's
 * own code; failing that, in a library; failing that, in the runtime. */
typedef enum mpd_mark {
    MPD_MARK_LIBRARY = 1,
    MPD_MARK_RUNTIME = 2, /* such as the standard library; not together with MPD_MARK_LIBRARY */
    MPD_MARK_FOCUSED = 4,
    MPD_MARK_IGNORED = 8 /* contexts that pass through it are left out */
} mpd_mark;

/* Returns a set of mpd_mark. It is asked at most once about each function. */
typedef uint32_t mpd_mark_fn(void *user, const mpd_function *function);

/* The name to show for a function, which must last until the next call; NULL if memory ran out. */
typedef const char *mpd_name_fn(void *user, const mpd_function *function);

typedef struct mpd_rank_options {
    size_t size;
    const mpd_thresholds *thresholds; /* NULL means LLVM's defaults */
    mpd_mark_fn *mark;                /* NULL marks nothing, so every site is a leaf */
    void *user;
    size_t limit; /* keep only the first rows; 0 keeps all */

    mpd_grouping grouping;
    mpd_rank_order order;
    bool ascending;
    /* For sites and functions: count a context under its site's callers too, once under each.
     * Callers that are further from the program's own code than the site are passed over. */
    bool cumulative;

    /* Filters. A context must pass them all. */
    bool focused_only;        /* it passes through a function with MPD_MARK_FOCUSED */
    bool never_accessed;      /* MPD_E_UNSUPPORTED if no context has an access count */
    uint32_t classes;         /* bit N admits mpd_class N; 0 admits all */
    uint64_t shorter_than_ms; /* its average lifetime is below this; 0 admits all */
} mpd_rank_options;

#define MPD_RANK_OPTIONS_INIT                                                                      \
    {                                                                                              \
        sizeof(mpd_rank_options), NULL, NULL, NULL, 0, MPD_GROUP_CONTEXTS, MPD_BY_BYTES, false,    \
            false, false, false, 0, 0                                                              \
    }

/* One or more contexts. Sums saturate. */
typedef struct mpd_rank_row {
    uint64_t contexts, allocations, bytes, cold_bytes, hot_bytes;
    float lifetime_ms, density; /* averages over the allocations, as mpd_classify takes them */
    mpd_class main_class;       /* the class with the most bytes */

    /* For a function, only `site.function` is set. For a type it is a hash of the name. */
    mpd_frame site;

    /* For a context: its stack, leaf first, as numbers for mpd_ranking_call. */
    const uint32_t *calls;
    size_t call_count;
    size_t site_depth; /* how many frames lie below the site */

    /* Accesses to each 8 bytes of the objects. Cumulative rows and the total have none. */
    const uint64_t *histogram;
    size_t histogram_size;

    mpd_leaf leaf; /* what its contexts have in common; a flag is set if any has it */
} mpd_rank_row;

/* Never changes. It borrows its profile, and lends its rows and frames until it is freed. */
typedef struct mpd_ranking mpd_ranking;

/* Rows that tie come in order of bytes, and then in an order that depends only on the data. */
MPD_API mpd_status mpd_profile_rank(const mpd_profile *profile, const mpd_rank_options *options,
                                    mpd_ranking **out, mpd_error *err);
MPD_API void mpd_ranking_free(mpd_ranking *ranking);

/* NULL past the last row that was kept. */
MPD_API const mpd_rank_row *mpd_ranking_row(const mpd_ranking *ranking, size_t index);

/* These two cover all that passed the filters, whatever the limit. */
MPD_API size_t mpd_ranking_row_count(const mpd_ranking *ranking);
MPD_API const mpd_rank_row *mpd_ranking_total(const mpd_ranking *ranking);

/* A call is one return address: the frames inlined there, innermost first, then the function that
 * holds them. Stacks share few calls, so it pays to work on their numbers, which are below
 * mpd_ranking_call_count. A number that no row uses may have no frames. */
MPD_API const mpd_frame *mpd_ranking_call(const mpd_ranking *ranking, uint32_t call,
                                          size_t *frame_count);
MPD_API size_t mpd_ranking_call_count(const mpd_ranking *ranking);

#endif
