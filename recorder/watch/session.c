#include "recorder/watch/session.h"

#include "base/arithmetic.h"
#include "recorder/shared/live_layout.h"
#include "recorder/shared/mailbox.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum {
    NOTICE_PATIENCE_MS = 2000 /* for a process that loses its CPU between connecting and sending */
};

uint64_t mpd_session_clock_us(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000 + (uint64_t)now.tv_nsec / 1000;
}

static bool make_directory(char path[PATH_MAX], const char *parent, const char *name) {
    errno = ENAMETOOLONG;
    if (snprintf(path, PATH_MAX, "%s/%sXXXXXX", parent, name) < MPD_DIRECTORY_SIZE && mkdtemp(path))
        return true;
    *path = '\0';
    return false;
}

/* Only root's children can become other users. They must be able to add dumps, so the directory is
 * open to whoever knows its name, which the outer one keeps secret. */
static bool open_to_other_users(const mpd_session *session) {
    char socket_path[PATH_MAX + sizeof MPD_SOCKET_NAME];
    snprintf(socket_path, sizeof socket_path, "%s/" MPD_SOCKET_NAME, session->directory);
    return geteuid() != 0 ||
           (chmod(socket_path, 0666) == 0 && fchmod(session->mailbox, 0666) == 0 &&
            chmod(session->directory, S_ISVTX | 0733) == 0 && chmod(session->outer, 0711) == 0);
}

static bool empty_mailbox(const mpd_session *session) {
    const mpd_mailbox empty = {MPD_MAILBOX_EMPTY, {0}};
    /* The state goes last, or a new notice could be overwritten. */
    const size_t at = offsetof(mpd_mailbox, notice);
    return pwrite(session->mailbox, &empty.notice, sizeof empty.notice, (off_t)at) > 0 &&
           pwrite(session->mailbox, &empty, at, 0) > 0;
}

static bool make_mailbox(mpd_session *session) {
    char path[PATH_MAX + sizeof MPD_MAILBOX_NAME];
    snprintf(path, sizeof path, "%s/" MPD_MAILBOX_NAME, session->directory);
    session->mailbox = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    return session->mailbox >= 0 && empty_mailbox(session);
}

/* systemd removes old files from /tmp, except under a directory that is locked. */
static void claim_directory(mpd_session *session) {
    session->claim = open(session->outer, O_RDONLY | O_CLOEXEC);
    if (session->claim >= 0)
        flock(session->claim, LOCK_SH | LOCK_NB);
}

bool mpd_session_open(mpd_session *session, const char *parent) {
    char absolute[PATH_MAX];
    session->mailbox = session->claim = -1;
    session->listener = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (session->listener < 0 || !realpath(parent, absolute) ||
        !make_directory(session->outer, absolute, "mpdata-"))
        return false;
    claim_directory(session);
    return make_directory(session->directory, session->outer, "") && make_mailbox(session) &&
           mpd_join_socket(SYS_bind, session->listener, session->directory) &&
           listen(session->listener, SOMAXCONN) == 0 && open_to_other_users(session);
}

static bool is_dump_name(const char *name) {
    const char *suffix = strrchr(name, '.');
    return suffix && strcmp(suffix, MPD_DUMP_SUFFIX) == 0 && !strchr(name, '/');
}

/* A child with fewer rights must not make us write to another file. */
static int open_dump(const mpd_session *session, const char *name) {
    char path[PATH_MAX + NAME_MAX + 1];
    struct stat about;
    snprintf(path, sizeof path, "%s/%s", session->directory, name);
    const int file = open(path, O_RDWR | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (file < 0 || (fstat(file, &about) == 0 && S_ISREG(about.st_mode) && about.st_nlink == 1))
        return file;
    close(file);
    errno = EINVAL;
    return -1;
}

static void close_if_open(int file) {
    if (file >= 0)
        close(file);
}

static void take_notice(mpd_session *session, int connection) {
    mpd_notice notice;
    mpd_watched added = {.file = -1};
    struct ucred peer = {0};
    socklen_t size = sizeof peer;
    getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &size);
    poll(&(struct pollfd){connection, POLLIN, 0}, 1, NOTICE_PATIENCE_MS);
    if (mpd_receive_notice(connection, &notice, &added.memory)) {
        if (notice.obstacle)
            session->on_obstacle(session->user, &notice);
        else if (is_dump_name(notice.dump.text))
            added.file = open_dump(session, notice.dump.text);
        added.dump = notice.dump;
        added.parent = notice.parent;
        added.pid = peer.pid;
    }
    if (added.file < 0 || !mpd_vec_push(&session->watched, added)) {
        close_if_open(added.file);
        close_if_open(added.memory);
    }
}

static void check_mailbox(const mpd_session *session) {
    mpd_mailbox box;
    if (pread(session->mailbox, &box, sizeof box, 0) != sizeof box || box.state != MPD_MAILBOX_FULL)
        return;
    empty_mailbox(session);
    mpd_end_texts(&box.notice);
    session->on_obstacle(session->user, &box.notice);
}

/* A process holds a shared lock on its dump until it ends or calls exec. */
static bool is_in_use(int file) {
    return flock(file, LOCK_EX | LOCK_NB) != 0;
}

void mpd_session_poll(mpd_session *session, pid_t child) {
    for (int connection;
         (connection = accept4(session->listener, NULL, NULL, SOCK_CLOEXEC)) >= 0;) {
        take_notice(session, connection);
        close(connection);
    }
    check_mailbox(session);
    const uint64_t now_us = mpd_session_clock_us();
    for (size_t i = session->watched.count; i-- > 0;) {
        mpd_watched *process = &session->watched.items[i];
        if (process->has_ended)
            continue;
        process->has_ended = !is_in_use(process->file);
        if (!process->has_ended || process->pid == child)
            process->running_us = now_us;
        /* Its earlier dumps ended with an exec. */
        if (process->pid == child)
            child = -1;
    }
}

static bool settle(mpd_dump_copy *copy, const mpd_watched *process) {
    mpd_rec_header *header = mpd_header_of(copy);
    const uint64_t end_us = process->has_ended ? process->running_us : mpd_session_clock_us();
    if (!(header->flags & MPD_REC_EXITED) && end_us > header->start_us)
        header->now_us = MPD_MAX(header->now_us, end_us - header->start_us);
    header->flags |= process->has_ended ? 0 : MPD_REC_SNAPSHOT;
    return mpd_settle(copy, process->file, process->memory);
}

static bool settle_copy(mpd_dump_copy *copy, const mpd_watched *process) {
    return mpd_copy_dump(copy, process->file) && settle(copy, process);
}

static bool write_range(int file, const mpd_dump_copy *copy, size_t start, size_t end) {
    for (ssize_t written; start < end; start += (size_t)written) {
        written = pwrite(file, copy->items + start, end - start, (off_t)start);
        if (written <= 0)
            return false;
    }
    return true;
}

/* New rows go first, as only they need room on the disk. The dump stays unsettled without them. */
static bool write_back(int file, const mpd_dump_copy *copy) {
    mpd_rec_header old;
    return pread(file, &old, sizeof old, 0) == sizeof old && old.used <= copy->count &&
           write_range(file, copy, old.used, copy->count) && write_range(file, copy, 0, old.used);
}

static const mpd_watched *find_watched(const mpd_session *session, const char *dump) {
    for (size_t i = 0; i < session->watched.count; i++) {
        if (strcmp(session->watched.items[i].dump.text, dump) == 0)
            return &session->watched.items[i];
    }
    return NULL;
}

/* Only histograms add rows, so any other dump is settled where it lies. */
static bool settle_file(const mpd_watched *process, const mpd_rec_header *header) {
    mpd_dump_copy copy = {0};
    void *mapped =
        header->flags & MPD_REC_HISTOGRAMS
            ? MAP_FAILED
            : mmap(NULL, header->used, PROT_READ | PROT_WRITE, MAP_SHARED, process->file, 0);
    if (mapped != MAP_FAILED)
        copy = (mpd_dump_copy){mapped, header->used, header->used};
    const bool done = mapped != MAP_FAILED
                          ? settle(&copy, process)
                          : settle_copy(&copy, process) && write_back(process->file, &copy);
    const bool is_settled = done && mpd_header_of(&copy)->flags & MPD_REC_SETTLED;
    if (mapped != MAP_FAILED)
        munmap(mapped, header->used);
    else
        free(copy.items);
    return done && ftruncate(process->file, (off_t)copy.count) == 0 && is_settled;
}

static void settle_ended(const mpd_session *session, const mpd_watched *process) {
    mpd_rec_header header;
    const mpd_watched *parent = find_watched(session, process->parent.text);
    if (mpd_read_dump_header(&header, process->file) && settle_file(process, &header) && parent &&
        header.flags & MPD_REC_ACCESSES)
        mpd_hand_back_counts(process->memory, parent->memory, header.flags & MPD_REC_HISTOGRAMS);
}

static void release(const mpd_watched *process) {
    close(process->file);
    close_if_open(process->memory);
}

/* Children go before their parents, to which they hand counts back. */
void mpd_session_settle(mpd_session *session) {
    for (size_t i = session->watched.count; i-- > 0;) {
        mpd_watched *process = &session->watched.items[i];
        if (!process->has_ended)
            continue;
        settle_ended(session, process);
        release(process);
        memmove(process, process + 1, (--session->watched.count - i) * sizeof *process);
    }
}

/* A file without a header belongs to a process that is just starting, or was killed then. */
static bool collect_dump(const mpd_session *session, const char *name, mpd_session_dumps *dumps) {
    const mpd_watched *known = find_watched(session, name);
    mpd_watched process = known ? *known : (mpd_watched){.memory = -1};
    process.file = open_dump(session, name);
    if (process.file < 0)
        return errno == ENOENT;
    mpd_rec_header header;
    mpd_session_dump dump = {0};
    bool done = true;
    if (mpd_read_dump_header(&header, process.file)) {
        process.has_ended |= !known && !is_in_use(process.file);
        dump.flags = header.flags | (process.has_ended ? 0 : MPD_REC_SNAPSHOT);
        dump.has_rows = header.used > header.header_size;
        memcpy(dump.program, header.program, sizeof header.program);
        if (asprintf(&dump.path, "%s/%s", session->directory, name) < 0)
            dump.path = NULL;
        done = dump.path && ((!known && process.has_ended) || settle_copy(&dump.copy, &process)) &&
               mpd_vec_push(dumps, dump);
    }
    if (!done) {
        free(dump.path);
        free(dump.copy.items);
    }
    close(process.file);
    return done;
}

bool mpd_session_collect(const mpd_session *session, mpd_session_dumps *dumps) {
    DIR *directory = opendir(session->directory);
    bool done = directory != NULL;
    for (const struct dirent *entry; done && (entry = readdir(directory));)
        done = !is_dump_name(entry->d_name) || collect_dump(session, entry->d_name, dumps);
    if (directory)
        closedir(directory);
    return done;
}

void mpd_session_dumps_free(mpd_session_dumps *dumps) {
    for (size_t i = 0; i < dumps->count; i++) {
        free(dumps->items[i].path);
        free(dumps->items[i].copy.items);
    }
    free(dumps->items);
}

/* If this fails, the process goes on recording, which does no harm. */
static bool abandon(const mpd_watched *process) {
    const uint32_t yes = 1;
    return pwrite(process->memory, &yes, sizeof yes, offsetof(mpd_live_header, is_abandoned)) > 0;
}

void mpd_session_close(mpd_session *session, bool keep_dumps) {
    for (size_t i = 0; i < session->watched.count; i++) {
        abandon(&session->watched.items[i]);
        release(&session->watched.items[i]);
    }
    free(session->watched.items);
    close_if_open(session->listener);
    close_if_open(session->mailbox);
    close_if_open(session->claim);
    DIR *directory = opendir(session->directory);
    for (const struct dirent *entry; directory && (entry = readdir(directory));) {
        if (!keep_dumps || !is_dump_name(entry->d_name))
            unlinkat(dirfd(directory), entry->d_name, 0);
    }
    if (directory)
        closedir(directory);
    rmdir(session->directory);
    rmdir(session->outer);
}
