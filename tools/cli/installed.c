#include "tools/cli/installed.h"

#include "base/path.h"

#include <stdio.h>
#include <unistd.h>

bool find_installed(char path[PATH_MAX], const char *directory, const char *name) {
    char program[PATH_MAX];
    ssize_t size = readlink("/proc/self/exe", program, sizeof program);
    char *slash = size > 0 ? memrchr(program, '/', (size_t)size) : NULL;
    if (!slash)
        return false;
    *slash = '\0';
    for (int attempt = 0; attempt < 2; attempt++) {
        if (snprintf(path, PATH_MAX, "%s/%s/%s", program, attempt ? directory : ".", name) <
                PATH_MAX &&
            access(path, F_OK) == 0) {
            mpd_tidy_path(path);
            return true;
        }
    }
    return false;
}
