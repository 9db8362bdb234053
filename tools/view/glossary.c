#include "tools/view/glossary.h"

#include "base/arithmetic.h"
#include "base/search.h"
#include "base/sort.h"
#include "tools/view/names.h"

#include <stdlib.h>
#include <string.h>

#define FIELD(name) offsetof(frame_settings, name)

static const option frame_option_list[] = {
    {"focus", OPTION_LIST, FIELD(focus), "REGEX",
     "keep only the stacks with a frame whose function or file matches; also takes FILE:LINE"},
    {"ignore", OPTION_LIST, FIELD(ignore), "REGEX",
     "leave out the stacks with a frame whose function or file matches; also takes FILE:LINE"},
    {"hide", OPTION_LIST, FIELD(hide), "REGEX",
     "charge allocations to the callers of matching functions, such as your wrappers of malloc"},
    {"all-frames", OPTION_FLAG, FIELD(all_frames), NULL,
     "charge allocations to library code as well as to your own"},
    {"full-names", OPTION_FLAG, FIELD(full_names), NULL,
     "show the whole names of functions and types, with all arguments"},
};

const option_group frame_options = {"Functions", frame_option_list, COUNT_OF(frame_option_list)};

int name_pattern_compile(name_pattern *pattern, const char *text, const char *what) {
    *pattern = (name_pattern){.text = text};
    return compile_regex(&pattern->regex, text, what);
}

static int compile_patterns(glossary *self, const text_list *texts, const char *flag,
                            uint32_t mark) {
    for (size_t i = 0; i < texts->count; i++) {
        int status =
            name_pattern_compile(&self->patterns[self->pattern_count], texts->items[i], flag);
        if (status != EXIT_OK)
            return status;
        self->patterns[self->pattern_count++].mark = mark;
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

static int learn_types(glossary *self, const mpd_profile *profile) {
    mpd_error err;
    if (!mpd_vec_push(&self->profiles, profile))
        return fail_out_of_memory();
    mpd_type_labels_free(self->types);
    if (mpd_type_labels_new(self->profiles.items, self->profiles.count, &self->types, &err) !=
        MPD_OK)
        return fail_with(&err);
    return EXIT_OK;
}

int glossary_learn(glossary *self, const mpd_profile *profile) {
    mpd_error err;
    lesson learned = {self, profile, self->functions.count};
    if (mpd_profile_each_function(profile, learn_function, &learned, &err) != MPD_OK)
        return fail_with(&err);
    if (self->out_of_memory)
        return fail_out_of_memory();
    mpd_sort(self->functions.items, self->functions.count, sizeof(function_info), compare_guids);
    return self->settings->full_names ? EXIT_OK : learn_types(self, profile);
}

void glossary_free(glossary *self) {
    for (size_t i = 0; i < self->pattern_count; i++)
        regfree(&self->patterns[i].regex);
    for (size_t i = 0; i < self->functions.count; i++)
        free(self->functions.items[i].label);
    free(self->unknown.label);
    free(self->patterns);
    free(self->profiles.items);
    mpd_type_labels_free(self->types);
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

/* A name that was pasted whole matches, although "operator[]" is not that regular expression. */
bool name_pattern_matches(glossary *self, const name_pattern *pattern, const mpd_function *function,
                          const char *label) {
    return strcmp(pattern->text, label) == 0 ||
           (function->name && strcmp(pattern->text, function->name) == 0) ||
           regex_matches(&pattern->regex, label, &self->out_of_memory) ||
           (function->file && regex_matches(&pattern->regex, function->file, &self->out_of_memory));
}

uint32_t glossary_pattern_marks(glossary *self, const mpd_function *function, const char *label) {
    uint32_t marks = 0;
    for (size_t i = 0; i < self->pattern_count; i++) {
        if (name_pattern_matches(self, &self->patterns[i], function, label))
            marks |= self->patterns[i].mark;
    }
    return marks;
}

/* --hide applies to a function's file too, but a filter must look at each frame's own file. */
static uint32_t user_marks(glossary *self, const mpd_function *function, const char *label) {
    const mpd_function name_alone = {.name = function->name};
    uint32_t marks = 0;
    for (size_t i = 0; i < self->pattern_count; i++) {
        const name_pattern *pattern = &self->patterns[i];
        bool hides = pattern->mark == MPD_MARK_RUNTIME;
        if (name_pattern_matches(self, pattern, hides ? function : &name_alone, label))
            marks |= pattern->mark;
    }
    return marks;
}

/* A name that several files define, as a library and one that interposes on it do, is as near to
 * the program's own code as the nearest of those files. */
static uint32_t provenance_of(glossary *self, const function_info *entry) {
    enum {
        MOST_PLACES = 16
    };
    mpd_place places[MOST_PLACES];
    size_t count = 0;
    mpd_function function = entry->about;
    if (!function.file && entry->profile)
        self->out_of_memory |=
            mpd_profile_places(entry->profile, &(mpd_frame){.function = function.guid},
                               MPD_GROUP_FUNCTIONS, places, MOST_PLACES, &count, NULL) != MPD_OK;
    if (count == 0 || count > MOST_PLACES)
        return mpd_mark_provenance(NULL, &function);
    uint32_t nearest = MPD_MARK_RUNTIME;
    for (size_t i = 0; i < count; i++) {
        function.file = places[i].file;
        uint32_t mark = mpd_mark_provenance(NULL, &function);
        nearest = MPD_MIN(nearest, mark);
    }
    return nearest;
}

uint32_t glossary_marks(glossary *self, uint64_t guid) {
    function_info *entry = glossary_find(self, guid);
    if (entry->is_marked)
        return entry->marks;
    uint32_t marks = self->settings->all_frames ? 0 : provenance_of(self, entry);
    if (self->pattern_count)
        marks |= user_marks(self, &entry->about, glossary_label(self, guid));
    if (marks & MPD_MARK_RUNTIME)
        marks &= ~(uint32_t)MPD_MARK_LIBRARY;
    entry->marks = marks;
    entry->is_marked = true;
    return marks;
}

const char *glossary_name_function(void *names, const mpd_function *function) {
    return glossary_label(names, function->guid);
}

uint32_t glossary_distance(glossary *self, uint64_t guid) {
    return glossary_marks(self, guid) & (MPD_MARK_LIBRARY | MPD_MARK_RUNTIME);
}
