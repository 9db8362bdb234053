/* How recorded processes find `mpdata record`, and what they tell it. */
#ifndef MPD_RECORDER_NOTICE_H
#define MPD_RECORDER_NOTICE_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/un.h>

/* This variable names the directory that holds the dumps and the socket. */
#define MPD_DIRECTORY_VARIABLE "MPDATA_RECORD_DIRECTORY"
#define MPD_DUMP_SUFFIX ".mpdrec"

typedef enum mpd_obstacle {
    MPD_NO_OBSTACLE,
    MPD_OBSTACLE_SYSTEM, /* a system call failed */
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

/* False if the directory's name is too long for a socket. */
bool mpd_socket_address(struct sockaddr_un *address, const char *directory);

/* Sends the notice, with `descriptor` unless that is negative. Never waits. */
void mpd_send_notice(const char *directory, const mpd_notice *notice, int descriptor);

/* False if no whole notice is waiting. `descriptor` is set to -1 if none came with it. */
bool mpd_receive_notice(int connection, mpd_notice *notice, int *descriptor);

#endif
