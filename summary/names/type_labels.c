/* Labels for the types of some profiles. Types that would share a label get longer ones. */
#include "base/search.h"
#include "format/profile.h"
#include "summary/names/type_text.h"

#include <mpdata/names.h>

enum {
    MOST_NEIGHBOURS = 32 /* on each side, that a label shows its difference from */
};

/* From the shortest to the one that no two types share. */
typedef enum label_form {
    SHORT,
    WITH_DIFFERENCES,       /* as they appear in the respelled names */
    WITH_EXACT_DIFFERENCES, /* as they appear in the whole names */
    WHOLE
} label_form;

typedef struct labelled {
    const char *name;   /* first, for mpd_compare_text */
    const char *source; /* what the label is an elision of */
    const char *label;
    label_form form;
} labelled;

struct mpd_type_labels {
    MPD_VEC(labelled) types; /* by name */
    mpd_arena storage;
    mpd_buffer text;
};

static bool keep_text(mpd_type_labels *self, const char **out) {
    *out = self->text.failed ? NULL
                             : mpd_arena_copy(&self->storage, self->text.items, self->text.count);
    return *out != NULL;
}

static bool label_shortly(mpd_type_labels *self, labelled *type) {
    if (!mpd_type_is_well_nested(type->name))
        return true;
    type->form = SHORT;
    mpd_type_respell(&self->text, type->name);
    if (!keep_text(self, &type->source))
        return false;
    mpd_type_elide(&self->text, type->source, NULL, 0);
    return keep_text(self, &type->label);
}

static int compare_sources(const void *left, const void *right) {
    return strcmp(((const labelled *)left)->source, ((const labelled *)right)->source);
}

static int compare_labels(const void *left, const void *right) {
    return strcmp(((const labelled *)left)->label, ((const labelled *)right)->label);
}

static size_t common_size(const char *a, const char *b) {
    size_t size = 0;
    while (a[size] && a[size] == b[size])
        size++;
    return size;
}

/* The types share a label. Each gets one that shows where it first differs from the others. */
static bool tell_apart(mpd_type_labels *self, labelled *types, size_t count) {
    for (labelled *type = types; type < types + count; type++) {
        type->form += type->form < WHOLE;
        type->source = type->form == WITH_DIFFERENCES ? type->source : type->name;
    }
    mpd_sort(types, count, sizeof *types, compare_sources);
    for (size_t i = 0; i < count; i++) {
        types[i].label = types[i].name;
        if (types[i].form == WHOLE)
            continue;
        size_t pins[2 * MOST_NEIGHBOURS + 1], pin_count = 0;
        for (size_t j = i - MPD_MIN(i, MOST_NEIGHBOURS); j < count && j <= i + MOST_NEIGHBOURS; j++)
            pins[pin_count++] = common_size(types[i].source, types[j].source);
        mpd_type_elide(&self->text, types[i].source, pins, pin_count);
        if (!keep_text(self, &types[i].label))
            return false;
    }
    return true;
}

static bool label_all(mpd_type_labels *self) {
    labelled *types = self->types.items;
    if (!types)
        return true;
    size_t count = self->types.count =
        mpd_sort_unique(types, self->types.count, sizeof *types, mpd_compare_text);
    for (size_t i = 0; i < count; i++) {
        if (!label_shortly(self, &types[i]))
            return false;
    }
    for (bool has_shared = true; has_shared;) {
        has_shared = false;
        mpd_sort(types, count, sizeof *types, compare_labels);
        for (size_t first = 0, end = 1; first < count; first = end++) {
            while (end < count && compare_labels(&types[first], &types[end]) == 0)
                end++;
            has_shared |= end - first > 1;
            if (end - first > 1 && !tell_apart(self, types + first, end - first))
                return false;
        }
    }
    mpd_sort(types, count, sizeof *types, mpd_compare_text);
    return true;
}

static mpd_status add_types_of(mpd_type_labels *self, const mpd_profile *profile, mpd_error *err) {
    MPD_TRY(mpd_profile_need_section(profile, MPD_SECTION_LEAVES, err));
    const mpd_leaves *leaves = &profile->tables.leaves;
    for (size_t i = 0; i < leaves->rows.count; i++) {
        const char *name = leaves->rows.items[i].type ? leaves->rows.items[i].type->name : NULL;
        MPD_TRY_ALLOC(!name || mpd_vec_push(&self->types, (labelled){name, name, name, WHOLE}),
                      err);
    }
    return MPD_OK;
}

mpd_status mpd_type_labels_new(const mpd_profile *const *profiles, size_t profile_count,
                               mpd_type_labels **out, mpd_error *err) {
    mpd_type_labels *self = mpd_new_array(mpd_type_labels, 1);
    mpd_status status = self ? MPD_OK : mpd_out_of_memory(err);
    for (size_t i = 0; status == MPD_OK && i < profile_count; i++)
        status = add_types_of(self, profiles[i], err);
    if (status == MPD_OK && !label_all(self))
        status = mpd_out_of_memory(err);
    *out = status == MPD_OK ? self : NULL;
    if (status != MPD_OK)
        mpd_type_labels_free(self);
    return status;
}

void mpd_type_labels_free(mpd_type_labels *labels) {
    if (!labels)
        return;
    free(labels->types.items);
    free(labels->text.items);
    mpd_arena_free(&labels->storage);
    free(labels);
}

const char *mpd_type_label(const mpd_type_labels *labels, const char *name) {
    if (!labels || !name)
        return name;
    const labelled *types = labels->types.items;
    size_t at;
    MPD_SEARCH(at, 0, labels->types.count, strcmp(types[at].name, name) < 0);
    return at < labels->types.count && strcmp(types[at].name, name) == 0 ? types[at].label : name;
}
