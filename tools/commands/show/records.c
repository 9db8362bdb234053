/* The records of single functions, for people and as JSON. */
#include "tools/commands/show/records.h"
#include "tools/cli/console.h"
#include "tools/cli/options.h"
#include "tools/commands/show/figures.h"
#include "tools/text/units.h"
#include "tools/view/certainty.h"
#include "tools/view/names.h"
#include "tools/view/place.h"
#include "tools/view/unattributed.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct search {
    const mpd_profile *profile;
    const char *wanted;
    guid_list *found;
    char *near_miss;
    int status;
} search;

static void add_if_recorded(search *self, uint64_t guid) {
    mpd_record *record = NULL;
    mpd_error err;
    mpd_status status = mpd_profile_lookup(self->profile, guid, &record, &err);
    mpd_record_free(record);
    if (status != MPD_OK) {
        self->status = status == MPD_E_NOT_FOUND ? EXIT_OK : fail_with(&err);
        return;
    }
    if (!mpd_vec_push(self->found, guid))
        self->status = fail_out_of_memory();
}

static bool compare_demangled(void *user, const mpd_function *function) {
    search *self = user;
    char *full = function_label(function, true);
    char *brief = function_label(function, false);
    if (!full || !brief) {
        self->status = fail_out_of_memory();
    } else if (strcmp(full, self->wanted) == 0 || strcmp(brief, self->wanted) == 0) {
        add_if_recorded(self, function->guid);
    } else if (strcasestr(brief, self->wanted) &&
               (!self->near_miss || strlen(brief) < strlen(self->near_miss))) {
        free(self->near_miss);
        self->near_miss = brief;
        brief = NULL;
    }
    free(full);
    free(brief);
    return self->status == EXIT_OK;
}

int find_functions(const mpd_profile *profile, const char *wanted, guid_list *found) {
    search self = {.profile = profile, .wanted = wanted, .found = found};
    uint64_t guid = 0;
    bool is_guid = parse_number(wanted, &guid);
    add_if_recorded(&self, is_guid ? guid : mpd_guid(wanted));
    mpd_error err;
    if (self.status == EXIT_OK && !found->count && !is_guid &&
        mpd_profile_each_function(profile, compare_demangled, &self, &err) != MPD_OK)
        self.status = fail_with(&err);
    if (self.status == EXIT_OK && !found->count && self.near_miss)
        self.status =
            fail("the profile has no record of '%s'; did you mean '%s'?", wanted, self.near_miss);
    else if (self.status == EXIT_OK && !found->count)
        self.status = fail(
            "the profile has no record of '%s'; 'mpdata top' lists the functions that allocate",
            wanted);
    free(self.near_miss);
    return self.status;
}

enum {
    LABEL_SLOTS = 1024
};

typedef struct printer {
    FILE *out;
    json_writer *json;
    const mpd_profile *profile;
    mpd_type_labels *types; /* only for text */
    const mpd_thresholds *thresholds;
    int status;
    /* Demangling is slow, and stacks repeat the same few functions. */
    struct {
        const mpd_function *function;
        char *text;
    } labels[LABEL_SLOTS];
} printer;

static const mpd_function *function_of(printer *self, uint64_t guid) {
    const mpd_function *function = NULL;
    mpd_error err;
    if (self->status == EXIT_OK &&
        mpd_profile_function(self->profile, guid, &function, &err) != MPD_OK)
        self->status = fail_with(&err);
    return function;
}

static void print_frame(printer *self, const char *lead, const mpd_frame *frame) {
    const mpd_function *function = function_of(self, frame->function);
    if (!function)
        return;
    size_t slot = function->guid % LABEL_SLOTS;
    if (self->labels[slot].function != function) {
        free(self->labels[slot].text);
        self->labels[slot].function = function;
        self->labels[slot].text = function_label(function, false);
    }
    place_text place;
    if (!self->labels[slot].text ||
        !spell_place(&place, self->profile, frame, MPD_GROUP_CONTEXTS)) {
        self->status = fail_out_of_memory();
        return;
    }
    fputs(lead, self->out);
    print_escaped(self->out, self->labels[slot].text);
    fprintf(self->out, " %+" PRId32 ":%" PRIu32, (int32_t)frame->line_offset, frame->column);
    if (place.count) {
        fputs("  ", self->out);
        print_escaped(self->out, place.text);
    }
    fputs(frame->is_inline ? "  (inlined)\n" : "\n", self->out);
}

static mpd_leaf leaf_of(printer *self, const mpd_context *context) {
    mpd_leaf leaf = {0};
    mpd_error err;
    if (self->status == EXIT_OK && mpd_profile_leaf(self->profile, context->frames,
                                                    context->frame_count, &leaf, &err) != MPD_OK)
        self->status = fail_with(&err);
    return leaf;
}

static void print_leaf(printer *self, const mpd_context *context) {
    mpd_leaf leaf = leaf_of(self, context);
    leaf_text remark;
    if (!spell_leaf(&remark, &leaf, true))
        self->status = fail_out_of_memory();
    fputs(leaf.type ? ", type " : "", self->out);
    print_escaped(self->out, leaf.type ? mpd_type_label(self->types, leaf.type) : "");
    fputs(*remark.text ? ", " : "", self->out);
    print_escaped(self->out, remark.text);
}

/* NULL if it is unknown. */
static const char *class_of(const printer *self, const mpd_context *context) {
    return knows_classes(self->profile) ? mpd_class_name(mpd_classify(context, self->thresholds))
                                        : NULL;
}

static void print_context(printer *self, const mpd_context *context) {
    const uint64_t *counters = context->counters;
    const char *class = class_of(self, context);
    fprintf(self->out, "\n%s%s%" PRIu64 " bytes in %" PRIu64 " allocation%s", class ? class : "",
            class ? ": " : "", counters[MPD_TOTAL_SIZE], counters[MPD_ALLOC_COUNT],
            plural(counters[MPD_ALLOC_COUNT]));
    if (counters[MPD_ALLOC_COUNT])
        fprintf(self->out, ", living %s", human_duration(mpd_context_lifetime_ms(context)).text);
    if (counters[MPD_ALLOC_COUNT] && class)
        fprintf(self->out, ", %.3g accesses per byte per second", mpd_context_density(context));
    print_context_figures(self->out, self->profile, context);
    print_leaf(self, context);
    putc('\n', self->out);
    for (size_t i = 0; i < context->frame_count; i++)
        print_frame(self, "    ", &context->frames[i]);
}

typedef struct sized_context {
    uint64_t bytes;
    size_t index;
} sized_context;

static int largest_first(const void *left, const void *right) {
    const sized_context *a = left;
    const sized_context *b = right;
    if (a->bytes != b->bytes)
        return a->bytes < b->bytes ? 1 : -1;
    return a->index < b->index ? -1 : 1;
}

static void print_sites(printer *self, mpd_record *record) {
    size_t count = mpd_record_context_count(record);
    sized_context *order = calloc(count + 1, sizeof *order);
    if (!order) {
        self->status = fail_out_of_memory();
        return;
    }
    for (size_t i = 0; i < count; i++)
        order[i] = (sized_context){mpd_record_context(record, i)->counters[MPD_TOTAL_SIZE], i};
    qsort(order, count, sizeof *order, largest_first);
    for (size_t i = 0; self->status == EXIT_OK && i < count; i++)
        print_context(self, mpd_record_context(record, order[i].index));
    free(order);

    const mpd_call_site *site;
    for (size_t i = 0; self->status == EXIT_OK && (site = mpd_record_call_site(record, i)); i++) {
        fputs(i ? "" : "\ncall sites:\n", self->out);
        for (size_t j = 0; j < site->frame_count; j++)
            print_frame(self, j ? "    " : "  - ", &site->frames[j]);
        for (size_t j = 0; j < site->callee_count; j++)
            fprintf(self->out, "    calls 0x%" PRIx64 "\n", site->callees[j]);
    }
}

int print_record(FILE *out, const mpd_profile *profile, uint64_t guid,
                 const mpd_thresholds *thresholds) {
    printer self = {
        .out = out, .profile = profile, .thresholds = thresholds, .status = load_places(profile)};
    mpd_record *record = NULL;
    mpd_error err;
    const mpd_function *function = function_of(&self, guid);
    if (!function)
        return self.status;
    if (mpd_profile_lookup(profile, guid, &record, &err) != MPD_OK)
        return fail_with(&err);
    char *title = function_label(function, true);
    if (mpd_type_labels_new(&profile, 1, &self.types, &err) != MPD_OK) {
        self.status = fail_with(&err);
    } else if (title) {
        size_t contexts = mpd_record_context_count(record);
        size_t calls = mpd_record_call_site_count(record);
        print_escaped(out, title);
        if (function->name && strcmp(title, function->name) != 0) {
            fputs("\nlinkage name ", out);
            print_escaped(out, function->name);
        }
        fprintf(out, "\nGUID 0x%" PRIx64 ": %zu context%s, %zu call site%s\n", guid, contexts,
                plural(contexts), calls, plural(calls));
        print_sites(&self, record);
    } else {
        self.status = fail_out_of_memory();
    }
    for (size_t i = 0; i < LABEL_SLOTS; i++)
        free(self.labels[i].text);
    free(title);
    mpd_type_labels_free(self.types);
    mpd_record_free(record);
    return self.status;
}

static void json_frames(printer *self, const mpd_frame *frames, size_t count) {
    json_open_array(self->json, "frames");
    const mpd_function *function;
    for (size_t i = 0; i < count && (function = function_of(self, frames[i].function)); i++) {
        json_open_object(self->json, NULL);
        json_id(self->json, "guid", function->guid);
        json_text(self->json, "name", function->name);
        json_number(self->json, "line_offset", frames[i].line_offset);
        json_number(self->json, "column", frames[i].column);
        json_bool(self->json, "inline", frames[i].is_inline);
        json_close_object(self->json);
    }
    json_close_array(self->json);
}

static void json_context(printer *self, const mpd_context *context) {
    json_writer *json = self->json;
    json_open_object(json, NULL);
    json_id(json, "id", mpd_context_id(context->frames, context->frame_count));
    json_text(json, "class", class_of(self, context));
    json_occupancy(json, self->profile, context->counters[MPD_PEAK_BYTES],
                   context->counters[MPD_LIVE_BYTES], context->counters[MPD_HELD_BYTES]);
    mpd_leaf leaf = leaf_of(self, context);
    json_leaf(json, &leaf);
    json_open_object(json, "counters");
    for (mpd_counter counter = 0; mpd_counter_name(counter); counter++) {
        if (context->present >> counter & 1 && knows_wholly(self->profile, counter))
            json_number(json, mpd_counter_name(counter), context->counters[counter]);
    }
    json_close_object(json);
    json_open_array(json, "histogram");
    for (size_t i = 0; knows_classes(self->profile) && i < context->histogram_size; i++)
        json_number(json, NULL, context->histogram[i]);
    json_close_array(json);
    json_frames(self, context->frames, context->frame_count);
    json_close_object(json);
}

static void json_call_site(printer *self, const mpd_call_site *site) {
    json_open_object(self->json, NULL);
    json_frames(self, site->frames, site->frame_count);
    json_open_array(self->json, "callees");
    for (size_t i = 0; i < site->callee_count; i++)
        json_id(self->json, NULL, site->callees[i]);
    json_close_array(self->json);
    json_close_object(self->json);
}

static bool json_record(void *user, const mpd_function *function) {
    printer *self = user;
    json_writer *json = self->json;
    mpd_record *record = NULL;
    mpd_error err;
    if (mpd_profile_lookup(self->profile, function->guid, &record, &err) != MPD_OK) {
        self->status = err.status == MPD_E_NOT_FOUND ? EXIT_OK : fail_with(&err);
        return self->status == EXIT_OK;
    }
    json_open_object(json, NULL);
    json_id(json, "guid", function->guid);
    json_text(json, "name", function->name);
    json_text(json, "file", function->file);
    json_number(json, "line", function->line);
    json_open_array(json, "contexts");
    for (size_t i = 0; i < mpd_record_context_count(record); i++)
        json_context(self, mpd_record_context(record, i));
    json_close_array(json);
    json_open_array(json, "call_sites");
    for (size_t i = 0; i < mpd_record_call_site_count(record); i++)
        json_call_site(self, mpd_record_call_site(record, i));
    json_close_array(json);
    json_close_object(json);
    mpd_record_free(record);
    return self->status == EXIT_OK;
}

static bool json_access(void *user, const mpd_access_fact *fact) {
    static const char *const kinds[] = {"sampled", "location", "cold"};
    json_writer *json = user;
    json_open_object(json, NULL);
    json_text(json, "kind", kinds[fact->kind]);
    if (fact->symbol)
        json_text(json, "symbol", fact->symbol);
    else
        json_id(json, "hash", fact->hash);
    if (fact->kind == MPD_ACCESS_LOCATION)
        json_text(json, "file", fact->file);
    if (fact->kind != MPD_ACCESS_COLD)
        json_number(json, fact->kind == MPD_ACCESS_SAMPLED ? "count" : "line", fact->number);
    json_close_object(json);
    return true;
}

int json_records(json_writer *json, const mpd_profile *profile, const guid_list *only,
                 const mpd_thresholds *thresholds) {
    printer self = {.json = json, .profile = profile, .thresholds = thresholds};
    mpd_error err;
    const mpd_function *function;
    json_open_array(json, "records");
    for (size_t i = 0; only && i < only->count && (function = function_of(&self, only->items[i]));
         i++)
        json_record(&self, function);
    if (!only && mpd_profile_each_function(profile, json_record, &self, &err) != MPD_OK)
        return fail_with(&err);
    json_close_array(json);
    if (only || self.status != EXIT_OK)
        return self.status;
    json_open_array(json, "data_accesses");
    if (mpd_profile_each_access(profile, json_access, json, &err) != MPD_OK)
        return fail_with(&err);
    json_close_array(json);
    return EXIT_OK;
}
