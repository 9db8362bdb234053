/* The outside of an LLVM indexed file, and which versions each clang release reads. */
#include "base/pages.h"
#include "base/prefetch.h"
#include "format/llvm_layout.h"
#include "pgo/write/writers.h"
#include "writer/llvm/memprof.h"

typedef struct clang_release {
    uint32_t first;
    uint32_t newest_container, oldest_memprof, newest_memprof;
} clang_release;

static const clang_release releases[] = {
    {23, 14, 2, 4}, {22, 13, 2, 4}, {21, 12, 2, 4}, {20, 12, 2, 3}, {19, 12, 0, 3},
    {18, 11, 0, 0}, {17, 10, 0, 0}, {16, 9, 0, 0},  {15, 8, 0, 0},  {14, 7, 0, 0},
};

enum {
    FIRST_CLANG = 14,
    FIRST_CLANG_WITH_HEAP = 16
};

static mpd_status find_release(uint32_t clang, bool has_heap, const clang_release **out,
                               mpd_error *err) {
    if (clang && has_heap && clang < FIRST_CLANG_WITH_HEAP)
        return mpd_fail(err, MPD_E_MISUSE,
                        "clang %" PRIu32 " cannot use heap profiles; %d is the first that does",
                        clang, FIRST_CLANG_WITH_HEAP);
    if (clang && clang < FIRST_CLANG)
        return mpd_fail(err, MPD_E_MISUSE,
                        "counters are not written for clang %" PRIu32 "; %d is the first", clang,
                        FIRST_CLANG);
    for (*out = releases; clang && (*out)->first > clang;)
        ++*out;
    return MPD_OK;
}

static mpd_status choose_versions(const mpd_writing *writing, bool has_heap, uint32_t *version,
                                  uint32_t *container) {
    uint32_t clang = writing->options.for_clang;
    int32_t asked = writing->options.memprof_version;
    if (asked < -1 || asked == 1 || asked > 4)
        return mpd_fail(writing->err, MPD_E_MISUSE,
                        "MemProf version %" PRId32 " is not one of 0, 2, 3 and 4", asked);
    const clang_release *release = NULL;
    MPD_TRY(find_release(clang, has_heap, &release, writing->err));
    *version = asked < 0 ? release->newest_memprof : (uint32_t)asked;
    if (clang && (*version < release->oldest_memprof || *version > release->newest_memprof))
        return mpd_fail(writing->err, MPD_E_MISUSE,
                        "clang %" PRIu32 " does not read MemProf version %" PRIu32
                        "; leave the version out",
                        clang, *version);
    *container = *version == 0 ? 9 : 12;
    if (writing->profile->pgo) {
        mpd_pgo_counters counters = *writing->profile->pgo;
        if (has_heap)
            counters.container = MPD_MAX(counters.container, *container);
        *container = mpd_pgo_choose_container(&counters, clang, release->newest_container,
                                              &writing->options.diagnostics);
    }
    return MPD_OK;
}

typedef struct counter_table {
    mpd_buffer *out;
    const mpd_pgo *pgo;
    uint32_t container;
    const mpd_table_item *next, *end;
} counter_table;

/* The table's order is as good as random in memory, so each step of the way to an entry's data is
 * fetched some entries before. */
static void put_counter_entry(void *user, uint32_t row) {
    counter_table *self = user;
    const mpd_pgo_record *const *records = self->pgo->records;
    const mpd_table_item *item = self->next++;
    if (self->end - item > 24) {
        __builtin_prefetch(&records[item[24].row]);
        mpd_prefetch(records[item[16].row], sizeof **records);
        __builtin_prefetch(
            records[item[16].row + 1 < self->pgo->record_count ? item[16].row + 1 : 0]);
        __builtin_prefetch(records[item[8].row]->name);
        __builtin_prefetch(records[item[8].row]->counts);
    }
    mpd_pgo_put_entry(self->out, self->pgo, row, self->container);
}

/* Enough for the table, unless it has values or bitmaps. */
static size_t estimate_size(const mpd_pgo *pgo) {
    enum {
        MOST_BESIDE_COUNTS = 96, /* a record's share of the directory included */
        AHEAD = 2 * MPD_PREFETCH_DISTANCE
    };
    size_t size = 0;
    for (size_t i = 0; i < pgo->record_count; i++) {
        const mpd_pgo_record *record = pgo->records[i];
        if (i + AHEAD < pgo->record_count)
            __builtin_prefetch(pgo->records[i + AHEAD]->name);
        size += MOST_BESIDE_COUNTS + strlen(record->name) + 8 * record->counter_count;
    }
    return size;
}

static mpd_status put_counters(counter_table *self, mpd_error *err) {
    const mpd_pgo *pgo = self->pgo;
    mpd_hash_table table = {0};
    size_t size = estimate_size(pgo);
    MPD_TRY_ALLOC(
        mpd_vec_expect(self->out, size) && mpd_vec_reserve(&table.items, pgo->record_count), err);
    for (size_t row = 0; row < pgo->record_count;
         row = mpd_pgo_name_end(pgo->records, pgo->record_count, row))
        table.items.items[table.items.count++] =
            (mpd_table_item){.key = pgo->records[row]->guid, .row = (uint32_t)row};
    mpd_hash_table_arrange(&table);
    self->next = table.items.items;
    self->end = table.items.count ? self->next + table.items.count : self->next;
    uint64_t directory = 0;
    mpd_status status =
        mpd_hash_table_put(&table, &(mpd_file_part){.bytes = self->out}, MPD_LLVM_NAMES,
                           put_counter_entry, self, &directory, err);
    mpd_patch_u64(self->out, MPD_LLVM_FUNCTIONS_AT, directory);
    free(table.items.items);
    return status;
}

/* Appends to `tail` what follows the counters and the heap data, and notes its offsets in `head`.
 */
static void put_last_sections(mpd_buffer *head, const mpd_file_part *tail, const mpd_pgo *pgo,
                              uint32_t container) {
    if (container >= MPD_PGO_WITH_BINARY_IDS) {
        mpd_patch_u64(head, MPD_LLVM_BINARY_IDS_AT, mpd_part_end(tail));
        mpd_pgo_put_binary_ids(tail->bytes, pgo);
    }
    if (container >= MPD_PGO_WITH_VTABLES) {
        mpd_patch_u64(head, MPD_LLVM_VTABLES_AT, mpd_part_end(tail));
        mpd_pgo_put_vtable_names(tail->bytes, pgo);
    }
    if (container >= MPD_PGO_WITH_TRACES && pgo->kinds & MPD_PGO_TEMPORAL) {
        mpd_patch_u64(head, MPD_LLVM_TRACES_AT, mpd_part_end(tail));
        mpd_pgo_put_traces(tail->bytes, pgo);
    }
}

/* The header holds offsets that are known only later, so nothing is sent before the end. A heap
 * profile alone still has a summary of no counters, whose cutoffs the compiler looks for. */
mpd_status mpd_write_llvm(mpd_writing *writing) {
    static const mpd_pgo no_counters;
    const mpd_diagnostics *diagnostics = &writing->options.diagnostics;
    const mpd_pgo *pgo = mpd_profile_pgo(writing->profile);
    bool has_heap = !pgo || !mpd_pgo_is_alone(pgo, &writing->profile->origin);
    uint32_t version = 0, container = 0;
    MPD_TRY(choose_versions(writing, has_heap, &version, &container));
    if (!pgo)
        pgo = &no_counters;
    mpd_buffer *out = &writing->sink.pending;
    mpd_put_u64(out, MPD_LLVM_MAGIC);
    mpd_put_u64(out, mpd_pgo_fit_container(pgo, container, diagnostics) |
                         (has_heap ? MPD_LLVM_HAS_MEMPROF : 0));
    mpd_put_repeated(out, 0, mpd_llvm_header_size(container) - 16);
    MPD_TRY(mpd_pgo_put_summaries(out, pgo, diagnostics, writing->err));
    MPD_TRY(put_counters(&(counter_table){.out = out, .pgo = pgo, .container = container},
                         writing->err));
    if (!has_heap) {
        put_last_sections(out, &(mpd_file_part){.bytes = out}, pgo, container);
        return MPD_OK;
    }
    mpd_patch_u64(out, MPD_LLVM_MEMPROF_AT, out->count);
    mpd_memprof_writer heap = {.writing = writing, .version = version};
    mpd_status status = mpd_memprof_prepare(&heap);
    if (status == MPD_OK) {
        put_last_sections(out, &heap.tail, pgo, container);
        status = mpd_memprof_send(&heap);
    }
    mpd_memprof_free(&heap);
    return status;
}
