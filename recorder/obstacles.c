#include "recorder/obstacles.h"

#include "recorder/shared/mailbox.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

static mpd_mailbox *mailbox;

void mpd_obstacles_set_up(const char *directory) {
    char path[MPD_DIRECTORY_SIZE + sizeof "/" MPD_MAILBOX_NAME];
    stpcpy(stpcpy(path, directory), "/" MPD_MAILBOX_NAME);
    const int file = (int)syscall(SYS_openat, AT_FDCWD, path, O_RDWR | O_CLOEXEC);
    if (file < 0)
        return;
    void *mapped = mmap(NULL, sizeof *mailbox, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    mailbox = mapped == MAP_FAILED ? NULL : mapped;
    syscall(SYS_close, file);
}

void mpd_tell_obstacle(const char *directory, const char *program, mpd_obstacle obstacle,
                       int error) {
    mpd_notice notice = {.obstacle = obstacle, .error = error};
    strncpy(notice.program, program, sizeof notice.program - 1);
    uint32_t empty = MPD_MAILBOX_EMPTY;
    if (!mpd_send_notice(directory, &notice, -1) && mailbox &&
        atomic_compare_exchange_strong(&mailbox->state, &empty, MPD_MAILBOX_FILLING)) {
        mailbox->notice = notice;
        mailbox->state = MPD_MAILBOX_FULL;
    }
}
