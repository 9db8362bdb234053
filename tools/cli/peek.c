#include "tools/cli/peek.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static ssize_t copy_start_of_pipe(int descriptor, char *head, size_t size) {
    int copy[2];
    if (pipe2(copy, O_CLOEXEC) != 0)
        return -1;
    ssize_t got = tee(descriptor, copy[1], size, 0);
    got = got > 0 ? read(copy[0], head, size) : -1;
    close(copy[0]);
    close(copy[1]);
    return got;
}

bool peek_at(const char *path, input_test *test) {
    bool is_standard = strcmp(path, "-") == 0;
    struct stat about;
    if ((is_standard ? fstat(STDIN_FILENO, &about) : stat(path, &about)) != 0)
        return false;
    if (S_ISREG(about.st_mode) && !is_standard)
        return test(&(mpd_input){.path = path, .weight = 1});
    char head[1 << 16];
    ssize_t size = -1;
    if (S_ISREG(about.st_mode))
        size = pread(STDIN_FILENO, head, sizeof head, lseek(STDIN_FILENO, 0, SEEK_CUR));
    else if (S_ISFIFO(about.st_mode) && is_standard)
        size = copy_start_of_pipe(STDIN_FILENO, head, sizeof head);
    else if (S_ISFIFO(about.st_mode) && strncmp(path, "/dev/", strlen("/dev/")) == 0) {
        /* Not a named pipe, whose writer would end when it is closed again. */
        int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
        size = descriptor >= 0 && fcntl(descriptor, F_SETFL, 0) == 0
                   ? copy_start_of_pipe(descriptor, head, sizeof head)
                   : -1;
        if (descriptor >= 0)
            close(descriptor);
    }
    return size > 0 && test(&(mpd_input){path, head, (size_t)size, 1});
}
