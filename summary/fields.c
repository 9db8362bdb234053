/* Laying histograms over the members of types. */
#include "base/search.h"
#include "format/profile.h"
#include "summary/packing.h"

#include <mpdata/fields.h>

#include <string.h>

enum {
    STEP = 8,
    MOST_PER_OBJECT = 255
};

typedef struct usage {
    mpd_type_usage about;
    const mpd_type *type;
    mpd_field *fields; /* one for each member, and later with the padding between them */
    uint32_t *remarks; /* likewise */
    uint64_t *reach;   /* where the members up to each one end */
} usage;

struct mpd_field_report {
    MPD_VEC(usage) types;
    mpd_arena storage;
};

typedef struct surveyor {
    const mpd_leaves *leaves;
    mpd_field_report *report;
    mpd_map usage_by_type;
    bool may_be_stale; /* some counts come from LLVM's runtime */
    bool has_histograms, out_of_memory;
} surveyor;

/* NULL unless every build agrees on the type, and those that know its layout agree on that. */
static const mpd_leaf_row *leaf_with_layout(const mpd_leaves *leaves, uint32_t chain) {
    size_t count;
    const mpd_leaf_row *rows = mpd_leaves_of_chain(leaves, chain, &count), *found = NULL;
    for (size_t i = 0; i < count; i++) {
        const mpd_type *type = rows[i].type;
        if (!type || strcmp(type->name, rows->type->name) != 0 ||
            (found && type->member_count && type != found->type))
            return NULL;
        found = type->member_count ? &rows[i] : found;
    }
    return found;
}

static usage *usage_of(surveyor *self, const mpd_type *type) {
    mpd_field_report *report = self->report;
    uint32_t *row = mpd_map_at(&self->usage_by_type, (uintptr_t)type);
    if (!row || *row != MPD_NONE)
        return row ? &report->types.items[*row] : NULL;
    usage made = {.about = {.name = type->name, .size = type->size},
                  .type = type,
                  .fields = mpd_arena_array(&report->storage, mpd_field, type->member_count),
                  .remarks = mpd_arena_array(&report->storage, uint32_t, type->member_count),
                  .reach = mpd_arena_array(&report->storage, uint64_t, type->member_count)};
    if (!made.fields || !made.remarks || !made.reach || !mpd_vec_push(&report->types, made))
        return NULL;
    for (size_t i = 0; i < type->member_count; i++) {
        const mpd_member *member = &type->members[i];
        made.fields[i] = (mpd_field){member->name, member->offset, member->size, 0, false, false};
        made.remarks[i] = 0;
        made.reach[i] = MPD_MAX(i ? made.reach[i - 1] : 0, member->offset + member->size);
    }
    *row = (uint32_t)report->types.count - 1;
    return &report->types.items[*row];
}

/* Whether the field has a byte among the `width` from `start`, which in an array wrap around. */
static bool overlaps(const mpd_field *field, uint64_t start, uint64_t width, uint64_t size) {
    uint64_t ahead = field->offset >= start ? field->offset - start : size - start + field->offset;
    return ahead < width || (field->offset < start && start - field->offset < field->size);
}

/* One counter of a histogram, placed in the type. */
typedef struct step {
    uint64_t start, width, accesses;
    bool is_saturated, is_unsure;
} step;

static void count_step(usage *of, step counted) {
    uint64_t start = counted.start, width = counted.width;
    size_t count = of->type->member_count, first;
    uint64_t size = of->type->size;
    MPD_SEARCH(first, 0, count, of->reach[first] <= start);
    mpd_field *previous = NULL;
    for (size_t turn = 0; turn < count; turn++) {
        mpd_field *field = &of->fields[(first + turn) % count];
        if (!overlaps(field, start, width, size)) {
            if (field->offset >= start || first + turn >= count)
                break;
            continue;
        }
        field->accesses = mpd_add_saturating(field->accesses, counted.accesses);
        field->is_saturated |= counted.is_saturated;
        of->remarks[field - of->fields] |= counted.is_unsure ? MPD_FIELD_UNSURE : 0;
        if (previous)
            previous->is_shared = field->is_shared = true;
        previous = field;
    }
}

/* Clang's runtime does not clear the counter in which a block ends, unless it ends with it. Blocks
 * have between the context's least and greatest size, and hold whole objects after the cookie. */
static bool is_left_uncleared(const uint64_t *values, uint64_t at, uint64_t cookie, uint64_t size) {
    uint64_t least = MPD_MAX(at + 1, values[MPD_MIN_SIZE]);
    uint64_t end = mpd_add_saturating(least, (size - (least - cookie) % size) % size);
    return end < at + STEP && (!values[MPD_MAX_SIZE] || end <= values[MPD_MAX_SIZE]);
}

static void count_histogram(usage *of, const mpd_leaf_row *leaf, const mpd_counters *counters,
                            bool may_be_stale) {
    const uint64_t *values = counters->values;
    uint64_t size = of->type->size;
    uint64_t longest = values[MPD_MAX_SIZE] ? values[MPD_MAX_SIZE] : UINT64_MAX;
    /* Before an array whose elements have a destructor, new[] keeps their number. The block's size
     * gives that away, unless it takes the room of whole elements. */
    uint64_t cookie = 0;
    if (strncmp(leaf->allocator, "_Zna", 4) == 0) {
        cookie = values[MPD_MAX_SIZE] % size;
        cookie = of->type->array_header % size == cookie ? of->type->array_header : cookie;
    }
    bool may_saturate = !(counters->present & MPD_COUNTER_BIT(MPD_MAX_ACCESS_COUNT)) ||
                        values[MPD_MAX_ACCESS_COUNT] >= MOST_PER_OBJECT;
    uint64_t cookies = mpd_multiply_saturating(cookie, values[MPD_ALLOC_COUNT]);
    uint64_t bytes = values[MPD_TOTAL_SIZE];
    of->about.bytes = mpd_add_saturating(of->about.bytes, bytes);
    of->about.objects =
        mpd_add_saturating(of->about.objects, (bytes - MPD_MIN(bytes, cookies)) / size);
    for (uint64_t i = 0, at = 0; i < counters->histogram_size && at < longest; i++, at += STEP) {
        uint64_t accesses = counters->histogram[i];
        if (accesses && at >= cookie)
            count_step(of, (step){(at - cookie) % size, MPD_MIN((uint64_t)STEP, longest - at),
                                  accesses, may_saturate && accesses >= MOST_PER_OBJECT,
                                  may_be_stale && is_left_uncleared(values, at, cookie, size)});
    }
}

static bool survey(void *user, const mpd_entry *entry) {
    surveyor *self = user;
    if (!entry->counters.histogram_size || !entry->stack.count)
        return true;
    self->has_histograms = true;
    const mpd_leaf_row *leaf = leaf_with_layout(self->leaves, entry->stack.items[0]);
    usage *of = leaf ? usage_of(self, leaf->type) : NULL;
    if (of)
        count_histogram(of, leaf, &entry->counters, self->may_be_stale);
    self->out_of_memory = leaf && !of;
    return !self->out_of_memory;
}

static bool finish(usage *of, mpd_arena *storage) {
    mpd_type_usage *about = &of->about;
    size_t count = of->type->member_count;
    mpd_field *fields = mpd_arena_array(storage, mpd_field, 2 * count + 1);
    uint32_t *remarks = mpd_arena_array(storage, uint32_t, 2 * count + 1);
    if (!fields || !remarks ||
        !mpd_pack_type(of->type, of->fields, of->remarks, &about->packed_size))
        return false;
    uint64_t kept = 0, kept_end = 0;
    for (size_t i = 0; i <= count; i++) {
        uint64_t end = i ? of->reach[i - 1] : 0,
                 next = i < count ? of->fields[i].offset : about->size;
        if (next > end) {
            remarks[about->field_count] = 0;
            fields[about->field_count++] = (mpd_field){.offset = end, .size = next - end};
            about->padding_size += next - end;
        }
        if (i == count)
            break;
        const mpd_field *field = &of->fields[i];
        remarks[about->field_count] = of->remarks[i];
        fields[about->field_count++] = *field;
        bool stays = field->accesses || of->remarks[i] & MPD_FIELD_LIBRARY ||
                     mpd_is_virtual_table(&of->type->members[i]);
        if (stays && next + field->size > kept_end) {
            kept += next + field->size - MPD_MAX(next, kept_end);
            kept_end = next + field->size;
        }
    }
    about->fields = fields;
    about->remarks = remarks;
    about->untouched_size = about->size - about->padding_size - kept;
    about->saving = mpd_multiply_saturating(about->size - about->packed_size, about->objects);
    return true;
}

static int compare_usages(const void *left, const void *right) {
    const usage *a = left, *b = right;
    int order = MPD_ORDER(b->about.saving, a->about.saving);
    order = order ? order : MPD_ORDER(b->about.bytes, a->about.bytes);
    return order ? order : mpd_type_compare(a->type, b->type);
}

static mpd_status make_report(surveyor *self, const mpd_profile *profile, mpd_error *err) {
    mpd_field_report *report = self->report;
    if (mpd_profile_certainty(profile, MPD_TOTAL_ACCESS_COUNT) == MPD_PARTIAL)
        return mpd_fail(err, MPD_E_UNSUPPORTED,
                        "only some of the profile's runs counted accesses, so it is unknown which "
                        "fields are untouched; merge those runs without the others");
    /* Only recordings measure the peak, and the recorder clears every counter. */
    self->may_be_stale = mpd_profile_certainty(profile, MPD_PEAK_BYTES) != MPD_MEASURED;
    MPD_TRY(mpd_profile_need_section(profile, MPD_SECTION_LEAVES, err));
    MPD_TRY(mpd_profile_need_section(profile, MPD_SECTION_MEMBERS, err));
    MPD_TRY(mpd_profile_each_entry(profile, survey, self, err));
    for (size_t i = 0; i < report->types.count; i++)
        self->out_of_memory |= !finish(&report->types.items[i], &report->storage);
    MPD_TRY_ALLOC(!self->out_of_memory, err);
    mpd_sort(report->types.items, report->types.count, sizeof(usage), compare_usages);
    bool has_types = false;
    for (size_t i = 0; i < self->leaves->rows.count; i++)
        has_types |= self->leaves->rows.items[i].type != NULL;
    if (has_types && self->has_histograms)
        return MPD_OK;
    if (self->has_histograms)
        return mpd_fail(err, MPD_E_UNSUPPORTED,
                        "the profile has no types; only C++ allocations have one, if the program "
                        "was built with -g -O2");
    return mpd_fail(err, MPD_E_UNSUPPORTED,
                    "the profile has no %saccess histograms; make a .mpd file from a C++ program "
                    "that is built to count the accesses to its fields",
                    has_types ? "" : "types or ");
}

mpd_status mpd_profile_fields(const mpd_profile *profile, mpd_field_report **out, mpd_error *err) {
    surveyor self = {.leaves = &profile->tables.leaves,
                     .report = mpd_new_array(mpd_field_report, 1)};
    mpd_status status = self.report ? make_report(&self, profile, err) : mpd_out_of_memory(err);
    mpd_map_free(&self.usage_by_type);
    *out = status == MPD_OK ? self.report : NULL;
    if (status != MPD_OK)
        mpd_field_report_free(self.report);
    return status;
}

void mpd_field_report_free(mpd_field_report *report) {
    if (!report)
        return;
    free(report->types.items);
    mpd_arena_free(&report->storage);
    free(report);
}

const mpd_type_usage *mpd_field_report_type(const mpd_field_report *report, size_t index) {
    return index < report->types.count ? &report->types.items[index].about : NULL;
}
