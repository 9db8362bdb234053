#include "tools/commands/merge/formats.h"

#include <string.h>

static bool ends_with(const char *text, const char *end) {
    size_t size = strlen(text);
    return size >= strlen(end) && strcmp(text + size - strlen(end), end) == 0;
}

format_choice choose_format(const merge_settings *settings) {
    if (settings->format != FORMAT_UNSET)
        return only(settings->format > MPD_FORMAT_YAML ? MPD_FORMAT_PGO_TEXT
                                                       : (mpd_format)settings->format);
    /* Under LLVM's name, that of the output says nothing. */
    const char *path = settings->output && !console.is_llvm_profdata ? settings->output : "";
    bool is_binary = settings->binary || settings->extbinary;
    if (ends_with(path, ".proftext") && !settings->text && !is_binary)
        return only(MPD_FORMAT_PGO_TEXT);
    if (ends_with(path, ".yaml") || ends_with(path, ".yml"))
        return only(MPD_FORMAT_YAML);
    if (settings->text)
        return (format_choice){MPD_FORMAT_YAML, MPD_FORMAT_PGO_TEXT};
    if (ends_with(path, ".mpd"))
        return only(MPD_FORMAT_MPD);
    if (ends_with(path, ".memprofdata") || ends_with(path, ".profdata") ||
        asks_for_llvm(settings) || settings->full_schema || is_binary || settings->tune ||
        settings->previous_version || console.is_llvm_profdata)
        return only(MPD_FORMAT_LLVM);
    return (format_choice){MPD_FORMAT_MPD, MPD_FORMAT_LLVM};
}

enum {
    LLVM_DEFAULT_MEMPROF = 3,
    NEWEST_MEMPROF = -1,
    RAW_OF_CLANG_18 = 3
};

int32_t choose_memprof_version(const merge_settings *settings, const mpd_profile *profile) {
    if (!console.is_llvm_profdata || settings->memprof_version != UINT32_MAX ||
        release_to_write_for(settings))
        return (int32_t)settings->memprof_version;
    const mpd_origin *origin = mpd_profile_origin(profile);
    if (origin->format == MPD_FORMAT_RAW && origin->version <= RAW_OF_CLANG_18)
        return 0; /* the only one that those releases read */
    /* LLVM's default has no room for callees and data accesses. */
    bool may_have_those =
        settings->tune || origin->format == MPD_FORMAT_YAML || origin->format == MPD_FORMAT_MPD ||
        (origin->format == MPD_FORMAT_LLVM && origin->version > LLVM_DEFAULT_MEMPROF);
    return may_have_those ? NEWEST_MEMPROF : LLVM_DEFAULT_MEMPROF;
}
