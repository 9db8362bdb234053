/* The side of `mpdata record`: the directory of dumps, and the processes that write them. */
#ifndef MPD_RECORDER_SESSION_H
#define MPD_RECORDER_SESSION_H

#include "recorder/shared/notice.h"
#include "recorder/watch/settle.h"

#include <limits.h>
#include <sys/types.h>

typedef struct mpd_watched {
    mpd_dump_name dump, parent;
    pid_t pid;           /* or 0 if it is unknown */
    int file, memory;    /* the second is -1 if it did not arrive */
    bool has_ended;      /* but is not settled yet */
    uint64_t running_us; /* when it was last known to run */
} mpd_watched;

typedef void mpd_obstacle_fn(void *user, const mpd_notice *notice);

typedef struct mpd_session {
    char outer[PATH_MAX], directory[PATH_MAX];
    int listener;       /* is readable when a notice has come */
    int mailbox, claim; /* the second is the outer directory, which we keep locked */
    MPD_VEC(mpd_watched) watched;
    mpd_obstacle_fn *on_obstacle;
    void *user;
} mpd_session;

/* The clock of `running_us`, and of a dump's `start_us`. */
uint64_t mpd_session_clock_us(void);

/* Makes the directory in `parent`. False, with errno, on failure. */
bool mpd_session_open(mpd_session *session, const char *parent);

/* Takes the notices that have come, and notes which processes have ended. The caller hears at
 * once of the end of its `child`, so that one is taken to have run until now. */
void mpd_session_poll(mpd_session *session, pid_t child);

/* Settles the dumps of the processes that have ended, in their files, and frees their memory. */
void mpd_session_settle(mpd_session *session);

/* A dump as it should be read now. */
typedef struct mpd_session_dump {
    char *path;
    mpd_dump_copy copy; /* is empty if the file itself is final */
    uint32_t flags;
    bool has_rows;
    char program[sizeof((mpd_rec_header){0}.program) + 1];
} mpd_session_dump;

typedef MPD_VEC(mpd_session_dump) mpd_session_dumps;

/* Lists every dump. False, with errno, on failure. */
bool mpd_session_collect(const mpd_session *session, mpd_session_dumps *dumps);
void mpd_session_dumps_free(mpd_session_dumps *dumps);

/* Tells the processes that still run to stop recording. */
void mpd_session_close(mpd_session *session, bool keep_dumps);

#endif
