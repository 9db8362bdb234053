/* Keeps a child recorded although its parent has cleared the environment, and tells `record` of a
 * child that cannot be. These run after vfork, so they allocate only on the stack. */
#include "recorder/obstacles.h"
#include "recorder/shared/programs.h"
#include "recorder/tracker.h"

#include <alloca.h>
#include <errno.h>
#include <stdarg.h>
#include <string.h>
#include <unistd.h>

#define PRELOAD "LD_PRELOAD="
#define DIRECTORY MPD_DIRECTORY_VARIABLE "="

typedef struct launch {
    enum {
        BY_PATH,
        BY_NAME,
        BY_DESCRIPTOR
    } way;
    const char *program;
    int descriptor;
    char *const *arguments;
    /* For posix_spawn. */
    bool spawns;
    pid_t *child;
    const posix_spawn_file_actions_t *actions;
    const posix_spawnattr_t *attributes;
} launch;

static int pass_on(const launch *how, char *const *environment) {
    if (how->spawns)
        return (how->way == BY_NAME ? mpd_next.posix_spawnp : mpd_next.posix_spawn)(
            how->child, how->program, how->actions, how->attributes, how->arguments, environment);
    if (how->way == BY_DESCRIPTOR)
        return mpd_next.fexecve(how->descriptor, how->arguments, environment);
    return (how->way == BY_NAME ? mpd_next.execvpe : mpd_next.execve)(how->program, how->arguments,
                                                                      environment);
}

typedef enum preloading {
    LEAVE,
    ADD,
    REMOVE /* the child's loader would complain on its standard error */
} preloading;

static preloading choose_preloading(const launch *how) {
    if (!*mpd_recorder.directory)
        return LEAVE;
    mpd_obstacle obstacle = MPD_NO_OBSTACLE;
    const bool can_run =
        !how->program || mpd_examine_program(how->program, how->way == BY_NAME, &obstacle);
    const bool can_load = obstacle != MPD_OBSTACLE_FOREIGN && access(mpd_next.own_path, R_OK) == 0;
    if (!obstacle && (!can_load || access(mpd_recorder.directory, X_OK) != 0))
        obstacle = MPD_OBSTACLE_CUT_OFF;
    if (obstacle && can_run)
        mpd_tell_obstacle(mpd_recorder.directory, how->program ? how->program : "a child", obstacle,
                          0);
    return !can_load ? REMOVE : obstacle ? LEAVE : ADD;
}

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

/* Writes LD_PRELOAD with the libraries of `list`, and with ours or without. False if it is empty.
 */
static bool write_preload(char *out, const char *list, bool with_ours) {
    const char *ours = mpd_next.own_path;
    char *const first = stpcpy(out, PRELOAD), *end = stpcpy(first, with_ours ? ours : "");
    for (size_t size; list += strspn(list, " :"), (size = strcspn(list, " :")) != 0; list += size) {
        if (size != strlen(ours) || !starts_with(list, ours))
            end = mempcpy(stpcpy(end, end == first ? "" : ":"), list, size);
    }
    *end = '\0';
    return end != first;
}

static int run(const launch *how, char *const *environment) {
    mpd_ensure_started();
    const int error = errno;
    const preloading choice = choose_preloading(how);
    errno = error;
    const char *preload = "";
    bool has_directory = false;
    size_t count = 0;
    for (; environment && environment[count]; count++) {
        if (starts_with(environment[count], PRELOAD))
            preload = environment[count] + strlen(PRELOAD);
        has_directory |= starts_with(environment[count], DIRECTORY);
    }
    /* Another `mpdata record` may have put its own library there. */
    const bool has_library = strstr(preload, basename(mpd_next.own_path)) != NULL;
    const bool changes_preload = choice == (has_library ? REMOVE : ADD);
    const bool adds_directory = choice == ADD && !has_directory;
    if (!changes_preload && !adds_directory)
        return pass_on(how, environment);

    char **changed = alloca((count + 3) * sizeof *changed), **end = changed;
    for (size_t i = 0; i < count; i++) {
        if (!changes_preload || !starts_with(environment[i], PRELOAD))
            *end++ = environment[i];
    }
    if (changes_preload) {
        *end = alloca(sizeof PRELOAD + strlen(mpd_next.own_path) + 1 + strlen(preload));
        end += write_preload(*end, preload, choice == ADD);
    }
    if (adds_directory) {
        *end = alloca(sizeof DIRECTORY + sizeof mpd_recorder.directory);
        stpcpy(stpcpy(*end++, DIRECTORY), mpd_recorder.directory);
    }
    *end = NULL;
    return pass_on(how, changed);
}

MPD_EXPORT int execve(const char *path, char *const arguments[], char *const environment[]) {
    return run(&(launch){.way = BY_PATH, .program = path, .arguments = arguments}, environment);
}

MPD_EXPORT int execv(const char *path, char *const arguments[]) {
    return run(&(launch){.way = BY_PATH, .program = path, .arguments = arguments}, environ);
}

MPD_EXPORT int execvpe(const char *name, char *const arguments[], char *const environment[]) {
    return run(&(launch){.way = BY_NAME, .program = name, .arguments = arguments}, environment);
}

MPD_EXPORT int execvp(const char *name, char *const arguments[]) {
    return run(&(launch){.way = BY_NAME, .program = name, .arguments = arguments}, environ);
}

MPD_EXPORT int fexecve(int file, char *const arguments[], char *const environment[]) {
    return run(&(launch){.way = BY_DESCRIPTOR, .descriptor = file, .arguments = arguments},
               environment);
}

static int run_list(launch how, const char *first, va_list rest, bool has_environment) {
    va_list counted;
    va_copy(counted, rest);
    size_t count = 0;
    for (const char *argument = first; argument; argument = va_arg(counted, const char *))
        count++;
    va_end(counted);
    char **arguments = alloca((count + 1) * sizeof *arguments);
    arguments[0] = (char *)first;
    for (size_t i = 1; i <= count; i++)
        arguments[i] = va_arg(rest, char *);
    how.arguments = arguments;
    return run(&how, has_environment ? va_arg(rest, char *const *) : environ);
}

#define DEFINE_LIST_FORM(name, its_way, has_environment)                                           \
    MPD_EXPORT int name(const char *program, const char *first, ...) {                             \
        va_list rest;                                                                              \
        va_start(rest, first);                                                                     \
        const int result = run_list((launch){.way = (its_way), .program = program}, first, rest,   \
                                    has_environment);                                              \
        va_end(rest);                                                                              \
        return result;                                                                             \
    }

DEFINE_LIST_FORM(execl, BY_PATH, false)
DEFINE_LIST_FORM(execle, BY_PATH, true)
DEFINE_LIST_FORM(execlp, BY_NAME, false)

#define DEFINE_SPAWN(name, way)                                                                    \
    MPD_EXPORT int name(                                                                           \
        pid_t *child, const char *program, const posix_spawn_file_actions_t *actions,              \
        const posix_spawnattr_t *attributes, char *const arguments[], char *const environment[]) { \
        return run(&(launch){way, program, -1, arguments, true, child, actions, attributes},       \
                   environment);                                                                   \
    }

DEFINE_SPAWN(posix_spawn, BY_PATH)
DEFINE_SPAWN(posix_spawnp, BY_NAME)
