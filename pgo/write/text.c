/* LLVM's text format for counters, with the comments that llvm-profdata puts in it. */
#include "base/arithmetic.h"
#include "pgo/text_syntax.h"
#include "pgo/write/writers.h"

typedef struct text_writer {
    mpd_buffer *out;
    const mpd_pgo *pgo;
    uint64_t unnamed_targets, unnamed_calls;
    mpd_error *err;
} text_writer;

typedef enum name_place {
    OPENS_RECORD,
    IN_SITE,
    IN_TRACE
} name_place;

/* The format has no quoting, so a name must not pass for another kind of line. */
static mpd_status put_name(text_writer *self, const char *name, name_place place) {
    mpd_pgo_text text = {name, strlen(name)};
    uint64_t number = 0;
    if (mpd_pgo_trim(text).size == 0 || strpbrk(name, "\r\n") || name[0] == '#' ||
        (place == IN_TRACE && (strchr(name, ',') || mpd_pgo_trim(text).size != text.size)) ||
        (place == OPENS_RECORD && (name[0] == ':' || mpd_pgo_parse_number(text, false, &number) ||
                                   mpd_pgo_parse_bitmap_size(text, &number))))
        return mpd_fail(self->err, MPD_E_UNSUPPORTED,
                        "the text format cannot hold the name '%.80s'; write LLVM's indexed format "
                        "instead",
                        name);
    mpd_put(self->out, name, text.size);
    return MPD_OK;
}

static void put_line(mpd_buffer *out, const char *before, uint64_t number) {
    mpd_put_text(out, before);
    mpd_put_decimal(out, number);
    mpd_put_text(out, "\n");
}

static mpd_status put_target(text_writer *self, uint64_t guid) {
    const char *name = mpd_pgo_name(self->pgo, guid);
    self->unnamed_targets += !name && guid != 0;
    return put_name(self, name ? name : MPD_PGO_UNKNOWN_TARGET, IN_SITE);
}

static mpd_status put_kind(text_writer *self, const mpd_pgo_record *record, size_t kind) {
    static const char *const headings[] = {"# ValueKind = IPVK_IndirectCallTarget:\n",
                                           "# ValueKind = IPVK_MemOPSize:\n",
                                           "# ValueKind = IPVK_VTableTarget:\n"};
    put_line(self->out, headings[kind], kind);
    put_line(self->out, "# NumValueSites:\n", record->site_counts[kind]);
    for (size_t i = 0; i < record->site_counts[kind]; i++) {
        const mpd_pgo_site *site = &record->sites[kind][i];
        put_line(self->out, "", site->value_count);
        for (size_t j = 0; j < site->value_count; j++) {
            if (kind == MPD_PGO_MEMORY_SIZES)
                mpd_put_decimal(self->out, site->values[j].value);
            else
                MPD_TRY(put_target(self, site->values[j].value));
            put_line(self->out, ":", site->values[j].count);
        }
    }
    return MPD_OK;
}

static mpd_status put_record(text_writer *self, const mpd_pgo_record *record) {
    mpd_buffer *out = self->out;
    MPD_TRY(put_name(self, record->name, OPENS_RECORD));
    put_line(out, "\n# Func Hash:\n", record->hash);
    put_line(out, "# Num Counters:\n", record->counter_count);
    for (size_t i = 0; i < record->counter_count; i++)
        put_line(out, i ? "" : "# Counter Values:\n", record->counts[i]);
    if (record->bitmap_size) {
        put_line(out, "# Num Bitmap Bytes:\n$", record->bitmap_size);
        mpd_put_text(out, "# Bitmap Byte Values:\n");
        for (size_t i = 0; i < record->bitmap_size; i++)
            mpd_put_format(out, "0x%x\n", record->bitmap[i]);
        mpd_put_text(out, "\n");
    }
    size_t kinds = 0;
    for (size_t kind = 0; kind < MPD_PGO_VALUE_KIND_COUNT; kind++)
        kinds += record->site_counts[kind] > 0;
    if (kinds)
        put_line(out, "# Num Value Kinds:\n", kinds);
    for (size_t kind = 0; kind < MPD_PGO_VALUE_KIND_COUNT; kind++) {
        if (record->site_counts[kind])
            MPD_TRY(put_kind(self, record, kind));
    }
    mpd_put_text(out, "\n");
    return MPD_OK;
}

/* Every signature of a binary format, and a byte order mark, has a byte outside printable ASCII. */
static bool can_open_file(const char *name) {
    mpd_pgo_text text = {name, strlen(name)};
    for (size_t i = 0; i < MPD_MIN(text.size, 8); i++) {
        if ((uint8_t)name[i] < ' ' || (uint8_t)name[i] > '~')
            return false;
    }
    return text.size < MPD_PGO_LONG_NAME && mpd_pgo_is_plain_name(text);
}

static void put_flags(mpd_buffer *out, const mpd_pgo *pgo) {
    if (pgo->kinds & MPD_PGO_CONTEXT_SENSITIVE)
        mpd_put_text(out, "# CSIR level Instrumentation Flag\n:csir\n");
    else if (pgo->kinds & MPD_PGO_IR)
        mpd_put_text(out, "# IR level Instrumentation Flag\n:ir\n");
    else if (pgo->record_count == 0 || !can_open_file(pgo->records[0]->name))
        mpd_put_text(out, ":fe\n"); /* so that the file is known for what it is */
    if (pgo->kinds & MPD_PGO_ENTRY_FIRST)
        mpd_put_text(out, "# Always instrument the function entry block\n:entry_first\n");
    if (pgo->kinds & MPD_PGO_LOOP_ENTRIES)
        mpd_put_text(out, "# Always instrument the loop entry blocks\n:instrument_loop_entries\n");
    if (pgo->kinds & MPD_PGO_SINGLE_BYTE)
        mpd_put_text(out, "# Instrument block coverage\n:single_byte_coverage\n");
}

static mpd_status put_traces(text_writer *self) {
    const mpd_pgo *pgo = self->pgo;
    put_line(self->out, ":temporal_prof_traces\n# Num Temporal Profile Traces:\n",
             pgo->trace_count);
    put_line(self->out, "# Temporal Profile Trace Stream Size:\n", pgo->traces_seen);
    for (size_t i = 0; i < pgo->trace_count; i++) {
        const mpd_pgo_trace *trace = &pgo->traces[i];
        put_line(self->out, "# Weight:\n", trace->weight);
        for (size_t j = 0; j < trace->function_count; j++) {
            const char *name = mpd_pgo_name(pgo, trace->functions[j]);
            if (name)
                MPD_TRY(put_name(self, name, IN_TRACE));
            self->unnamed_calls += !name;
            mpd_put_text(self->out, ",");
        }
        mpd_put_text(self->out, "\n");
    }
    mpd_put_text(self->out, "\n");
    return MPD_OK;
}

static void report_losses(const text_writer *self, const mpd_diagnostics *diagnostics) {
    if (self->pgo->kinds & MPD_PGO_ENTRY_ONLY)
        mpd_report(diagnostics, MPD_WARNING,
                   "the text format cannot say that only function entries were counted; give the "
                   "compiler a file in LLVM's indexed format");
    if (self->unnamed_calls)
        mpd_report(diagnostics, MPD_WARNING,
                   "the text format cannot name a function that has no counters, so the traces "
                   "lose %" PRIu64 " call%s; LLVM's indexed format keeps them",
                   self->unnamed_calls, mpd_plural(self->unnamed_calls));
    if (self->unnamed_targets)
        mpd_report(diagnostics, MPD_NOTE,
                   "%" PRIu64 " call or vtable target%s without a name %s written as external; "
                   "vtables have names if their symbols are kept",
                   self->unnamed_targets, mpd_plural(self->unnamed_targets),
                   self->unnamed_targets == 1 ? "is" : "are");
}

mpd_status mpd_pgo_put_text(mpd_buffer *out, const mpd_pgo *pgo, const mpd_diagnostics *diagnostics,
                            mpd_error *err) {
    text_writer self = {.out = out, .pgo = pgo, .err = err};
    put_flags(out, pgo);
    if (pgo->kinds & MPD_PGO_TEMPORAL)
        MPD_TRY(put_traces(&self));
    for (size_t i = 0; i < pgo->record_count; i++)
        MPD_TRY(put_record(&self, pgo->records[i]));
    report_losses(&self, diagnostics);
    return MPD_OK;
}

mpd_status mpd_pgo_write_record(const mpd_pgo *pgo, const mpd_pgo_record *record, FILE *stream,
                                mpd_error *err) {
    mpd_buffer text = {0};
    mpd_status status = put_record(&(text_writer){.out = &text, .pgo = pgo, .err = err}, record);
    if (status == MPD_OK && text.failed)
        status = mpd_out_of_memory(err);
    if (status == MPD_OK && fwrite(text.items, 1, text.count, stream) != text.count)
        status = mpd_fail_errno(err, "cannot write");
    free(text.items);
    return status;
}
