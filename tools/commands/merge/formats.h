/* The format that a merge writes. */
#ifndef MPDATA_TOOLS_COMMANDS_MERGE_FORMATS_H
#define MPDATA_TOOLS_COMMANDS_MERGE_FORMATS_H

#include "tools/commands/merge/settings.h"

/* The two differ if neither the name nor an option settles the format. */
typedef struct format_choice {
    mpd_format usual, for_counters_alone;
} format_choice;

static inline format_choice only(mpd_format format) {
    return (format_choice){format, format};
}

static inline bool holds_counters(mpd_format format) {
    return format == MPD_FORMAT_LLVM || format == MPD_FORMAT_PGO_TEXT;
}

static inline bool asks_for_llvm(const merge_settings *settings) {
    return settings->for_clang || settings->memprof_version != UINT32_MAX;
}

format_choice choose_format(const merge_settings *settings);

/* For mpd_write_options. */
int32_t choose_memprof_version(const merge_settings *settings, const mpd_profile *profile);

#endif
