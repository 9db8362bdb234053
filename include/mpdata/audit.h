/* What a build did with a profile, from the lines that -memprof-report-hinted-sizes leaves in its
 * logs. spec/tuning.md has the rules. */
#ifndef MPDATA_AUDIT_H
#define MPDATA_AUDIT_H

#include <mpdata/match.h>

/* Why cold bytes got no cold hint. */
typedef enum mpd_audit_cause {
    MPD_AUDIT_UNEXPLAINED = 0,
    MPD_AUDIT_NOT_NEW = 1,    /* the call is of malloc or the like */
    MPD_AUDIT_OTHER_CODE = 2, /* code without debug info makes the call */
    MPD_AUDIT_UNMATCHED = 3,  /* the logs name no context of that allocation */
    MPD_AUDIT_THRESHOLDS = 4, /* clang did not find the context cold */
    MPD_AUDIT_SHADOWED = 5,   /* its recorded stack is also that of a context that is not cold */
    MPD_AUDIT_RECURSION = 6,  /* the callers that tell it from such contexts lie beyond recursion */
    MPD_AUDIT_INDIRECT = 7,   /* ...beyond a call with several targets */
    MPD_AUDIT_NO_LINE = 8,    /* ...beyond a call that has no line, or it has none itself */
    MPD_AUDIT_COROUTINE = 9,  /* the profile was not tuned, and names a part of a coroutine */
    MPD_AUDIT_NO_REPORT = 10, /* the logs lack the step that decides, or its line is garbled */
    MPD_AUDIT_DROPPED = 11 /* LLVM claims the hint, but our plug-in finds none in the final code */
} mpd_audit_cause;

/* Keys such as "not_new"; NULL past the last one. */
MPD_API const char *mpd_audit_cause_name(mpd_audit_cause cause);

/* Each context counts once, with its size in the profile. Sums saturate. */
typedef struct mpd_audit_totals {
    uint64_t bytes, cold_bytes;
    uint64_t cold_bytes_matched;     /* the logs name the context */
    uint64_t cold_bytes_hinted;      /* they claim a cold hint for it */
    uint64_t cold_bytes_unconfirmed; /* the part of that which runs through recursion */
    uint64_t not_cold_bytes_hinted_cold;
    uint64_t cold_bytes_lost[24]; /* indexed by mpd_audit_cause */
    /* Lines of the logs. A foreign one has a context or a size that the profile lacks. */
    uint64_t compile_reports, link_reports, foreign_reports, garbled_reports;
    uint64_t hopeless_files; /* of which our plug-in said that no hint can arrive */
    uint64_t plugin_reports; /* its other lines. Without any, nothing has checked LLVM's claims */
    uint64_t unlinked_files; /* in which it saw cold hints, if it saw no link */
} mpd_audit_totals;

/* The cold bytes that one site loses for one cause. */
typedef struct mpd_audit_loss {
    mpd_audit_cause cause;
    uint64_t contexts, bytes;
    mpd_user_frame site;
    mpd_user_frame obstacle; /* the frame that the cause names, in the largest context */
} mpd_audit_loss;

typedef struct mpd_audit mpd_audit;

/* Borrows the profile. The path "-" is standard input. A log may be packed with gzip or zstd, and
 * be in UTF-16. NULL thresholds are LLVM's defaults. */
MPD_API mpd_status mpd_audit_logs(mpd_audit **out, const mpd_profile *profile,
                                  const char *const *paths, size_t path_count,
                                  const mpd_thresholds *thresholds, mpd_error *err);

/* An audit from the profile alone, before any build. It counts as hinted all that the best build
 * could hint, and so is an upper bound. Nothing is matched. */
MPD_API mpd_status mpd_audit_forecast(mpd_audit **out, const mpd_profile *profile,
                                      const mpd_thresholds *thresholds, mpd_error *err);
MPD_API void mpd_audit_free(mpd_audit *audit);

/* These lend their result until the audit is freed. Losses come largest first, and then NULL. */
MPD_API const mpd_audit_totals *mpd_audit_get_totals(const mpd_audit *audit);
MPD_API const mpd_audit_loss *mpd_audit_get_loss(const mpd_audit *audit, size_t index);

#endif
