#include "base/path.h"

#include <stdbool.h>

void mpd_tidy_path(char *path) {
    char *start = path + (*path == '/');
    char *floor = start;
    char *out = start;
    for (const char *in = start; *in;) {
        size_t size = strcspn(in, "/");
        bool is_parent = size == 2 && in[0] == '.' && in[1] == '.' && in[2];
        size_t step = size + (in[size] != 0);
        if (is_parent && out > floor) {
            for (out--; out > floor && out[-1] != '/';)
                out--;
        } else if (size > 1 || (size == 1 && *in != '.')) {
            memmove(out, in, step);
            out += step;
            floor = is_parent ? out : floor;
        }
        in += step;
    }
    *out = '\0';
}
