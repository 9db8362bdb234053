#include "tools/view/glossary.h"

#include "base/search.h"
#include "base/sort.h"
#include "tools/view/names.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define FIELD(name) offsetof(frame_settings, name)

static const option frame_option_list[] = {
    {"focus", OPTION_LIST, FIELD(focus), "REGEX",
     "keep only stacks with a function whose name or file matches"},
    {"ignore", OPTION_LIST, FIELD(ignore), "REGEX",
     "leave out stacks with a function whose name or file matches"},
    {"hide", OPTION_LIST, FIELD(hide), "REGEX",
     "charge the callers of matching functions, such as your own wrappers of malloc"},
    {"all-frames", OPTION_FLAG, FIELD(all_frames), NULL, "treat library code like your own"},
    {"full-names", OPTION_FLAG, FIELD(full_names), NULL,
     "keep template arguments and parameters in names"},
};

const option_group frame_options = {"Functions", frame_option_list, COUNT_OF(frame_option_list)};

static int compile_patterns(glossary *self, const text_list *texts, const char *flag,
                            uint32_t mark) {
    for (size_t i = 0; i < texts->count; i++) {
        name_pattern *pattern = &self->patterns[self->pattern_count];
        *pattern = (name_pattern){.text = texts->items[i], .mark = mark};
        int problem = regcomp(&pattern->regex, pattern->text, REG_EXTENDED | REG_NOSUB);
        if (problem == REG_ESPACE)
            return fail_out_of_memory();
        if (problem) {
            char reason[128];
            regerror(problem, &pattern->regex, reason, sizeof reason);
            return fail_usage("%s '%s' is not a regular expression: %s", flag, pattern->text,
                              reason);
        }
        self->pattern_count++;
    }
    return EXIT_OK;
}

int glossary_start(glossary *self, const frame_settings *settings) {
    *self = (glossary){.settings = settings, .unknown.about.name = "(no stack)"};
    size_t count = settings->focus.count + settings->ignore.count + settings->hide.count;
    self->patterns = calloc(count + 1, sizeof *self->patterns);
    if (!self->patterns)
        return fail_out_of_memory();
    int status = compile_patterns(self, &settings->focus, "--focus", MPD_MARK_FOCUSED);
    if (status == EXIT_OK)
        status = compile_patterns(self, &settings->ignore, "--ignore", MPD_MARK_IGNORED);
    if (status == EXIT_OK)
        status = compile_patterns(self, &settings->hide, "--hide", MPD_MARK_RUNTIME);
    return status;
}

static int compare_guids(const void *left, const void *right) {
    uint64_t a = ((const function_info *)left)->about.guid;
    uint64_t b = ((const function_info *)right)->about.guid;
    return (a > b) - (a < b);
}

/* Among the first `count`. */
static function_info *search(const glossary *self, size_t count, uint64_t guid) {
    function_info *functions = self->functions.items;
    size_t index;
    MPD_SEARCH(index, 0, count, functions[index].about.guid < guid);
    return index < count && functions[index].about.guid == guid ? &functions[index] : NULL;
}

typedef struct lesson {
    glossary *glossary;
    const mpd_profile *profile;
    size_t known_before;
} lesson;

static bool learn_function(void *user, const mpd_function *function) {
    lesson *self = user;
    glossary *known = self->glossary;
    function_info learned = {.about = *function, .profile = self->profile};
    if (function->file && !*function->file)
        learned.about.file = NULL;
    known->has_names |= function->name != NULL;
    function_info *info = search(known, self->known_before, function->guid);
    if (info && (function->file || (function->name && !info->about.name))) {
        info->about = learned.about;
        info->profile = learned.profile;
    }
    known->out_of_memory |= !info && !mpd_vec_push(&known->functions, learned);
    return !known->out_of_memory;
}

int glossary_learn(glossary *self, const mpd_profile *profile) {
    mpd_error err;
    lesson learned = {self, profile, self->functions.count};
    if (mpd_profile_each_function(profile, learn_function, &learned, &err) != MPD_OK)
        return fail_with(&err);
    if (self->out_of_memory)
        return fail_out_of_memory();
    mpd_sort(self->functions.items, self->functions.count, sizeof(function_info), compare_guids);
    return EXIT_OK;
}

void glossary_free(glossary *self) {
    for (size_t i = 0; i < self->pattern_count; i++)
        regfree(&self->patterns[i].regex);
    for (size_t i = 0; i < self->functions.count; i++)
        free(self->functions.items[i].label);
    free(self->unknown.label);
    free(self->patterns);
    free(self->functions.items);
}

function_info *glossary_find(glossary *self, uint64_t guid) {
    function_info *entry = search(self, self->functions.count, guid);
    return entry ? entry : &self->unknown;
}

const char *glossary_label(glossary *self, uint64_t guid) {
    function_info *entry = glossary_find(self, guid);
    if (!entry->label)
        entry->label = function_label(&entry->about, self->settings->full_names);
    self->out_of_memory |= !entry->label;
    return entry->label ? entry->label : "?";
}

static bool regex_matches(glossary *self, const regex_t *regex, const char *text) {
    errno = 0;
    bool matches = regexec(regex, text, 0, NULL, 0) == 0;
    /* glibc reports running out of memory as a failure to match. */
    self->out_of_memory |= !matches && errno == ENOMEM;
    return matches;
}

/* A name that was pasted whole matches, although "operator[]" is not that regular expression. */
static bool pattern_matches(glossary *self, const name_pattern *pattern,
                            const mpd_function *function) {
    const char *label = glossary_label(self, function->guid);
    return strcmp(pattern->text, label) == 0 ||
           (function->name && strcmp(pattern->text, function->name) == 0) ||
           regex_matches(self, &pattern->regex, label) ||
           (function->file && regex_matches(self, &pattern->regex, function->file));
}

uint32_t glossary_marks(glossary *self, uint64_t guid) {
    function_info *entry = glossary_find(self, guid);
    if (entry->is_marked)
        return entry->marks;
    uint32_t marks = self->settings->all_frames ? 0 : mpd_mark_provenance(NULL, &entry->about);
    for (size_t i = 0; i < self->pattern_count; i++) {
        if (pattern_matches(self, &self->patterns[i], &entry->about))
            marks |= self->patterns[i].mark;
    }
    if (marks & MPD_MARK_RUNTIME)
        marks &= ~(uint32_t)MPD_MARK_LIBRARY;
    entry->marks = marks;
    entry->is_marked = true;
    return marks;
}

uint32_t glossary_distance(glossary *self, uint64_t guid) {
    return glossary_marks(self, guid) & (MPD_MARK_LIBRARY | MPD_MARK_RUNTIME);
}
