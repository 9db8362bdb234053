#include "format/llvm_layout.h"
#include "format/llvm_names.h"
#include "pgo/read/binary_parts.h"
#include "pgo/summary.h"
#include "pgo/text_syntax.h"
#include "pgo/write/writers.h"

static void report_left_out(const mpd_diagnostics *diagnostics, uint32_t container,
                            const char *what, size_t functions) {
    if (functions)
        mpd_report(diagnostics, MPD_WARNING,
                   "version %" PRIu32 " of LLVM's format cannot hold %s, so those of %zu "
                   "function%s are left out; write for a later clang to keep them",
                   container, what, functions, mpd_plural(functions));
}

uint64_t mpd_pgo_fit_container(const mpd_pgo *pgo, uint32_t container,
                               const mpd_diagnostics *diagnostics) {
    size_t with_bitmaps = 0;
    size_t with_vtables = 0;
    for (size_t i = 0; i < pgo->record_count; i++) {
        with_bitmaps += pgo->records[i]->bitmap_size > 0;
        with_vtables += pgo->records[i]->site_counts[MPD_PGO_VTABLE_TARGETS] > 0;
    }
    if (container < MPD_PGO_WITH_BITMAPS)
        report_left_out(diagnostics, container, "MC/DC bitmaps", with_bitmaps);
    if (container < MPD_PGO_WITH_VTABLES)
        report_left_out(diagnostics, container, "vtable sites", with_vtables);
    uint64_t kinds = pgo->kinds;
    if (container < MPD_PGO_WITH_TRACES) {
        kinds &= ~(uint64_t)MPD_PGO_TEMPORAL;
        if (pgo->trace_count)
            mpd_report(diagnostics, MPD_WARNING,
                       "version %" PRIu32 " of LLVM's format cannot hold temporal traces, so they "
                       "are left out; write for a later clang to keep them",
                       container);
    }
    /* Older readers would take this flag for part of the version. */
    if (container < MPD_PGO_WITH_BITMAPS && kinds & MPD_PGO_LOOP_ENTRIES) {
        kinds &= ~(uint64_t)MPD_PGO_LOOP_ENTRIES;
        mpd_report(diagnostics, MPD_WARNING,
                   "version %" PRIu32 " of LLVM's format cannot say that loop entries were "
                   "counted, so its compilers will misread the counts; write for a later clang",
                   container);
    }
    return container | kinds << MPD_PGO_KIND_SHIFT;
}

static mpd_status put_summary(mpd_buffer *out, const mpd_pgo *pgo, bool with_context_bit,
                              const mpd_diagnostics *diagnostics, mpd_error *err) {
    mpd_pgo_summary summary;
    MPD_TRY(mpd_pgo_stored_summary(pgo, with_context_bit, &summary, err));
    if (summary.total_overflowed)
        mpd_report(diagnostics, MPD_WARNING,
                   "overflow in the total of the PGO counts, so the summary that tells hot code "
                   "from cold is wrong, as LLVM's would be; use smaller weights");
    uint64_t fields[] = {summary.functions,          summary.blocks,
                         summary.max_function_count, summary.max_count,
                         summary.max_internal_count, summary.total_count};
    mpd_put_u64(out, MPD_COUNT_OF(fields));
    mpd_put_u64(out, MPD_PGO_CUTOFF_COUNT);
    for (size_t i = 0; i < MPD_COUNT_OF(fields); i++)
        mpd_put_u64(out, fields[i]);
    for (size_t i = 0; i < MPD_PGO_CUTOFF_COUNT; i++) {
        mpd_put_u64(out, summary.cutoffs[i].cutoff);
        mpd_put_u64(out, summary.cutoffs[i].min_count);
        mpd_put_u64(out, summary.cutoffs[i].blocks);
    }
    return MPD_OK;
}

mpd_status mpd_pgo_put_summaries(mpd_buffer *out, const mpd_pgo *pgo,
                                 const mpd_diagnostics *diagnostics, mpd_error *err) {
    MPD_TRY(put_summary(out, pgo, false, diagnostics, err));
    return pgo->kinds & MPD_PGO_CONTEXT_SENSITIVE ? put_summary(out, pgo, true, diagnostics, err)
                                                  : MPD_OK;
}

static void put_kind(mpd_buffer *out, uint32_t kind, const mpd_pgo_site *sites, size_t count) {
    mpd_put_u32(out, kind);
    mpd_put_u32(out, (uint32_t)count);
    for (size_t i = 0; i < count; i++)
        mpd_put_uint(out, sites[i].value_count, 1);
    mpd_put_repeated(out, 0, mpd_pgo_padding(count));
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < sites[i].value_count; j++) {
            mpd_put_u64(out, sites[i].values[j].value);
            mpd_put_u64(out, sites[i].values[j].count);
        }
    }
}

static void put_sites(mpd_buffer *out, const mpd_pgo_record *record, uint32_t container) {
    uint32_t end =
        container < MPD_PGO_WITH_VTABLES ? MPD_PGO_VTABLE_TARGETS : MPD_PGO_VALUE_KIND_COUNT;
    size_t start = out->count;
    uint32_t kinds = 0;
    mpd_put_u64(out, 0);
    for (uint32_t kind = 0; kind < end; kind++) {
        if (record->site_counts[kind]) {
            put_kind(out, kind, record->sites[kind], record->site_counts[kind]);
            kinds++;
        }
    }
    mpd_patch_u64(out, start, mpd_pair(kinds, (uint32_t)(out->count - start)));
}

static void put_record(mpd_buffer *out, const mpd_pgo_record *record, uint32_t container) {
    mpd_put_u64(out, record->hash);
    mpd_put_u64(out, record->counter_count);
    for (size_t i = 0; i < record->counter_count; i++)
        mpd_put_u64(out, record->counts[i]);
    if (container >= MPD_PGO_WITH_BITMAPS) {
        bool is_packed = container >= MPD_PGO_WITH_PACKED_BITMAPS;
        mpd_put_u64(out, record->bitmap_size);
        for (size_t i = 0; i < record->bitmap_size; i++)
            mpd_put_uint(out, record->bitmap[i], is_packed ? 1 : 8);
        if (is_packed) /* padding, then a count of no uniformity bits */
            mpd_put_repeated(out, 0, mpd_pgo_padding(record->bitmap_size) + 8);
    }
    put_sites(out, record, container);
}

void mpd_pgo_put_entry(mpd_buffer *out, const mpd_pgo *pgo, size_t first, uint32_t container) {
    const char *name = pgo->records[first]->name;
    mpd_put_u64(out, strlen(name));
    size_t size_at = out->count;
    mpd_put_u64(out, 0);
    mpd_put_text(out, name);
    size_t start = out->count;
    for (size_t end = mpd_pgo_name_end(pgo->records, pgo->record_count, first); first < end;
         first++)
        put_record(out, pgo->records[first], container);
    mpd_patch_u64(out, size_at, out->count - start);
}

void mpd_pgo_put_binary_ids(mpd_buffer *out, const mpd_pgo *pgo) {
    mpd_put_u64(out, 0);
    size_t start = out->count;
    for (size_t i = 0; i < pgo->binary_id_count; i++) {
        const char *hex = pgo->binary_ids[i];
        size_t size = strlen(hex) / 2;
        mpd_put_u64(out, size);
        for (; *hex; hex += 2)
            mpd_put_uint(out, mpd_pgo_digit_value(hex[0]) * 16 + mpd_pgo_digit_value(hex[1]), 1);
        mpd_put_repeated(out, 0, mpd_pgo_padding(size));
    }
    mpd_patch_u64(out, start - 8, out->count - start);
}

void mpd_pgo_put_vtable_names(mpd_buffer *out, const mpd_pgo *pgo) {
    mpd_buffer joined = {0};
    for (size_t i = 0; i < pgo->vtable_name_count; i++) {
        mpd_put_repeated(&joined, MPD_LLVM_NAME_SEPARATOR, i > 0);
        mpd_put_text(&joined, pgo->vtable_names[i]);
    }
    mpd_llvm_put_names(out, &joined, pgo->vtable_name_count == 0);
    free(joined.items);
}

void mpd_pgo_put_traces(mpd_buffer *out, const mpd_pgo *pgo) {
    mpd_put_u64(out, pgo->trace_count);
    mpd_put_u64(out, pgo->traces_seen);
    for (size_t i = 0; i < pgo->trace_count; i++) {
        const mpd_pgo_trace *trace = &pgo->traces[i];
        mpd_put_u64(out, trace->weight);
        mpd_put_u64(out, trace->function_count);
        for (size_t j = 0; j < trace->function_count; j++)
            mpd_put_u64(out, trace->functions[j]);
    }
}
