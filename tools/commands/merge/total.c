#include "tools/commands/merge/total.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static bool is_unchanged(const total_file *total) {
    struct stat now;
    return stat(total->path, &now) == 0 ? total->existed && is_same_file(&now, &total->before)
                                        : !total->existed;
}

/* Not flock, which a script may hold around this command. Where there are no locks, total_close
 * still notices a race. */
total_file total_lock(const char *path) {
    total_file total = {.path = path, .lock = -1};
    while (strcmp(path, "-") != 0 && (total.existed = stat_regular(path, -1, &total.before))) {
        struct flock whole = {.l_type = F_WRLCK};
        total.lock = open(path, O_RDWR | O_CLOEXEC);
        if (total.lock < 0 || fstat(total.lock, &total.before) != 0)
            break;
        if (fcntl(total.lock, F_OFD_SETLK, &whole) != 0 && (errno == EAGAIN || errno == EACCES)) {
            note("waiting for another merge into %s", path);
            fcntl(total.lock, F_OFD_SETLKW, &whole);
        }
        if (is_unchanged(&total))
            break;
        total_release(&total);
    }
    return total;
}

void total_release(total_file *total) {
    if (total->lock >= 0)
        close(total->lock);
    total->lock = -1;
}

void total_find_among(total_file *total, const input_list *inputs) {
    bool is_stream = strcmp(total->path, "-") == 0;
    for (size_t i = 0; !total->is_input && i < inputs->count; i++) {
        const char *path = inputs->items[i].path;
        total->is_input =
            is_the_output(inputs, path) || (!is_stream && strcmp(path, total->path) == 0);
    }
}

int total_check(const total_file *total, const input_list *inputs, file_kind written) {
    bool is_stream = strcmp(total->path, "-") == 0;
    if (!total->is_input || !inputs->output_exists)
        return EXIT_OK;
    file_kind found = is_stream ? FILE_TEXT : kind_of_file(total->path);
    if (console.is_llvm_profdata && !is_stream &&
        (found == FILE_RAW_COUNTERS || found == FILE_TEXT || found == FILE_LLVM)) {
        allow_replacing_raw_counters();
        return EXIT_OK;
    }
    if (found == FILE_RAW || found == FILE_RAW_COUNTERS ||
        found == FILE_ELF) /* opening the output says so */
        return EXIT_OK;
    if (is_stream || found != written)
        return fail(
            "%s is an input, and is left as it is; a merge adds only to a file in the format "
            "that it writes",
            is_stream ? "standard output" : total->path);
    return EXIT_OK;
}

int total_open(const total_file *total, mpd_output **out, bool is_binary) {
    int status = open_output(out, total->path, is_binary);
    if (status == EXIT_OK && total->is_input && !mpd_output_temporary_path(*out) &&
        (total->existed || strcmp(total->path, "-") == 0))
        return fail("%s is an input, and cannot be replaced through a descriptor",
                    total->existed ? total->path : "standard output");
    return status;
}

int total_close(const total_file *total, mpd_output *output, int status) {
    if (!total->is_input)
        return close_output(output, status);
    if (status == EXIT_OK && mpd_output_temporary_path(output) && !is_unchanged(total))
        status = fail("%s was replaced by another process during this merge, and is left as it is; "
                      "merge again",
                      total->path);
    return close_output_durably(output, status);
}
