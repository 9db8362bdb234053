#include "tools/cli/advice.h"

#include "base/arithmetic.h"

#include <mpdata/names.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* By how the message ends. */
static const struct {
    const char *ending, *advice;
} advice[] = {
    {"bad inputs can be skipped", " with --failure-mode=all"},
    {"only with other sample profiles", "; --sample takes those and not the others"},
    {"as a profiled binary", ", with --profiled-binary"},
    {"as a binary directory", ", with --binary-dir"},
    {"link it with a build id", " (-Wl,--build-id)"},
    {"merged into LLVM's format", ", under a name that ends in .profdata"},
    {"keeps them beside heap data", ", and `mpdata show --instr` shows them"},
    {"name the release", " with --for-clang N, or by calling mpdata as llvm-profdata-N"},
    {"name the program", " with --binary-file or --debug-info"},
    {"or fit new ones", " with --thresholds auto"},
    {"accesses to its fields", " (`mpdata flags instrument --record --fields` has the flags)"},
    {"record a build that is instrumented", " (`mpdata flags instrument --record` has the flags)"},
    {"merging the file rebuilds it", " (`mpdata merge`)"},
};

const char *advice_for(const char *message) {
    size_t size = strlen(message);
    for (size_t i = 0; i < MPD_COUNT_OF(advice); i++) {
        size_t ending_size = strlen(advice[i].ending);
        if (size >= ending_size && strcmp(message + size - ending_size, advice[i].ending) == 0)
            return advice[i].advice;
    }
    return "";
}

char *with_readable_name(const char *message) {
    static const char lead[] = "the file that defines ";
    const char *start = strstr(message, lead);
    if (!start)
        return NULL;
    start += strlen(lead);
    size_t size = strcspn(start, " ");
    char *name = strndup(start, size), *label = NULL, *result = NULL;
    if (name && mpd_demangle(name, MPD_NAME_SHORT, &label, NULL) == MPD_OK &&
        asprintf(&result, "%.*s%s%s", (int)(start - message), message, label, start + size) < 0)
        result = NULL;
    free(name);
    free(label);
    return result;
}
