/* Replacing a file all at once. */
#include "base/error.h"
#include "base/random.h"
#include "base/vec.h"

#include <mpdata/write.h>

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct mpd_output {
    FILE *stream;
    char name[PATH_MAX];           /* as the caller gave it */
    char destination[PATH_MAX];    /* with links followed */
    char temporary[PATH_MAX + 32]; /* empty if there is none */
};

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

/* The number of the descriptor that a path such as /dev/stdout leads to, or -1. */
static int descriptor_behind(const char *path) {
    enum {
        MOST_LINKS = 40
    };
    char own[32], link[PATH_MAX], directory[PATH_MAX], target[PATH_MAX];
    snprintf(own, sizeof own, "/proc/%d/fd", (int)getpid());
    snprintf(link, sizeof link, "%s%s", *path == '/' ? "" : "./", path);
    for (int step = 0; step < MOST_LINKS; step++) {
        ssize_t size = readlink(link, target, sizeof target - 1);
        if (size <= 0)
            break;
        target[size] = '\0';
        char *slash = strrchr(link, '/');
        *slash = '\0';
        if (!realpath(*link ? link : "/", directory))
            break;
        if (strcmp(directory, own) == 0)
            return (int)strtol(slash + 1, NULL, 10);
        if (snprintf(link, sizeof link, "%s/%s", *target == '/' ? "" : directory, target) >=
            PATH_MAX)
            break;
    }
    return -1;
}

/* Whoever holds a descriptor would not see a replacement, and has said where to write. */
static int open_existing(const char *path, const struct stat *old, bool *replaces) {
    int held = descriptor_behind(path);
    *replaces = held < 0 && S_ISREG(old->st_mode) && !starts_with(path, "/proc/");
    if (held >= 0)
        return fcntl(held, F_DUPFD_CLOEXEC, 0);
    return *replaces ? -1 : open(path, O_WRONLY | O_TRUNC | O_CLOEXEC);
}

/* Hidden, so that a merge of its directory never takes it for an input. */
static int create_temporary(mpd_output *output, mode_t mode) {
    const char *slash = strrchr(output->destination, '/');
    int directory_size = slash ? (int)(slash + 1 - output->destination) : 0;
    snprintf(output->temporary, sizeof output->temporary, "%.*s.mpdata-%016" PRIx64 ".tmp",
             directory_size, output->destination, mpd_random_seed());
    int descriptor = open(output->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (descriptor < 0)
        output->temporary[0] = '\0';
    return descriptor;
}

static int create_replacement(mpd_output *output, const struct stat *old) {
    if (access(output->name, W_OK) != 0 || !realpath(output->name, output->destination))
        return -1;
    int descriptor = create_temporary(output, 0600);
    if (descriptor < 0)
        return -1;
    /* Only root may give a file away, and some file systems have no modes; neither is a failure. */
    if (fchown(descriptor, old->st_uid, old->st_gid) != 0 &&
        fchown(descriptor, (uid_t)-1, old->st_gid) != 0)
        errno = 0;
    fchmod(descriptor, old->st_mode & 0777);
    return descriptor;
}

static mpd_status open_stream(mpd_output *output, const char *path, mpd_error *err) {
    struct stat old;
    int descriptor = -1;
    if (stat(path, &old) == 0) {
        bool replaces = false;
        descriptor = open_existing(path, &old, &replaces);
        if (replaces)
            descriptor = create_replacement(output, &old);
    } else if (errno == ENOENT && lstat(path, &old) == 0) {
        errno = ENOENT;
        return mpd_fail_errno(err, "%s: not writing through a dangling symbolic link", path);
    } else if (errno == ENOENT && *path) {
        memcpy(output->destination, output->name, sizeof output->name);
        descriptor = create_temporary(output, 0666);
    }
    if (descriptor < 0)
        return mpd_fail_errno(err, "%s: cannot create", path);
    output->stream = fdopen(descriptor, "wb");
    if (output->stream)
        return MPD_OK;
    mpd_status status =
        errno == ENOMEM ? mpd_out_of_memory(err) : mpd_fail_errno(err, "%s: cannot write", path);
    close(descriptor);
    return status;
}

mpd_status mpd_output_open(mpd_output **out, const char *path, mpd_error *err) {
    *out = NULL;
    MPD_TRY(mpd_check_path(path, err));
    mpd_output *output = mpd_new_array(mpd_output, 1);
    MPD_TRY_ALLOC(output, err);
    bool is_stdout = strcmp(path, "-") == 0;
    snprintf(output->name, sizeof output->name, "%s", is_stdout ? "<stdout>" : path);
    output->stream = is_stdout ? stdout : NULL;
    mpd_status status = is_stdout ? MPD_OK : open_stream(output, path, err);
    if (status == MPD_OK)
        *out = output;
    else
        mpd_output_free(output);
    return status;
}

FILE *mpd_output_stream(const mpd_output *output) {
    return output->stream;
}

const char *mpd_output_temporary_path(const mpd_output *output) {
    return output->temporary[0] ? output->temporary : NULL;
}

mpd_status mpd_output_commit(mpd_output *output, bool durable, mpd_error *err) {
    FILE *stream = output->stream;
    if (!stream)
        return mpd_fail(err, MPD_E_MISUSE, "%s: an output is committed only once", output->name);
    bool is_temporary = output->temporary[0];
    if (fflush(stream) != 0 || ferror(stream) ||
        (durable && is_temporary && fsync(fileno(stream)) != 0))
        return mpd_fail_errno(err, "%s: cannot write", output->name);
    output->stream = NULL;
    if (stream != stdout && fclose(stream) != 0)
        return mpd_fail_errno(err, "%s: cannot write", output->name);
    if (is_temporary && rename(output->temporary, output->destination) != 0)
        return mpd_fail_errno(err, "%s: cannot put the file in place", output->name);
    output->temporary[0] = '\0';
    return MPD_OK;
}

void mpd_output_free(mpd_output *output) {
    if (!output)
        return;
    if (output->stream && output->stream != stdout)
        fclose(output->stream);
    if (output->temporary[0])
        unlink(output->temporary);
    free(output);
}
