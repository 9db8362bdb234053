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
