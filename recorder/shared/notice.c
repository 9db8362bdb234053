#include "recorder/shared/notice.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

typedef union control_space {
    char bytes[CMSG_SPACE(sizeof(int))];
    size_t alignment;
} control_space;

static bool join_in(long call, long connection, const char *directory) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    const size_t room = sizeof address.sun_path;
    errno = ENAMETOOLONG;
    return snprintf(address.sun_path, room, "%s/" MPD_SOCKET_NAME, directory) < (int)room &&
           syscall(call, connection, &address, sizeof address) == 0;
}

/* The way through /proc comes first. An address has room for only about 100 bytes, and
 * /proc/net/unix would show every user the directory's secret name. */
bool mpd_join_socket(long call, long connection, const char *directory) {
    const long opened = syscall(SYS_openat, AT_FDCWD, directory, O_PATH | O_CLOEXEC);
    if (opened < 0)
        return false;
    char link[48];
    snprintf(link, sizeof link, "/proc/thread-self/fd/%ld", opened);
    const bool is_joined = join_in(call, connection, link) || join_in(call, connection, directory);
    syscall(SYS_close, opened);
    return is_joined;
}

/* The C library's wrappers would make malloc a point at which a thread can be cancelled. */
bool mpd_send_notice(const char *directory, const mpd_notice *notice, int descriptor) {
    struct iovec content = {(void *)notice, sizeof *notice};
    struct msghdr message = {.msg_iov = &content, .msg_iovlen = 1};
    control_space control = {{0}};
    if (descriptor >= 0) {
        message.msg_control = control.bytes;
        message.msg_controllen = sizeof control.bytes;
        struct cmsghdr *part = CMSG_FIRSTHDR(&message);
        part->cmsg_len = CMSG_LEN(sizeof descriptor);
        part->cmsg_level = SOL_SOCKET;
        part->cmsg_type = SCM_RIGHTS;
        memcpy(CMSG_DATA(part), &descriptor, sizeof descriptor);
    }
    const long connection =
        syscall(SYS_socket, AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (connection < 0)
        return false;
    const bool is_sent = mpd_join_socket(SYS_connect, connection, directory) &&
                         syscall(SYS_sendmsg, connection, &message, MSG_NOSIGNAL) > 0;
    syscall(SYS_close, connection);
    return is_sent;
}

void mpd_end_texts(mpd_notice *notice) {
    notice->dump.text[sizeof notice->dump.text - 1] = '\0';
    notice->parent.text[sizeof notice->parent.text - 1] = '\0';
    notice->program[sizeof notice->program - 1] = '\0';
}

bool mpd_receive_notice(int connection, mpd_notice *notice, int *descriptor) {
    struct iovec content = {notice, sizeof *notice};
    control_space control;
    struct msghdr message = {.msg_iov = &content,
                             .msg_iovlen = 1,
                             .msg_control = control.bytes,
                             .msg_controllen = sizeof control.bytes};
    *descriptor = -1;
    const ssize_t size = recvmsg(connection, &message, MSG_DONTWAIT | MSG_CMSG_CLOEXEC);
    const struct cmsghdr *part = size > 0 ? CMSG_FIRSTHDR(&message) : NULL;
    if (part && part->cmsg_type == SCM_RIGHTS)
        memcpy(descriptor, CMSG_DATA(part), sizeof *descriptor);
    mpd_end_texts(notice);
    return size == sizeof *notice;
}
