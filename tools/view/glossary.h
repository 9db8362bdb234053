/* What the views know of each function: its label, and how the user's patterns apply to it. */
#ifndef MPDATA_TOOLS_VIEW_GLOSSARY_H
#define MPDATA_TOOLS_VIEW_GLOSSARY_H

#include "tools/cli/console.h"
#include "tools/cli/options.h"

#include <mpdata/names.h>

#include <regex.h>

/* --focus, --ignore, --hide, --all-frames and --full-names. Zeroed by default. */
typedef struct frame_settings {
    text_list focus, ignore, hide;
    bool all_frames, full_names;
} frame_settings;

extern const option_group frame_options;

typedef struct function_info {
    mpd_function about;
    const mpd_profile *profile; /* that `about` comes from */
    char *label;                /* NULL until asked for */
    uint32_t marks;
    bool is_marked;
} function_info;

typedef struct name_pattern {
    regex_t regex;
    const char *text;
    uint32_t mark;
} name_pattern;

typedef struct glossary {
    const frame_settings *settings;
    name_pattern *patterns;
    size_t pattern_count;
    MPD_VEC(function_info) functions; /* by GUID */
    function_info unknown;            /* stands for any other GUID */
    MPD_VEC(const mpd_profile *) profiles;
    mpd_type_labels *types;     /* NULL with --full-names */
    const char *partly_matched; /* a function that a filter matched in only some of its places */
    bool has_names;
    bool out_of_memory; /* some label or mark was wrong; check before reporting success */
} glossary;

/* These two return an exit status. Free the glossary whatever they return. */
int glossary_start(glossary *self, const frame_settings *settings);
/* Borrows the profile's names. Where profiles share a function, the best known one counts. */
int glossary_learn(glossary *self, const mpd_profile *profile);
void glossary_free(glossary *self);

function_info *glossary_find(glossary *self, uint64_t guid);

/* Not yet escaped. */
const char *glossary_label(glossary *self, uint64_t guid);

/* The label of a type's whole name, or NULL for NULL. It is not yet escaped, and it lasts until the
 * next glossary_learn. */
static inline const char *glossary_type_label(const glossary *self, const char *type) {
    return mpd_type_label(self->types, type);
}

/* glossary_label as an mpd_name_fn. */
const char *glossary_name_function(void *names, const mpd_function *function);

/* Returns an exit status. After a success, regfree the pattern's regex. */
int name_pattern_compile(name_pattern *pattern, const char *text, const char *what);
bool name_pattern_matches(glossary *self, const name_pattern *pattern, const mpd_function *function,
                          const char *label);

/* The marks that the user's patterns give to a function, which need not be the profile's. */
uint32_t glossary_pattern_marks(glossary *self, const mpd_function *function, const char *label);

/* A set of mpd_mark. The filters apply here to the function's name alone; see frame_filter.h. */
uint32_t glossary_marks(glossary *self, uint64_t guid);

/* 0 for the program's own code, 1 for a library and 2 for the runtime. */
uint32_t glossary_distance(glossary *self, uint64_t guid);

#endif
