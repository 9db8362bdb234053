/* mpdata record: runs a program with libmpdata-record preloaded, and writes its profile. */
#include "recorder/shared/programs.h"
#include "tools/cli/installed.h"
#include "tools/cli/output.h"
#include "tools/commands/commands.h"
#include "tools/commands/record/supervise.h"

#include <errno.h>
#include <fnmatch.h>
#include <string.h>
#include <unistd.h>

#define LIBRARY "libmpdata-record.so"

enum {
    MOST_OBSTACLES_TOLD = 10
};

typedef struct recording {
    mpd_session session;
    run_facts facts;
    mpd_notice told[MOST_OBSTACLES_TOLD];
    size_t told_count;
} recording;

static const char *explain(mpd_obstacle obstacle, int error) {
    switch (obstacle) {
    case MPD_OBSTACLE_CUT_OFF:
        return "it cannot reach " LIBRARY " or the dumps, as after chroot or a change of user";
    case MPD_OBSTACLE_STATIC:
        return "it is linked statically, so no library can be loaded into it; link it dynamically";
    case MPD_OBSTACLE_PRIVILEGED:
        return "it gains privileges when it starts (setuid, setgid or capabilities), so the loader "
               "preloads no library; record a copy without them";
    case MPD_OBSTACLE_FOREIGN:
        return "it is built for another processor or word size than mpdata";
    default:
        return strerror(error);
    }
}

static void tell_obstacle(void *user, const mpd_notice *notice) {
    recording *self = user;
    self->facts.has_obstacles = true;
    for (size_t i = 0; i < self->told_count; i++) {
        if (strcmp(self->told[i].program, notice->program) == 0)
            return;
    }
    if (self->told_count == MOST_OBSTACLES_TOLD)
        return;
    self->told[self->told_count++] = *notice;
    warn("%s is not recorded: %s%s%s", notice->program,
         notice->obstacle == MPD_OBSTACLE_SYSTEM ? "the recorder cannot start in it: " : "",
         explain(notice->obstacle, notice->error),
         self->told_count == MOST_OBSTACLES_TOLD ? "; further programs will not be named" : "");
}

/* A mistake in the output's path must not cost a long run. */
static int check_output(const char *path) {
    if (strcmp(path, "-") == 0 || fnmatch("/dev/std*", path, 0) == 0 ||
        fnmatch("/dev/fd/*", path, 0) == 0 || fnmatch("/proc/self/fd/*", path, 0) == 0)
        return fail_usage("the open streams belong to the program; name a file with -o");
    if (fnmatch("*profdata", path, 0) == 0 || fnmatch("*.yaml", path, 0) == 0)
        return fail_usage("record writes a .mpd file; 'mpdata merge' converts that to others");
    mpd_output *output;
    const int status = open_output(&output, path, true);
    mpd_output_free(output);
    return status;
}

static int open_session(mpd_session *session, const char *chosen) {
    const char *usual = getenv("TMPDIR");
    const char *parent = chosen ? chosen : usual && *usual ? usual : "/tmp";
    return mpd_session_open(session, parent)
               ? EXIT_OK
               : fail("%s: cannot keep the dumps there: %s; name another directory with --dump-dir",
                      parent, strerror(errno));
}

/* LD_PRELOAD cannot hold a space or a colon, so such a path is reached through a link. */
static int make_preloadable(char library[PATH_MAX], const char *directory) {
    char link[PATH_MAX];
    if (!strpbrk(library, " :"))
        return EXIT_OK;
    if (snprintf(link, sizeof link, "%s/" LIBRARY, directory) >= PATH_MAX || strpbrk(link, " :") ||
        symlink(library, link) != 0)
        return fail("%s cannot be preloaded, because its path has a space or a colon", library);
    memcpy(library, link, sizeof link);
    return EXIT_OK;
}

static int record(const record_settings *settings, const text_list *arguments,
                  char library[PATH_MAX]) {
    recording self = {.session = {.on_obstacle = tell_obstacle, .user = &self},
                      .facts.program = arguments->items[0]};
    started_program program;
    int wait_status = 0;
    bool keep_dumps = false;
    int status = open_session(&self.session, settings->dump_dir);
    if (status == EXIT_OK)
        status = make_preloadable(library, self.session.directory);
    if (status == EXIT_OK)
        status = start_program(arguments, library, self.session.directory, &program);
    if (status == EXIT_OK) {
        wait_status = supervise(settings, &self.session, &self.facts, &program);
        status =
            write_recording(settings, &self.session, &self.facts, settings->output, &keep_dumps);
    }
    if (keep_dumps)
        warn("the dumps are kept; 'mpdata merge %s -o FILE.mpd' reads them",
             self.session.directory);
    mpd_session_close(&self.session, keep_dumps);
    return wait_status ? end_like_program(wait_status) : status;
}

static int run(void *user, const text_list *operands) {
    const record_settings *settings = user;
    char library[PATH_MAX];
    if (!operands->count)
        return fail_usage("name the program to run");
    if (!settings->output)
        return fail_usage("name the output with -o FILE.mpd, before the program");
    if (was_given("every") && settings->every <= 0)
        return fail_usage("--every takes a number of seconds above 0");
    if (!find_installed(library, MPDATA_LIBRARY_DIR "/mpdata", LIBRARY))
        return fail("libmpdata-record is not installed with this mpdata; build mpdata with "
                    "-DMPDATA_RECORDER=REQUIRED");
    mpd_obstacle obstacle;
    if (mpd_examine_program(operands->items[0], true, &obstacle) && obstacle)
        return fail("%s cannot be recorded: %s", operands->items[0], explain(obstacle, 0));
    const int status = check_output(settings->output);
    return status == EXIT_OK ? record(settings, operands, library) : status;
}

#define FIELD(name) offsetof(record_settings, name)

static const option options[] = {
    {"o|output", OPTION_TEXT, FIELD(output), "FILE", "write the profile to this .mpd file"},
    {"every", OPTION_REAL, FIELD(every), "SECONDS",
     "also write a snapshot this often; for app.mpd they are named app.1.mpd, app.2.mpd and so on"},
    {"wait", OPTION_FLAG, FIELD(wait), NULL,
     "go on until every process that the program started has ended, as a daemon needs"},
    {"dump-dir", OPTION_TEXT, FIELD(dump_dir), "DIR",
     "keep the working files of the recording under this directory (default: TMPDIR, or /tmp)"},
};

static const option_group own_group = {"Options", options, COUNT_OF(options)};
static const option_use uses[] = {
    {&own_group, 0}, {&input_options, FIELD(input)}, {&threshold_options, FIELD(thresholds)}};
static const record_settings defaults = {.thresholds = THRESHOLDS_UNSET};

const command record_command = {
    .name = "record",
    .operands = "-o OUT.mpd [--] PROGRAM [ARG]...",
    .summary = "run a program and write its heap profile",
    .details =
        "Runs any dynamically linked program, and records what it and its children allocate: the "
        "bytes at the peak, those that are live at the end, and those held on average. The "
        "profile is written even if the program crashes or is killed. A program that was built "
        "with 'mpdata flags instrument --record' also gives access counts, which hints need.\n"
        "The program keeps its streams and its exit status. Signals to mpdata are passed on to "
        "it, except SIGUSR1, which writes a snapshot. All arguments after PROGRAM are its own.",
    .examples = "mpdata record -o sort.mpd sort /etc/passwd\n"
                "mpdata record --every 60 -o server.mpd ./server --port 8080",
    .uses = uses,
    .use_count = COUNT_OF(uses),
    .settings_size = sizeof defaults,
    .defaults = &defaults,
    .run = run,
    .passes_arguments_on = true,
};
