/* A ranking is a table of a profile's contexts, filtered, grouped and sorted. A context is a call
 * stack that allocated, and it counts once, however many records hold it. Comparisons (diff.h),
 * call graphs (graph.h) and exports (export.h) are all made from rankings. */
#ifndef MPDATA_RANK_H
#define MPDATA_RANK_H

#include <mpdata/leaf.h>
#include <mpdata/summary.h>

/* What one row stands for. */
typedef enum mpd_grouping {
    MPD_GROUP_CONTEXTS = 0,
    MPD_GROUP_SITES = 1, /* a line and column of a function */
    MPD_GROUP_FUNCTIONS = 2,
    MPD_GROUP_TYPES = 3 /* an allocated type; one row holds all contexts whose type is unknown */
} mpd_grouping;

/* The figure that rows are sorted by. */
typedef enum mpd_rank_order {
    MPD_BY_BYTES = 0, /* all bytes that were ever allocated */
    MPD_BY_ALLOCATIONS = 1,
    MPD_BY_LIFETIME = 2,
    MPD_BY_DENSITY = 3,
    MPD_BY_PEAK = 4, /* this and the next two are the figures of mpd_usage */
    MPD_BY_LIVE = 5,
    MPD_BY_HELD = 6
} mpd_rank_order;

/* How much memory some contexts had in use. Not every profile has these figures, so ask
 * mpd_profile_certainty before you use them. The layout of this struct is final. */
typedef struct mpd_usage {
    uint64_t peak_bytes; /* in use when the process's heap was at its largest */
    uint64_t live_bytes; /* in use at the end of the run, or at the snapshot */
    uint64_t held_bytes; /* in use on average over the run */
} mpd_usage;

/* What a caller can say about a function. The first two marks decide a context's site, the frame
 * that it is charged to. The site is the innermost frame with neither mark, which is the program's
 * own code. If there is none, it is the innermost library frame, and then the innermost frame. */
typedef enum mpd_mark {
    MPD_MARK_LIBRARY = 1,
    MPD_MARK_RUNTIME = 2, /* such as the standard library; not together with MPD_MARK_LIBRARY */
    MPD_MARK_FOCUSED = 4, /* see `focused_only` */
    MPD_MARK_IGNORED = 8  /* contexts that pass through the function are left out */
} mpd_mark;

/* Returns the function's marks, or-ed together. It is called at most once for each function. */
typedef uint32_t mpd_mark_fn(void *user, const mpd_function *function);

/* Returns more marks for one frame, so that a filter can depend on its file and line. Only
 * MPD_MARK_FOCUSED and MPD_MARK_IGNORED count. It is called at most once for each frame. */
typedef uint32_t mpd_frame_mark_fn(void *user, const mpd_frame *frame);

/* Returns whether to keep the contexts that allocate a type. `type` is NULL if it is unknown. */
typedef bool mpd_type_filter_fn(void *user, const char *type);

/* Returns the name to show for a function, or NULL if memory ran out. The name must stay valid
 * until the next call. */
typedef const char *mpd_name_fn(void *user, const mpd_function *function);

typedef struct mpd_rank_options {
    size_t size;
    /* NULL means LLVM's defaults. mpd_profile_chosen_thresholds gives those of the profile. */
    const mpd_thresholds *thresholds;
    /* With mpd_mark_provenance, a context's site is its innermost frame in the program's own code.
     * With NULL, it is the innermost frame of all. */
    mpd_mark_fn *mark;
    void *user;   /* is passed to `mark`, `mark_frame` and `keeps_type` */
    size_t limit; /* keep only this many rows; 0 keeps all */

    mpd_grouping grouping;
    mpd_rank_order order;
    bool ascending;
    /* For sites and functions: also count a context under each caller of its site, once under each.
     * Runtime callers count only for a runtime site, and library callers only for a library or
     * runtime site. */
    bool cumulative;

    /* The filters. A context is kept only if it passes them all. */
    bool focused_only;              /* it must pass through a frame with MPD_MARK_FOCUSED */
    bool never_accessed;            /* gives MPD_E_UNSUPPORTED if no context has an access count */
    uint32_t classes;               /* bit N admits mpd_class N; 0 admits all */
    uint64_t shorter_than_ms;       /* its average lifetime must be below this; 0 admits all */
    mpd_frame_mark_fn *mark_frame;  /* may be NULL */
    mpd_type_filter_fn *keeps_type; /* NULL admits all */

    /* If not 0, sites or functions that have the same short name and the same place in the source
     * share a row, as the instances of a template do. The row's `site` is then one of them. */
    uint64_t join_instances;
} mpd_rank_options;

#define MPD_RANK_OPTIONS_INIT                                                                      \
    {                                                                                              \
        sizeof(mpd_rank_options), NULL, NULL, NULL, 0, MPD_GROUP_CONTEXTS, MPD_BY_BYTES, false,    \
            false, false, false, 0, 0, NULL, NULL, 0                                               \
    }

/* The figures of one context, or the sums of several. A sum that overflows stays at UINT64_MAX.
 *
 * A profile without access counts has no classes (see mpd_profile_certainty). In its rows `density`
 * is NaN, no bytes are cold or hot, and `main_class` is MPD_WARM, which then means nothing.
 * No context of such a profile passes the filters `classes` and `never_accessed`. */
typedef struct mpd_rank_row {
    uint64_t contexts, allocations, bytes, cold_bytes, hot_bytes;
    float lifetime_ms, density; /* averages over the allocations, as mpd_classify takes them */
    mpd_class main_class;       /* the class with the most bytes */

    /* In a row for a function, only `site.function` is set. In a row for a type, that field holds
     * a hash of the type's name. */
    mpd_frame site;

    /* In a row for a context: its stack, innermost first, as numbers for mpd_ranking_call. */
    const uint32_t *calls;
    size_t call_count;
    size_t site_depth; /* how many frames of the stack come before the site */

    /* The accesses to each 8 bytes of the objects. Cumulative rows and the total have none. */
    const uint64_t *histogram;
    size_t histogram_size;

    mpd_leaf leaf; /* what the row's contexts have in common; a flag is set if any of them has it */
    mpd_usage usage;
} mpd_rank_row;

/* The row's bytes, allocations, or peak, live or held bytes. It is 0 for the two averages. */
MPD_API uint64_t mpd_rank_row_sum(const mpd_rank_row *row, mpd_rank_order which);

/* A ranking never changes. The profile must outlive it, and its rows and frames stay valid until it
 * is freed. */
typedef struct mpd_ranking mpd_ranking;

/* Rows that tie are sorted by bytes, and then in an order that depends only on the data. */
MPD_API mpd_status mpd_profile_rank(const mpd_profile *profile, const mpd_rank_options *options,
                                    mpd_ranking **out, mpd_error *err);
MPD_API void mpd_ranking_free(mpd_ranking *ranking);

/* Returns NULL past the last row that was kept. */
MPD_API const mpd_rank_row *mpd_ranking_row(const mpd_ranking *ranking, size_t index);

/* These two cover everything that passed the filters, whatever the limit. */
MPD_API size_t mpd_ranking_row_count(const mpd_ranking *ranking);
MPD_API const mpd_rank_row *mpd_ranking_total(const mpd_ranking *ranking);

/* Returns false to stop early, which is no failure. The row is valid only during the call. */
typedef bool mpd_row_fn(void *user, const mpd_rank_row *row);

/* Reads the profile again, and gives `visit` a row for each context that passes the ranking's
 * filters, whatever the ranking's limit and grouping. The rows come sorted by stack and are not
 * kept, so memory does not grow with their number. */
MPD_API mpd_status mpd_ranking_each_row(const mpd_ranking *ranking, mpd_row_fn *visit, void *user,
                                        mpd_error *err);

/* A call stands for one return address. Its frames are the functions inlined there, innermost
 * first, and then the function that holds them. Many stacks are made of few distinct calls, so it
 * pays to work on the calls' numbers, which are below mpd_ranking_call_count. A number that no row
 * uses may have no frames. */
MPD_API const mpd_frame *mpd_ranking_call(const mpd_ranking *ranking, uint32_t call,
                                          size_t *frame_count);
MPD_API size_t mpd_ranking_call_count(const mpd_ranking *ranking);

/* Says whether frames are missing from a context's stack just before `row->calls[position]`, and
 * returns NULL if none are. Position 0 lies between the allocator and the first call, and position
 * `row->call_count` lies beyond the outermost call. */
MPD_API const mpd_missing_frames *
mpd_ranking_missing_frames(const mpd_ranking *ranking, const mpd_rank_row *row, size_t position);

#endif
