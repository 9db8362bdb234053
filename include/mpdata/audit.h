/* Finds out which cold bytes a build has hinted, and why it has lost the rest.
 *
 * An audit reads the logs of a build that was made with `mpdata flags --audit`. In such a build
 * LLVM prints a line for each context that it hints, and mpdata's compiler plug-in checks the final
 * code and prints what it finds. spec/tuning.md describes these lines. */
#ifndef MPDATA_AUDIT_H
#define MPDATA_AUDIT_H

#include <mpdata/match.h>
#include <mpdata/read.h>

/* Why cold bytes got no cold hint. */
typedef enum mpd_audit_cause {
    MPD_AUDIT_UNEXPLAINED = 0, /* none of the other causes fits */
    MPD_AUDIT_NOT_NEW = 1,     /* the program calls malloc or the like, which clang never hints */
    MPD_AUDIT_OTHER_CODE = 2,  /* the allocation is made inside code that has no debug info */
    MPD_AUDIT_UNMATCHED = 3,   /* the logs name no context of this allocation */
    MPD_AUDIT_THRESHOLDS = 4,  /* by clang's thresholds, the context is not cold */
    MPD_AUDIT_SHADOWED = 5,    /* a context that is not cold has all the frames of this one */
    /* The link must follow a context's callers until it can tell the context from those that are
     * not cold. The next three causes lie on that way, and can stop it. So can a caller that has
     * changed or is in another binary, but neither the profile nor the logs show those. */
    MPD_AUDIT_RECURSION = 6,  /* a function that appears twice in the stack */
    MPD_AUDIT_INDIRECT = 7,   /* a call that has several targets */
    MPD_AUDIT_NO_LINE = 8,    /* a call without a line number, which may be the allocation itself */
    MPD_AUDIT_COROUTINE = 9,  /* the stack runs through a coroutine, and the profile is not tuned */
    MPD_AUDIT_NO_REPORT = 10, /* the logs lack the step that decides, or its line is garbled */
    MPD_AUDIT_DROPPED = 11    /* the plug-in finds that the final code has no hint */
} mpd_audit_cause;

/* Returns the cause's key in JSON reports, such as "not_new", or NULL for an unknown cause. */
MPD_API const char *mpd_audit_cause_name(mpd_audit_cause cause);

/* Each context counts once, with the size that the profile gives it. A sum stops at UINT64_MAX. */
typedef struct mpd_audit_totals {
    uint64_t bytes, cold_bytes;
    uint64_t cold_bytes_matched; /* in contexts that the logs name */
    uint64_t cold_bytes_hinted;  /* in contexts for which the logs report a cold hint */
    /* The part of the hinted bytes whose stacks are recursive. The linker reports such hints even
     * when they do not take effect. */
    uint64_t cold_bytes_unconfirmed;
    uint64_t not_cold_bytes_hinted_cold;
    uint64_t cold_bytes_lost[24]; /* indexed by mpd_audit_cause */
    /* These count LLVM's lines in the logs. A foreign line names a context or a size that the
     * profile does not have. A garbled line was mixed with the output of a parallel job. */
    uint64_t compile_reports, link_reports, foreign_reports, garbled_reports;
    uint64_t hopeless_files; /* files from which, says the plug-in, no hint can reach the program */
    uint64_t plugin_reports; /* the plug-in's other lines; if 0, LLVM's reports are unchecked */
    uint64_t unlinked_files; /* files in which the plug-in saw cold hints, if it then saw no link */
} mpd_audit_totals;

/* The cold bytes that one site loses for one cause. A site is the innermost frame of a stack that
 * is in the program's own code. */
typedef struct mpd_audit_loss {
    mpd_audit_cause cause;
    uint64_t contexts, bytes;
    mpd_user_frame site;
    mpd_user_frame obstacle; /* the frame at which the largest of these contexts meets the cause */
} mpd_audit_loss;

typedef struct mpd_audit mpd_audit;

/* Audits the build whose logs are at `paths`. The path "-" is standard input. A log may be
 * compressed with gzip or zstd, and may be in UTF-16. NULL thresholds are LLVM's defaults. The
 * profile must outlive the audit. A profile without access counts gives MPD_E_UNSUPPORTED. */
MPD_API mpd_status mpd_audit_logs(mpd_audit **out, const mpd_profile *profile,
                                  const char *const *paths, size_t path_count,
                                  const mpd_thresholds *thresholds, mpd_error *err);

/* Does the same for logs that are files or bytes in memory. It ignores their weights, and needs the
 * bytes only until it returns. */
MPD_API mpd_status mpd_audit_inputs(mpd_audit **out, const mpd_profile *profile,
                                    const mpd_input *logs, size_t log_count,
                                    const mpd_thresholds *thresholds, mpd_error *err);

/* Makes an audit from the profile alone, before any build. It counts as hinted every context that
 * the best build could hint, so its result is an upper bound. `cold_bytes_matched` stays 0. */
MPD_API mpd_status mpd_audit_forecast(mpd_audit **out, const mpd_profile *profile,
                                      const mpd_thresholds *thresholds, mpd_error *err);
MPD_API void mpd_audit_free(mpd_audit *audit);

/* The results of these two stay valid until the audit is freed. Losses are sorted with the largest
 * first, and an index past the last one gives NULL. */
MPD_API const mpd_audit_totals *mpd_audit_get_totals(const mpd_audit *audit);
MPD_API const mpd_audit_loss *mpd_audit_get_loss(const mpd_audit *audit, size_t index);

#endif
