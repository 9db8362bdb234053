/* How recorded processes find `mpdata record`, and what they tell it. */
#ifndef MPD_RECORDER_NOTICE_H
#define MPD_RECORDER_NOTICE_H

#include <stdbool.h>
#include <stdint.h>

/* This variable names the directory that holds the dumps and the socket. */
#define MPD_DIRECTORY_VARIABLE "MPDATA_RECORD_DIRECTORY"
#define MPD_SOCKET_NAME "socket"
#define MPD_DUMP_SUFFIX ".mpdrec"

enum {
    MPD_DIRECTORY_SIZE = 512 /* the most that its path may take */
};

typedef enum mpd_obstacle {
    MPD_NO_OBSTACLE,
    MPD_OBSTACLE_SYSTEM,  /* a system call failed */
    MPD_OBSTACLE_CUT_OFF, /* it cannot reach the library or the directory */
    MPD_OBSTACLE_STATIC,
    MPD_OBSTACLE_PRIVILEGED,
    MPD_OBSTACLE_FOREIGN /* it is for another processor or word size */
} mpd_obstacle;

typedef struct mpd_dump_name {
    char text[48];
} mpd_dump_name;

/* Without an obstacle, the descriptor of the process's shared memory comes with it. */
typedef struct mpd_notice {
    uint32_t obstacle;
    int32_t error; /* for MPD_OBSTACLE_SYSTEM */
    mpd_dump_name dump;
    mpd_dump_name parent; /* the dump of the process that forked this one, or empty */
    char program[256];
} mpd_notice;

/* Binds or connects a socket to the one in the directory. `call` is SYS_bind or SYS_connect. False,
 * with errno, on failure. */
bool mpd_join_socket(long call, long connection, const char *directory);

/* Sends the notice, with `descriptor` unless that is negative. Never waits. False on failure. */
bool mpd_send_notice(const char *directory, const mpd_notice *notice, int descriptor);

/* Ends each text of a notice that has come from another process. */
void mpd_end_texts(mpd_notice *notice);

/* False if no whole notice is waiting. `descriptor` is set to -1 if none came with it. */
bool mpd_receive_notice(int connection, mpd_notice *notice, int *descriptor);

#endif
