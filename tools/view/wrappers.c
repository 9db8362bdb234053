/* A function is taken for a wrapper only if its name says so, and if it allocates blocks of several
 * sizes for several callers. A function like `node_alloc` has the name, but only one size. */
#include "tools/view/wrappers.h"

#include "base/arithmetic.h"
#include "base/buffer.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

enum {
    ROWS_LOOKED_AT = 10,
    MOST_WRAPPERS = 6, /* each costs a pass over the profile */
    LEAST_PERCENT = 10
};

typedef struct word {
    const char *start;
    size_t size;
} word;

/* The last word before `end`, in snake_case or camelCase. */
static word word_before(const char *name, const char *end) {
    while (end > name && !isalpha((unsigned char)end[-1]))
        end--;
    const char *start = end;
    while (start > name && islower((unsigned char)start[-1]))
        start--;
    bool is_capitalized = start < end;
    while (start > name && isupper((unsigned char)start[-1])) {
        start--;
        if (is_capitalized)
            break;
    }
    return (word){start, (size_t)(end - start)};
}

static bool ends_with(word text, const char *ending) {
    size_t size = strlen(ending);
    return text.size >= size && strncasecmp(text.start + text.size - size, ending, size) == 0;
}

static bool is_one_of(word text, const char *const *words) {
    while (*words && (text.size != strlen(*words) || !ends_with(text, *words)))
        words++;
    return *words != NULL;
}

/* As do my_malloc, Pool::allocate, checkedAllocOrDie and get_mem, but not allocate_table. */
static bool sounds_like_wrapper(const char *name) {
    static const char *const modifiers[] = {
        "aligned", "array", "bytes", "checked", "die",  "impl",   "internal", "n",       "nofail",
        "or",      "raw",   "safe",  "usable",  "zero", "zeroed", "wrap",     "wrapper", NULL};
    static const char *const memory[] = {"mem", "memory", NULL};
    word last = word_before(name, name + strlen(name));
    while (is_one_of(last, modifiers))
        last = word_before(name, last.start);
    if (is_one_of(last, memory)) {
        static const char *const verbs[] = {"get", "new", "grab", "obtain", "acquire", NULL};
        word verb = word_before(name, last.start);
        if (is_one_of(verb, verbs))
            return true;
        last = verb;
    }
    if (ends_with(last, "dealloc") || ends_with(last, "deallocate"))
        return false;
    return ends_with(last, "alloc") || ends_with(last, "allocate") || ends_with(last, "strdup") ||
           ends_with(last, "memdup") || ends_with(last, "memalign") || ends_with(last, "getmem");
}

/* The pattern is printed for a shell, and only such names need no quoting in it. */
static bool is_plain_name(const char *label) {
    while (isalnum((unsigned char)*label) || *label == '_' || *label == ':')
        label++;
    return !*label;
}

typedef struct inquiry {
    glossary *names;
    mpd_rank_order figure;               /* the one that the user asked about */
    const char *wrappers[MOST_WRAPPERS]; /* labels; the last is the one under examination */
    size_t count;
} inquiry;

static bool is_listed(const inquiry *self, const char *label) {
    for (size_t i = 0; i < self->count; i++) {
        if (strcmp(self->wrappers[i], label) == 0)
            return true;
    }
    return false;
}

static uint32_t hide_wrappers(void *user, const mpd_function *function) {
    const inquiry *self = user;
    const char *label = glossary_label(self->names, function->guid);
    if (!is_listed(self, label))
        return glossary_distance(self->names, function->guid);
    return MPD_MARK_RUNTIME |
           (strcmp(label, self->wrappers[self->count - 1]) == 0 ? MPD_MARK_FOCUSED : 0);
}

/* Adds the name of the largest row that sounds like a wrapper and has a large share. */
static bool add_suspect(inquiry *self, const mpd_ranking *ranking) {
    uint64_t whole = mpd_rank_row_sum(mpd_ranking_total(ranking), self->figure);
    const mpd_rank_row *row, *other;
    for (size_t i = 0;
         self->count < MOST_WRAPPERS && i < ROWS_LOOKED_AT && (row = mpd_ranking_row(ranking, i));
         i++) {
        const char *label = glossary_label(self->names, row->site.function);
        if (row->leaf.type || glossary_distance(self->names, row->site.function) ||
            is_listed(self, label) || !is_plain_name(label) || !sounds_like_wrapper(label))
            continue;
        uint64_t sum = 0;
        for (size_t j = 0; j < ROWS_LOOKED_AT && (other = mpd_ranking_row(ranking, j)); j++) {
            if (other->site.function == row->site.function)
                sum = mpd_add_saturating(sum, mpd_rank_row_sum(other, self->figure));
        }
        if (sum && sum >= whole / (100 / LEAST_PERCENT)) {
            self->wrappers[self->count++] = label;
            return true;
        }
    }
    return false;
}

static uint64_t average_size(const mpd_rank_row *row) {
    return row->bytes / MPD_MAX(row->allocations, 1);
}

static bool has_several_sizes(const mpd_ranking *callers) {
    const mpd_rank_row *row;
    for (size_t i = 1; (row = mpd_ranking_row(callers, i)); i++) {
        if (average_size(row) != average_size(mpd_ranking_row(callers, 0)))
            return true;
    }
    return false;
}

static void print_suggestion(const inquiry *self) {
    mpd_buffer pattern = {0};
    for (size_t i = 0; i < self->count; i++)
        mpd_put_format(&pattern, "%s%s", i ? "|" : "", self->wrappers[i]);
    if (!pattern.failed)
        note("%s looks like a wrapper of the allocator; to see who calls it, add --hide "
             "'^%s%.*s%s$'",
             self->wrappers[0], self->count > 1 ? "(" : "", (int)pattern.count,
             (const char *)pattern.items, self->count > 1 ? ")" : "");
    self->names->out_of_memory |= pattern.failed;
    free(pattern.items);
}

int suggest_wrappers(const view *from, const view_settings *settings) {
    inquiry self = {.names = from->glossary, .figure = from->figure};
    if (settings->frames.all_frames || settings->frames.full_names)
        return EXIT_OK;
    mpd_rank_options options = MPD_RANK_OPTIONS_INIT;
    options.mark = hide_wrappers;
    options.user = &self;
    options.grouping = MPD_GROUP_FUNCTIONS;
    options.order = from->figure;
    options.focused_only = true;
    size_t confirmed = 0;
    /* A wrapper that is called through another has only one caller, so suspects stay hidden until
     * one of them has several. */
    bool goes_on = add_suspect(&self, from->ranking);
    while (goes_on) {
        mpd_ranking *callers = NULL;
        mpd_error err;
        if (mpd_profile_rank(from->profile, &options, &callers, &err) != MPD_OK)
            return fail_with(&err);
        confirmed = has_several_sizes(callers) ? self.count : confirmed;
        goes_on = add_suspect(&self, callers);
        mpd_ranking_free(callers);
    }
    self.count = confirmed;
    if (confirmed)
        print_suggestion(&self);
    return self.names->out_of_memory ? fail_out_of_memory() : EXIT_OK;
}
