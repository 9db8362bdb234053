/* mpdata flags: what clang needs at each step. spec/tuning.md gives the reason for each flag. */
#include "base/buffer.h"
#include "tools/cli/console.h"
#include "tools/cli/installed.h"
#include "tools/cli/overwriting.h"
#include "tools/commands/commands.h"

#include <fnmatch.h>
#include <unistd.h>

/* The first releases of clang that have these. */
enum {
    OLDEST_CLANG = 16,
    HINTS_SINCE = 17,
    HISTOGRAMS_SINCE = 19,
    PLUGIN_SINCE = 19,
    INLINE_HISTOGRAMS_SINCE = 20,
    SIZE_REPORTS_SINCE = 20,
    RUNTIME_OPTIONS_SINCE = 20,
    MORE_TARGETS_SINCE = 22,
    EARLY_PLUGINS_SINCE = 22,
    NEWEST_CLANG = 22,
    FAR_FUTURE_CLANG = 60
};

typedef struct flags_settings {
    bool audit, fields, record, no_allocator, no_plugin, is_static;
    uint32_t clang;
} flags_settings;

typedef struct flag_line {
    const flags_settings *settings;
    mpd_buffer text;
    bool has_quotes;
} flag_line;

static void put_flags(flag_line *line, const char *flags) {
    mpd_put_format(&line->text, " %s", flags);
}

static bool is_plain_in_a_shell(const char *path) {
    for (; *path; path++) {
        if ((unsigned char)*path <= ' ' || strchr("!\"#$&'()*;<>?[\\]^`{|}", *path))
            return false;
    }
    return true;
}

static void put_path(flag_line *line, const char *flag, const char *path) {
    if (is_plain_in_a_shell(path)) {
        mpd_put_format(&line->text, " %s%s", flag, path);
        return;
    }
    line->has_quotes = true;
    mpd_put_format(&line->text, " %s'", flag);
    for (; *path; path++)
        mpd_put(&line->text, *path == '\'' ? "'\\''" : path, *path == '\'' ? 4 : 1);
    mpd_put_text(&line->text, "'");
}

/* One word if it can be: Meson drops a repeated word, which would leave its -Xlinker behind. */
static void put_linker_path(flag_line *line, const char *name, const char *path) {
    char flag[40];
    snprintf(flag, sizeof flag, "%s%s", strchr(path, ',') ? "-Xlinker " : "-Wl,", name);
    put_path(line, flag, path);
}

static int needs_clang(const flag_line *line, uint32_t release, const char *what) {
    return line->settings->clang >= release
               ? EXIT_OK
               : fail_usage("%s clang %" PRIu32 " or later", what, release);
}

/* Both builds must name their frames alike. */
static void put_shared_flags(flag_line *line) {
    char path[PATH_MAX];
    put_flags(line, "-fdebug-info-for-profiling");
    if (find_installed(path, MPDATA_DATA_DIR, "own-strings"))
        put_path(line, "-isystem", path);
    else
        warn("own-strings is not installed with this mpdata, so up to C++17 the bytes of "
             "std::string cannot be hinted");
}

/* The linker and the loader search these unasked, and distributions forbid a run path to one. */
static bool is_system_directory(const char *path) {
    static const char *const patterns[] = {"/lib", "/lib64", "/lib32", "/lib/*-linux-*"};
    char real[PATH_MAX];
    path = realpath(path, real) ? real : path;
    path += strncmp(path, "/usr/", 5) == 0 ? 4 : 0;
    for (size_t i = 0; i < COUNT_OF(patterns); i++) {
        if (fnmatch(patterns[i], path, FNM_PATHNAME) == 0)
            return true;
    }
    return false;
}

/* False if this library of ours is not installed. */
static bool find_library_directory(char path[PATH_MAX], const char *file) {
    if (!find_installed(path, MPDATA_LIBRARY_DIR, file))
        return false;
    *strrchr(path, '/') = '\0';
    return true;
}

/* These flags go to both compiles and links. Of such flags, Meson's checks of the compiler drop
 * those that start with -Wl, or -L, and nothing would then link. */
static int put_our_runtime(flag_line *line) {
    char directory[PATH_MAX];
    if (!find_library_directory(directory, "libmpdata-access.so"))
        return fail("libmpdata-access is not installed with this mpdata; build mpdata with "
                    "-DMPDATA_RECORDER=REQUIRED, or leave out --record to use LLVM's runtime");
    put_flags(line, "-fno-sanitize-link-runtime");
    if (!is_system_directory(directory)) {
        put_path(line, "-Xlinker --library-path=", directory);
        put_path(line, "-Xlinker -rpath=", directory);
    }
    put_flags(line, "-Xlinker --push-state -Xlinker --no-as-needed "
                    "-Xlinker --library=mpdata-access -Xlinker --pop-state");
    return EXIT_OK;
}

static void put_llvms_runtime(flag_line *line) {
    /* A link by the C driver would take operator new from libstdc++, which hides its caller. */
    put_flags(line, "-fsanitize-link-c++-runtime");
    if (line->settings->clang >= RUNTIME_OPTIONS_SINCE)
        put_flags(line, "-mllvm -memprof-runtime-default-options=malloc_context_size=128");
}

static int put_instrument(flag_line *line) {
    const flags_settings *settings = line->settings;
    put_flags(line, "-fmemory-profile -g");
    put_shared_flags(line);
    put_flags(line, "-fno-omit-frame-pointer -mno-omit-leaf-frame-pointer "
                    "-fno-optimize-sibling-calls -mllvm -enable-tail-merge=0 -Wl,--build-id");
    if (!settings->record)
        put_llvms_runtime(line);
    else if (put_our_runtime(line) != EXIT_OK)
        return EXIT_FAILED;
    if (!settings->fields)
        return EXIT_OK;
    put_flags(line,
              "-mllvm -memprof-histogram -fstandalone-debug -fno-vectorize -fno-slp-vectorize");
    /* Without its callbacks, clang 19 keeps the usual counts, which read as a wrong histogram. */
    if (settings->clang < INLINE_HISTOGRAMS_SINCE)
        put_flags(line, "-mllvm -memprof-use-callbacks");
    return needs_clang(line, HISTOGRAMS_SINCE, "--fields needs");
}

/* A missing file is for clang to refuse: printing nothing would build without it. */
static int check_profile(const flag_line *line, const char *path) {
    if (access(path, F_OK) != 0) {
        warn("%s: %s; write it with 'mpdata merge --tune' before you compile", path,
             strerror(errno));
        return EXIT_OK;
    }
    if (kind_of_file(path) != FILE_LLVM)
        return fail("%s is not in LLVM's format, which is the only one that clang reads; write "
                    "that with 'mpdata merge FILE --tune -o FILE.memprofdata'",
                    path);
    uint32_t clang = line->settings->clang, newest = clang >= 21 ? 4 : clang >= 19 ? 3 : 0;
    mpd_profile *profile = NULL;
    mpd_error err;
    if (newest < 4 && mpd_profile_open(&profile, path, NULL, &err) != MPD_OK)
        return fail_with(&err);
    bool is_too_new = profile && mpd_profile_origin(profile)->version > newest;
    mpd_profile_free(profile);
    return is_too_new
               ? fail("%s is too new for clang %" PRIu32 "; merge it with --for-clang %" PRIu32,
                      path, clang, clang)
               : EXIT_OK;
}

/* Both steps take these. */
static void put_hinting_flags(flag_line *line, const char *to_llvm) {
    const flags_settings *settings = line->settings;
    if (settings->audit)
        mpd_put_format(&line->text, " %s-memprof-report-hinted-sizes", to_llvm);
    if (settings->clang >= MORE_TARGETS_SINCE)
        mpd_put_format(&line->text, " %s-module-summary-max-indirect-edges=64", to_llvm);
}

static bool find_plugin_for(uint32_t clang, char path[PATH_MAX]) {
    char name[40];
    snprintf(name, sizeof name, "plugin-llvm-%" PRIu32 ".so", clang);
    return find_installed(path, MPDATA_HELPER_DIR, name);
}

/* False if it is left out. A plug-in fits only the release that it was built with. */
static bool find_plugin(const flags_settings *settings, char path[PATH_MAX]) {
    if (settings->no_plugin)
        return false;
    if (find_plugin_for(settings->clang, path))
        return true;
    uint32_t built = PLUGIN_SINCE;
    while (built < FAR_FUTURE_CLANG && !find_plugin_for(built, path))
        built++;
    char other[120] = "";
    if (built < FAR_FUTURE_CLANG)
        snprintf(other, sizeof other,
                 "its plug-in is for clang %" PRIu32 ", so use that with --for-clang %" PRIu32
                 ", or ",
                 built, built);
    warn("this mpdata has no plug-in for clang %" PRIu32 ", so some hints will be lost though the "
         "log claims them; %sbuild mpdata with the LLVM of your clang (%d or later), or accept the "
         "loss with --no-plugin",
         settings->clang, other, PLUGIN_SINCE);
    return false;
}

static void put_compile_plugin(flag_line *line, const char *plugin, const char *profile) {
    /* Older releases would load it only after they have read its option. Where it can be, this is
     * left out, as clang-tidy obeys it too, and fails unless it is of the plug-in's release. */
    if (line->settings->clang < EARLY_PLUGINS_SINCE)
        put_path(line, "-fplugin=", plugin);
    put_path(line, "-fpass-plugin=", plugin);
    /* Through -Xclang, because the assembler loads no plug-in and would refuse its option. */
    put_path(line, "-Xclang=-mllvm -Xclang=-mpdata-match-again=", profile);
    /* For a distributed ThinLTO back end. The plug-in keeps them from acting on a source file.
     * With one dash, ccache would take the second for -o. */
    put_flags(line, "-mllvm -enable-memprof-context-disambiguation -mllvm --optimize-hot-cold-new");
}

/* -Xclang is joined to its value, which libtool would otherwise take for an option of its own. */
static int put_compile(flag_line *line, const char *profile) {
    char here[PATH_MAX] = "", path[2 * PATH_MAX], plugin[PATH_MAX];
    if (*profile != '/' && !getcwd(here, sizeof here))
        return fail("cannot tell the current directory: %s", strerror(errno));
    snprintf(path, sizeof path, "%s%s%s", here, *here ? "/" : "", profile);
    put_path(line, "-fmemory-profile-use=", path);
    put_path(line, "-Xclang=-fdepfile-entry=", path);
    /* ccache knows no MemProf, but hashes the content of such a list. clang must never read it as
     * one, so it goes to the linker of a device that no build has. */
    put_path(line, "-Xoffload-linker-none -fsanitize-blacklist=", path);
    /* Asking for remarks, though none has this name, keeps line numbers. -gmlt would undo a -g. */
    put_flags(line, "-flto=thin -Xclang=-Rpass-analysis=keep-line-numbers");
    put_shared_flags(line);
    put_hinting_flags(line, "-mllvm ");
    if (find_plugin(line->settings, plugin))
        put_compile_plugin(line, plugin, path);
    return check_profile(line, profile);
}

static int put_link(flag_line *line) {
    put_flags(line, "-flto=thin -fuse-ld=lld -Wl,-mllvm,-enable-memprof-context-disambiguation "
                    "-Wl,-mllvm,-optimize-hot-cold-new -Wl,-mllvm,-supports-hot-cold-new");
    put_hinting_flags(line, "-Wl,-mllvm,");
    /* The plug-in never sees code that comes from the cache, so its hints would count as lost. */
    if (line->settings->audit)
        put_flags(line, "-Wl,--thinlto-cache-dir=");
    char path[PATH_MAX];
    if (find_plugin(line->settings, path))
        put_linker_path(line, "--load-pass-plugin=", path);
    if (line->settings->no_allocator)
        return EXIT_OK;
    if (!find_library_directory(path, "libmpdata-alloc.so"))
        return fail("libmpdata-alloc is not installed with this mpdata; build it again with "
                    "a C++ compiler, or give --no-allocator and link one of your own");
    if (!is_system_directory(path)) {
        put_path(line, "-L", path);
        /* With -static-pie, a program dies of a run path. */
        if (!line->settings->is_static)
            put_linker_path(line, "-rpath=", path);
    }
    /* A static program takes no malloc from a library. */
    if (line->settings->is_static)
        put_flags(line, "-Wl,--wrap=malloc,--wrap=aligned_alloc,--wrap=posix_memalign,"
                        "--wrap=free,--wrap=realloc,--wrap=malloc_usable_size");
    put_flags(line, "-Wl,--push-state,--no-as-needed,-lmpdata-alloc,--pop-state");
    return EXIT_OK;
}

static int put_step(flag_line *line, const text_list *operands) {
    const flags_settings *settings = line->settings;
    const char *step = operands->count ? operands->items[0] : "";
    bool is_compile = strcmp(step, "compile") == 0, is_instrument = strcmp(step, "instrument") == 0;
    if ((!is_compile && !is_instrument && strcmp(step, "link") != 0) ||
        operands->count != 1U + is_compile)
        return fail_usage("name a step: instrument, compile FILE.memprofdata, or link");
    if ((settings->fields || settings->record) && !is_instrument)
        return fail_usage("--%s is only for the step instrument",
                          settings->fields ? "fields" : "record");
    if (settings->is_static && strcmp(step, "link") != 0)
        return fail_usage("--static is only for the step link");
    if (settings->clang < OLDEST_CLANG)
        return fail_usage("--for-clang takes a release from %d", OLDEST_CLANG);
    if (is_instrument)
        return put_instrument(line);
    int status = needs_clang(line, HINTS_SINCE, "hints need");
    if (status == EXIT_OK && settings->audit)
        status = needs_clang(line, SIZE_REPORTS_SINCE, "--audit needs");
    if (status != EXIT_OK)
        return status;
    return is_compile ? put_compile(line, operands->items[1]) : put_link(line);
}

static int run(void *settings, const text_list *operands) {
    flag_line line = {.settings = settings};
    int status = put_step(&line, operands);
    if (status == EXIT_OK && line.text.failed)
        status = fail_out_of_memory();
    /* Build systems pass one set to both compiler and linker, perhaps with -Werror. */
    if (status == EXIT_OK)
        printf("--start-no-unused-arguments%.*s --end-no-unused-arguments\n", (int)line.text.count,
               (const char *)line.text.items);
    if (status == EXIT_OK && line.has_quotes)
        note("a path is quoted, which make and CMake understand; a shell needs eval");
    free(line.text.items);
    return status;
}

#define FIELD(name) offsetof(flags_settings, name)

static const option options[] = {
    {"record", OPTION_FLAG, FIELD(record), NULL,
     "for instrument: build the program for 'mpdata record'; without this, the program uses LLVM's "
     "runtime and writes a raw profile for 'mpdata merge'"},
    {"fields", OPTION_FLAG, FIELD(fields), NULL,
     "for instrument: also count the accesses within each object, which 'mpdata fields' needs"},
    {"audit", OPTION_FLAG, FIELD(audit), NULL,
     "for compile and link: make the build print the reports that 'mpdata audit' reads"},
    {"static", OPTION_FLAG, FIELD(is_static), NULL,
     "for link: the program is linked with -static or -static-pie"},
    {"no-allocator", OPTION_FLAG, FIELD(no_allocator), NULL,
     "for link: leave out libmpdata-alloc, because your own allocator takes the hints"},
    {"no-plugin", OPTION_FLAG, FIELD(no_plugin), NULL,
     "leave out mpdata's compiler plug-in, which keeps hints that LLVM would lose"},
    {"for-clang", OPTION_NUMBER, FIELD(clang), "N",
     "print the flags for release N of clang (default: 22)"},
};

static const option_group own_group = {"Options", options, COUNT_OF(options)};
static const option_use uses[] = {{&own_group, 0}};
static const flags_settings defaults = {.clang = NEWEST_CLANG};

const command flags_command = {
    .name = "flags",
    .operands = "instrument | compile FILE.memprofdata | link",
    .summary = "print clang's flags for a build that is profiled, or that gets hints",
    .details =
        "Prints flags for clang, which you can pass on with $(...) in any build system. Giving "
        "clang hints takes two builds, and both need the same -O level and macros.\n"
        "The first build counts the accesses to memory. Compile and link it with the flags of "
        "'instrument --record', and run it under 'mpdata record'. Then 'mpdata merge --tune' turns "
        "its profile into FILE.memprofdata.\n"
        "The second build is the one that gets the hints. Compile it with the flags of 'compile "
        "FILE.memprofdata', and link it with those of 'link'.",
    .examples = "mpdata flags instrument --record\n"
                "mpdata flags compile app.memprofdata --audit\n"
                "mpdata flags link --audit",
    .uses = uses,
    .use_count = COUNT_OF(uses),
    .settings_size = sizeof defaults,
    .defaults = &defaults,
    .run = run,
};
