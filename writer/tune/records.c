/* The records of a tuned profile. They list their entries in the order that a profile would have if
 * each filing were an entry (format/canonical.c): first the entries that stand for a context, and
 * then the further copies, both by stack. */
#include "format/stack_walk.h"
#include "writer/tune/tuner.h"

/* The entry in this row stands in the record of this function. */
typedef struct mpd_filing {
    uint32_t function, row;
} filing;

typedef struct mpd_filed_range {
    uint32_t function;
    bool are_copies;
    mpd_range rows;
} filed_range;

/* Each field holds an index plus 1, so that 0 is none. */
typedef struct mpd_filing_state {
    uint32_t filed_row;     /* of the last context that was filed under the function */
    uint32_t allocated_row; /* of the last context that has the function in its first chain */
    uint32_t last_range[2]; /* among the function's contexts, and among its further copies */
} filing_state;

static const mpd_tables *tables_of(const mpd_record_filer *self) {
    return &self->paths->profile->tables;
}

bool mpd_record_filer_start(mpd_record_filer *filer, const mpd_cold_paths *paths) {
    *filer = (mpd_record_filer){
        .paths = paths,
        .functions = mpd_new_array(filing_state, paths->profile->tables.functions.count)};
    return filer->functions != NULL;
}

void mpd_record_filer_free(mpd_record_filer *filer) {
    free(filer->functions);
    free(filer->filings.items);
    free(filer->ranges.items);
}

/* Does nothing if the function's record has the context already. */
static bool file_under(mpd_record_filer *self, const mpd_path_entry *context, filing added) {
    uint32_t *filed_row = &self->functions[added.function].filed_row;
    if (*filed_row == context->row + 1)
        return true;
    *filed_row = context->row + 1;
    return mpd_vec_push(&self->filings, added);
}

static bool file_under_frames(mpd_record_filer *self, const mpd_path_entry *context) {
    const mpd_tables *tables = tables_of(self);
    size_t count = context->marked_frames;
    if (context->record_of == MPD_USUAL_RECORDS)
        count = MPD_MAX(count, mpd_chain_at(tables, &context->stack, 0)->count);
    mpd_stack_walk walk = mpd_walk_stack(tables, &context->stack);
    bool done = true;
    for (size_t i = 0; done && i < count; i++) {
        uint32_t function = tables->locations.items[mpd_next_location(&walk)].function;
        done = file_under(self, context, (filing){function, context->row});
    }
    return done;
}

/* Rows differ only if the profile has further copies, and then all its entries are loaded. */
static int compare_counters(const mpd_record_filer *self, uint32_t a, uint32_t b) {
    if (a == b)
        return 0;
    mpd_entry *const *entries = tables_of(self)->entries.items;
    mpd_counters left = mpd_tuned_counters(&entries[a]->counters, self->paths->thresholds);
    mpd_counters right = mpd_tuned_counters(&entries[b]->counters, self->paths->thresholds);
    return mpd_counters_compare(&left, &right);
}

static bool is_filed_under_first_chain_only(mpd_record_filer *self, const mpd_path_entry *context) {
    const mpd_tables *tables = tables_of(self);
    if (context->stack.count == 0)
        return false;
    const mpd_chain *chain = mpd_chain_at(tables, &context->stack, 0);
    size_t distinct = 0;
    for (size_t i = 0; i < chain->count; i++) {
        filing_state *state = &self->functions[tables->locations.items[chain->items[i]].function];
        if (state->filed_row != context->row + 1)
            return false;
        distinct += state->allocated_row != context->row + 1;
        state->allocated_row = context->row + 1;
    }
    return distinct == self->filings.count;
}

/* The filing that stands for the context, so that the others are further copies. NULL if the
 * context is in its usual records, where all filings stand for it. */
static const filing *choose_context(mpd_record_filer *self, const mpd_path_entry *context) {
    const filing *largest = self->filings.items;
    bool are_equal = true;
    for (size_t i = 1; i < self->filings.count; i++) {
        const filing *next = &self->filings.items[i];
        int order = compare_counters(self, next->row, largest->row);
        are_equal &= order == 0;
        if (order > 0 || (order == 0 && next->function < largest->function))
            largest = next;
    }
    return are_equal && is_filed_under_first_chain_only(self, context) ? NULL : largest;
}

static bool add_to_ranges(mpd_record_filer *self, const filing *added, bool is_copy) {
    uint32_t *last = &self->functions[added->function].last_range[is_copy];
    if (*last) {
        mpd_range *rows = &self->ranges.items[*last - 1].rows;
        if (rows->first + rows->count == added->row) {
            rows->count++;
            return true;
        }
    }
    *last = (uint32_t)self->ranges.count + 1;
    return *last != MPD_NONE &&
           mpd_vec_push(&self->ranges, (filed_range){added->function, is_copy, {added->row, 1}});
}

/* `copy` moves past the context's further copies. */
static bool file_context(mpd_record_filer *self, const mpd_path_entry *context,
                         const mpd_path_entry **copy) {
    const mpd_path_entry *end = self->paths->entries.items + self->paths->entries.count;
    self->filings.count = 0;
    bool done = context->record_of == MPD_USUAL_RECORDS ||
                file_under(self, context, (filing){context->record_of, context->row});
    for (; done && *copy < end && mpd_sequence_compare(&(*copy)->stack, &context->stack) == 0;
         ++*copy)
        done = (*copy)->record_of == MPD_USUAL_RECORDS ||
               file_under(self, context, (filing){(*copy)->record_of, (*copy)->row});
    if (!done || !file_under_frames(self, context))
        return false;
    const filing *chosen = choose_context(self, context);
    for (size_t i = 0; done && i < self->filings.count; i++) {
        const filing *next = &self->filings.items[i];
        done = add_to_ranges(self, next, chosen && next != chosen);
    }
    return done;
}

bool mpd_file_contexts(mpd_record_filer *filer) {
    const mpd_cold_paths *paths = filer->paths;
    const mpd_path_entry *copy = paths->entries.items + paths->context_count;
    bool done = true;
    for (size_t i = 0; done && i < paths->context_count; i++)
        done = file_context(filer, &paths->entries.items[i], &copy);
    return done;
}

/* A counting sort by function, in which each record gets its contexts before its copies. */
bool mpd_record_filer_finish(mpd_record_filer *filer, mpd_record_index *index) {
    const filed_range *ranges = filer->ranges.items;
    size_t count = filer->ranges.count;
    if (!mpd_vec_reserve(&index->ranges, count))
        return false;
    for (size_t i = 0; i < count; i++)
        index->records[ranges[i].function].ranges.count++;
    for (size_t function = 0; function < tables_of(filer)->functions.count; function++) {
        mpd_range *place = &index->records[function].ranges;
        place->first = (uint32_t)index->ranges.count;
        index->ranges.count += place->count;
        place->count = 0;
    }
    for (int copies = 0; copies < 2; copies++) {
        for (size_t i = 0; i < count; i++) {
            mpd_range *place = &index->records[ranges[i].function].ranges;
            if (ranges[i].are_copies == copies)
                index->ranges.items[place->first + place->count++] = ranges[i].rows;
        }
    }
    return true;
}
