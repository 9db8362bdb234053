#include "tools/cli/overwriting.h"

#include "base/vec.h"
#include "tools/cli/console.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>
#include <zstd.h>

static MPD_VEC(struct stat) inputs;
static struct stat output;
static const char *output_name; /* NULL unless the output is a file that exists */

static bool may_replace_raw_counters;

bool stat_regular(const char *path, int standard_stream, struct stat *about) {
    return (strcmp(path, "-") == 0 ? fstat(standard_stream, about) : stat(path, about)) == 0 &&
           S_ISREG(about->st_mode);
}

static int refuse(const char *what) {
    return fail("%s is %s, and is left as it is; write to another file", output_name, what);
}

int protect_input(const char *path) {
    struct stat about;
    if (!stat_regular(path, STDIN_FILENO, &about))
        return EXIT_OK;
    if (output_name && is_same_file(&about, &output))
        return refuse("read by this command");
    return mpd_vec_push(&inputs, about) ? EXIT_OK : fail_out_of_memory();
}

int claim_output(const char *path) {
    if (!stat_regular(path, STDOUT_FILENO, &output))
        return EXIT_OK;
    bool is_stream = strcmp(path, "-") == 0;
    output_name = is_stream ? "standard output" : path;
    for (size_t i = 0; i < inputs.count; i++) {
        if (is_same_file(&inputs.items[i], &output))
            return refuse("read by this command");
    }
    file_kind kind = is_stream ? FILE_TEXT : kind_of_file(path);
    if (kind == FILE_ELF || (kind == FILE_SCRIPT && output.st_mode & S_IXUSR))
        return refuse("an executable, or part of one");
    bool is_kept = kind == FILE_RAW || (kind == FILE_RAW_COUNTERS && !may_replace_raw_counters);
    return is_kept ? refuse("a raw profile") : EXIT_OK;
}

void allow_replacing_raw_counters(void) {
    may_replace_raw_counters = true;
}

void forget_inputs(void) {
    free(inputs.items);
}

/* Of either pointer width and byte order. */
static bool is_raw_counters(const char *head) {
    return memcmp(head, "\x81rforpl", 7) == 0 || memcmp(head, "\x81Rforpl", 7) == 0 ||
           memcmp(head, "\xfflprofr", 7) == 0 || memcmp(head, "\xfflprofR", 7) == 0;
}

static bool is_raw(const char *head) {
    return is_raw_counters(head) || memcmp(head, "\x81rforpm", 7) == 0;
}

/* If it cannot be told, it is safer to say yes. */
static bool unpacks_to_raw(int descriptor) {
    char head[8] = "", packed[1 << 14];
    ZSTD_DStream *stream = ZSTD_createDStream();
    ZSTD_outBuffer out = {head, sizeof head, 0};
    bool failed = !stream;
    for (ssize_t size;
         !failed && out.pos < out.size && (size = read(descriptor, packed, sizeof packed)) > 0;) {
        for (ZSTD_inBuffer in = {packed, (size_t)size, 0};
             !failed && in.pos < in.size && out.pos < out.size;)
            failed = ZSTD_isError(ZSTD_decompressStream(stream, &out, &in));
    }
    ZSTD_freeDStream(stream);
    return failed || is_raw(head);
}

file_kind kind_of_file(const char *path) {
    char head[8] = "";
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return FILE_TEXT;
    file_kind kind = FILE_TEXT;
    if (pread(descriptor, head, sizeof head, 0) > 0 && memcmp(head, "\x28\xb5\x2f\xfd", 4) == 0)
        kind = unpacks_to_raw(descriptor) ? FILE_RAW : FILE_PACKED;
    close(descriptor);
    return is_raw_counters(head)                ? FILE_RAW_COUNTERS
           : is_raw(head)                       ? FILE_RAW
           : memcmp(head, "\177ELF", 4) == 0    ? FILE_ELF
           : memcmp(head, "#!", 2) == 0         ? FILE_SCRIPT
           : memcmp(head, "\xfflprofi", 7) == 0 ? FILE_LLVM
           : memcmp(head + 1, "MPD", 3) == 0    ? FILE_MPD
                                                : kind;
}
