/* Reading a MODULE. IR goes through mpdata-ir, whose input and outputs are files in memory: a
 * module may come from a pipe, and nothing can block or be left behind. */
#include "tools/commands/match/modules.h"
#include "tools/cli/console.h"
#include "tools/cli/inputs.h"
#include "tools/cli/installed.h"
#include "tools/cli/options.h"
#include "tools/cli/overwriting.h"
#include "tools/cli/text_files.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <limits.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define HELPER "mpdata-ir"

typedef struct module_job {
    const char *name; /* in messages */
    int files[3];     /* the helper's standard input, output and error */
} module_job;

static int fail_errno(const module_job *job, const char *action) {
    return fail("%s: cannot %s: %s", job->name, action, strerror(errno));
}

static int copy_all(const module_job *job, int from, int to) {
    char block[1 << 16];
    for (ssize_t size; (size = read(from, block, sizeof block)) != 0;) {
        if (size < 0)
            return fail_errno(job, "read");
        for (ssize_t done = 0, step; done < size; done += step) {
            step = write(to, block + done, (size_t)(size - done));
            if (step < 0)
                return fail_errno(job, "keep a copy in memory");
        }
    }
    return lseek(to, 0, SEEK_SET) == 0 ? EXIT_OK : fail_errno(job, "read");
}

/* A plain file is used as it is, since a limit on file sizes also applies to a copy. */
static int fetch(module_job *job, const char *path) {
    for (size_t i = 0; i < COUNT_OF(job->files); i++) {
        job->files[i] = memfd_create("module", MFD_CLOEXEC);
        if (job->files[i] < 0)
            return fail_errno(job, "make a file in memory");
    }
    int input = strcmp(path, "-") == 0 ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    if (input < 0)
        return fail_errno(job, "open");
    struct stat about;
    if (fstat(input, &about) == 0 && S_ISREG(about.st_mode) && lseek(input, 0, SEEK_CUR) == 0) {
        close(job->files[STDIN_FILENO]);
        job->files[STDIN_FILENO] = input;
        return EXIT_OK;
    }
    int status = copy_all(job, input, job->files[STDIN_FILENO]);
    close(input);
    return status;
}

/* The start of a file, as a string. */
static void read_head(int file, char *head, size_t size) {
    ssize_t got = pread(file, head, size - 1, 0);
    head[got > 0 ? got : 0] = '\0';
}

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

/* Bitcode, bare or wrapped, or text that begins as only IR does. */
static bool is_ir(const char *head) {
    static const char *const starts[] = {"BC\xc0\xde",
                                         "\xde\xc0\x17\x0b",
                                         ";",
                                         "/*",
                                         "@",
                                         "!",
                                         "$",
                                         "target ",
                                         "define ",
                                         "declare ",
                                         "module ",
                                         "attributes ",
                                         "source_filename"};
    while (isspace((unsigned char)*head))
        head++;
    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        if (starts_with(head, starts[i]))
            return true;
    }
    return *head == '%' && !starts_with(head, "%YAML") && !starts_with(head, "%TAG");
}

/* Returns an errno. */
static int spawn_helper(const module_job *job, char *helper, pid_t *child) {
    char standard_input[] = "-";
    char *arguments[] = {helper, standard_input, NULL};
    posix_spawn_file_actions_t actions;
    int error = posix_spawn_file_actions_init(&actions);
    if (error)
        return error;
    for (int i = 0; !error && i < (int)COUNT_OF(job->files); i++)
        error = posix_spawn_file_actions_adddup2(&actions, job->files[i], i);
    if (!error)
        error = posix_spawn(child, helper, &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

static int run_helper(const module_job *job) {
    char helper[PATH_MAX];
    if (!find_installed(helper, MPDATA_HELPER_DIR, HELPER))
        return fail("%s: reading LLVM IR needs " HELPER
                    ", which is not installed with this mpdata; install the mpdata-ir package, "
                    "build mpdata again with llvm-22-dev, or give a YAML call-site list",
                    job->name);
    pid_t child = 0;
    int outcome;
    errno = spawn_helper(job, helper, &child);
    if (errno || waitpid(child, &outcome, 0) < 0)
        return fail_errno(job, "run " HELPER);
    if (WIFSIGNALED(outcome))
        return fail("%s: " HELPER " ended with '%s'; the module may be damaged", job->name,
                    strsignal(WTERMSIG(outcome)));
    char said[1024];
    read_head(job->files[STDERR_FILENO], said, sizeof said);
    said[strcspn(said, "\n")] = '\0';
    if (WEXITSTATUS(outcome) != 0)
        return fail("%s: %s", job->name, *said ? said : HELPER " failed");
    if (*said)
        warn("%s: %s", job->name, said);
    return EXIT_OK;
}

static int read_list(const module_job *job, int file, mpd_module **out) {
    struct stat about;
    if (fstat(file, &about) != 0)
        return fail_errno(job, "read");
    size_t size = (size_t)about.st_size;
    void *data = size ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0) : NULL;
    if (data == MAP_FAILED)
        return fail_errno(job, "read");
    mpd_error err;
    mpd_status status = mpd_module_open_memory(out, data, size, &err);
    if (data)
        munmap(data, size);
    return status == MPD_OK ? EXIT_OK : fail("%s: %s", job->name, err.message);
}

static int convert(const module_job *job, mpd_module **out) {
    char head[4096];
    read_head(job->files[STDIN_FILENO], head, sizeof head);
    if (starts_with(head, "\177ELF"))
        return fail("%s: this is machine code; a MODULE is LLVM IR or a YAML call-site list, and a "
                    "raw profile's program goes after --profiled-binary",
                    job->name);
    if (!is_ir(head))
        return read_list(job, job->files[STDIN_FILENO], out);
    int status = run_helper(job);
    return status == EXIT_OK ? read_list(job, job->files[STDOUT_FILENO], out) : status;
}

int read_module(mpd_module **out, const char *path) {
    module_job job = {strcmp(path, "-") == 0 ? "standard input" : path, {-1, -1, -1}};
    int status = protect_input(path);
    if (status == EXIT_OK)
        status = fetch(&job, path);
    if (status == EXIT_OK)
        status = convert(&job, out);
    for (size_t i = 0; i < COUNT_OF(job.files) && job.files[i] >= 0; i++)
        close(job.files[i]);
    return status;
}

/* A build directory holds much else, so text counts only under the name of IR or of a list. */
static bool is_module_file(const char *path, size_t *machine_code) {
    char head[4096] = "";
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return true; /* reading it will say why not */
    read_head(file, head, sizeof head);
    close(file);
    const char *dot = strrchr(path, '.'), *ending = dot ? dot : "";
    *machine_code += starts_with(head, "\177ELF");
    return starts_with(head, "BC\xc0\xde") || strcmp(ending, ".ll") == 0 ||
           strcmp(ending, ".bc") == 0 ||
           ((strcmp(ending, ".yaml") == 0 || strcmp(ending, ".yml") == 0) &&
            strstr(head, "Functions:"));
}

int find_modules(const char *path, text_list *paths, text_list *owned) {
    struct stat about;
    if (strcmp(path, "-") == 0 || stat(path, &about) != 0 || !S_ISDIR(about.st_mode))
        return text_list_add(paths, path) ? EXIT_OK : EXIT_FAILED;
    char *roots[] = {(char *)path, NULL};
    FTS *tree = fts_open(roots, FTS_LOGICAL | FTS_NOCHDIR, compare_file_names);
    if (!tree)
        return fail("%s: cannot list: %s", path, strerror(errno));
    size_t known = paths->count, machine_code = 0;
    int status = EXIT_OK;
    const FTSENT *entry = NULL;
    while (status == EXIT_OK && (entry = fts_read(tree))) {
        if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR)
            status = fail("%s: cannot list: %s", entry->fts_path, strerror(entry->fts_errno));
        if (entry->fts_info != FTS_F || !is_module_file(entry->fts_path, &machine_code))
            continue;
        char *copy = strdup(entry->fts_path);
        status = own(owned, copy) && text_list_add(paths, copy) ? EXIT_OK : EXIT_FAILED;
    }
    if (!entry && errno)
        status = fail("%s: cannot list: %s", path, strerror(errno));
    fts_close(tree);
    if (status == EXIT_OK && paths->count == known)
        return fail("%s: the directory holds no LLVM IR%s", path,
                    machine_code ? ", only machine code; compile with -flto=thin" : "");
    return status;
}
