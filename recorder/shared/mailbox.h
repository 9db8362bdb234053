/* A process that cannot reach the socket, as after chroot, must still be able to say that it is not
 * recorded. So each program maps a small file when it starts, which its forked children inherit. */
#ifndef MPD_RECORDER_MAILBOX_H
#define MPD_RECORDER_MAILBOX_H

#include "recorder/shared/notice.h"

#include <stdatomic.h>

#define MPD_MAILBOX_NAME "mailbox"

enum {
    MPD_MAILBOX_EMPTY,
    MPD_MAILBOX_FILLING,
    MPD_MAILBOX_FULL
};

/* It holds one notice, and drops others until `record` has emptied it. */
typedef struct mpd_mailbox {
    _Atomic uint32_t state;
    mpd_notice notice;
} mpd_mailbox;

#endif
