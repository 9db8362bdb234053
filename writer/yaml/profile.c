/* A profile as `llvm-profdata show --memory` would print our LLVM output, with every counter. */
#include "format/llvm_layout.h"
#include "writer/llvm/parts.h"
#include "writer/yaml/text.h"

#include <mpdata/text.h>

typedef struct yaml_writer {
    mpd_writing *writing;
    const mpd_tables *tables;
    mpd_buffer *out;
    mpd_buffer frame_lines; /* nearly all of the output, so each is made once */
    size_t *line_starts;
    mpd_hash_table records;
    mpd_access_selection samples, cold;
    uint64_t mangled_strings;
} yaml_writer;

void mpd_put_summary_comment(mpd_buffer *out, const mpd_summary *summary) {
    mpd_put_text(out, "---\n# MemProfSummary:\n");
    for (int field = 0; field < MPD_LLVM_SUMMARY_FIELDS; field++) {
        if (summary->present >> field & 1)
            mpd_put_format(out, "#   %s: %" PRIu64 "\n",
                           mpd_summary_field_label((mpd_summary_field)field),
                           summary->fields[field]);
    }
}

static bool reads_back_as_name(const mpd_function *about) {
    const char *name = about->name;
    if (!name || !*name || mpd_starts_like_number(name) || mpd_guid(name) != about->guid)
        return false;
    int32_t character;
    while ((character = mpd_next_character(&name)) > 0)
        continue;
    return character == 0;
}

static void put_function(const yaml_writer *self, mpd_buffer *out, uint32_t function) {
    const mpd_function *about = &self->tables->functions.items[function].about;
    if (self->writing->options.use_names && reads_back_as_name(about))
        mpd_yaml_put_string(out, about->name);
    else
        mpd_put_format(out, "0x%" PRIx64, about->guid);
}

static bool make_frame_lines(yaml_writer *self) {
    mpd_buffer *out = &self->frame_lines;
    self->line_starts = mpd_new_array(size_t, self->tables->locations.count + 1);
    for (size_t i = 0; self->line_starts && i < self->tables->locations.count; i++) {
        const mpd_location *location = &self->tables->locations.items[i];
        mpd_put_text(out, "          - ");
        mpd_yaml_flow flow = mpd_yaml_open_flow(out, self->line_starts[i], "{");
        mpd_yaml_next_item(&flow);
        mpd_put_text(out, "Function: ");
        put_function(self, out, location->function);
        mpd_yaml_next_item(&flow);
        mpd_put_format(out, "LineOffset: %" PRIu32, location->line_offset);
        mpd_yaml_next_item(&flow);
        mpd_put_format(out, "Column: %" PRIu32, location->column);
        mpd_yaml_next_item(&flow);
        mpd_put_format(out, "IsInlineFrame: %s }\n", location->is_inline ? "true" : "false");
        self->line_starts[i + 1] = out->count;
    }
    return self->line_starts && !out->failed;
}

/* The key of a nested block, or of `empty` on the same line. */
static void put_heading(mpd_buffer *out, const char *lead, const char *key, const char *empty) {
    if (empty) {
        mpd_yaml_put_key(out, lead, key);
    } else {
        mpd_put_text(out, lead);
        mpd_put_text(out, key);
    }
    mpd_put_text(out, empty ? empty : ":");
    mpd_put_text(out, "\n");
}

static mpd_status put_stack(yaml_writer *self, const char *key, const mpd_stack *stack) {
    put_heading(self->out, "      - ", key, stack->count ? NULL : "[]");
    for (size_t depth = 0; depth < stack->count; depth++) {
        const mpd_chain *chain = mpd_chain_at(self->tables, stack, depth);
        for (size_t i = 0; i < chain->count; i++) {
            const size_t *start = &self->line_starts[chain->items[i]];
            mpd_put(self->out, self->frame_lines.items + start[0], start[1] - start[0]);
            MPD_TRY(mpd_sink_drain(&self->writing->sink));
        }
    }
    return MPD_OK;
}

static mpd_status put_alloc_site(yaml_writer *self, const mpd_entry *entry) {
    MPD_TRY(put_stack(self, "Callstack", &entry->stack));
    uint32_t present = entry->counters.present & MPD_ALL_COUNTERS;
    put_heading(self->out, "        ", "MemInfoBlock", present ? NULL : "{}");
    for (uint32_t left = present; left; left &= left - 1) {
        int counter = __builtin_ctz(left);
        mpd_yaml_put_number(self->out, "          ", mpd_counter_table[counter].name,
                            entry->counters.values[counter]);
    }
    return MPD_OK;
}

static mpd_yaml_flow open_list(mpd_buffer *out, const char *lead, const char *key) {
    size_t line_start = out->count;
    mpd_yaml_put_key(out, lead, key);
    return mpd_yaml_open_flow(out, line_start, "[");
}

static mpd_status put_call_site(yaml_writer *self, const mpd_call_site_row *call) {
    MPD_TRY(put_stack(self, "Frames", &call->stack));
    if (call->callee_count == 0)
        return MPD_OK;
    mpd_yaml_flow flow = open_list(self->out, "        ", "CalleeGuids");
    for (size_t i = 0; i < call->callee_count; i++) {
        mpd_yaml_next_item(&flow);
        mpd_put_format(self->out, "0x%" PRIx64,
                       self->tables->callees.items[call->first_callee + i].guid);
    }
    mpd_put_text(self->out, " ]\n");
    return MPD_OK;
}

static mpd_status put_record(yaml_writer *self, uint32_t function) {
    const mpd_profile *profile = self->writing->profile;
    mpd_yaml_put_key(self->out, "  - ", "GUID");
    put_function(self, self->out, function);
    mpd_put_text(self->out,
                 mpd_record_entry_count(profile, function) ? "\n    AllocSites:\n" : "\n");
    mpd_entry_walk walk = mpd_walk_record(profile, function);
    for (uint32_t row; (row = mpd_walk_next(&walk)) != MPD_NONE;)
        MPD_TRY(put_alloc_site(self, self->tables->entries.items[row]));
    mpd_range calls = profile->index.records[function].call_sites;
    if (calls.count)
        mpd_put_text(self->out, "    CallSites:\n");
    for (size_t i = 0; i < calls.count; i++)
        MPD_TRY(put_call_site(self, &self->tables->call_sites.items[calls.first + i]));
    return MPD_OK;
}

static void put_string_line(yaml_writer *self, const char *text) {
    self->mangled_strings += !mpd_yaml_put_string(self->out, text);
    mpd_put_text(self->out, "\n");
}

static void put_sample(yaml_writer *self, const mpd_access_fact *sample) {
    if (sample->symbol) {
        mpd_yaml_put_key(self->out, "    - ", "Symbol");
        put_string_line(self, sample->symbol);
    } else {
        mpd_yaml_put_number(self->out, "    - ", "Hash", sample->hash);
    }
    mpd_yaml_put_number(self->out, "      ", "AccessCount", sample->number);
    size_t places = mpd_access_location_count(&self->tables->accesses, sample);
    if (places)
        mpd_put_text(self->out, "      Locations:\n");
    for (size_t i = 1; i <= places; i++) {
        mpd_yaml_put_key(self->out, "        - ", "FileName");
        put_string_line(self, sample[i].file);
        mpd_yaml_put_number(self->out, "          ", "Line", sample[i].number);
    }
}

static void put_accesses(yaml_writer *self, size_t cold_hashes) {
    mpd_put_text(self->out, "DataAccessProfiles:\n");
    if (self->samples.count)
        mpd_put_text(self->out, "  SampledRecords:\n");
    for (size_t i = 0; i < self->samples.count; i++)
        put_sample(self, self->samples.items[i]);
    if (cold_hashes < self->cold.count)
        mpd_put_text(self->out, "  KnownColdSymbols:\n");
    for (size_t i = cold_hashes; i < self->cold.count; i++) {
        mpd_put_text(self->out, "    - ");
        put_string_line(self, self->cold.items[i]->symbol);
    }
    if (cold_hashes == 0)
        return;
    mpd_yaml_flow flow = open_list(self->out, "  ", "KnownColdStrHashes");
    for (size_t i = 0; i < cold_hashes; i++) {
        mpd_yaml_next_item(&flow);
        mpd_put_decimal(self->out, self->cold.items[i]->hash);
    }
    mpd_put_text(self->out, " ]\n");
}

static void keep_only(mpd_hash_table *records, uint64_t guid) {
    size_t kept = 0;
    for (size_t i = 0; i < records->items.count; i++) {
        if (records->items.items[i].key == guid)
            records->items.items[kept++] = records->items.items[i];
    }
    records->items.count = kept;
}

static mpd_status put_document(yaml_writer *self) {
    const uint64_t *only = self->writing->options.only_function;
    const mpd_access_facts none = {0};
    const mpd_access_facts *accesses = only ? &none : &self->tables->accesses;
    MPD_TRY_ALLOC(make_frame_lines(self) && mpd_record_table(self->tables, &self->records) &&
                      mpd_access_select(accesses, MPD_ACCESS_SAMPLED, &self->samples) &&
                      mpd_access_select(accesses, MPD_ACCESS_COLD, &self->cold),
                  self->writing->err);
    if (only)
        keep_only(&self->records, *only);
    size_t cold_hashes = 0;
    while (cold_hashes < self->cold.count && !self->cold.items[cold_hashes]->symbol)
        cold_hashes++;
    mpd_put_summary_comment(self->out, &self->writing->summary);
    if (accesses->count)
        mpd_put_format(self->out,
                       "#   Num hot symbols and string literals: %zu\n"
                       "#   Num known cold symbols: %zu\n"
                       "#   Num known cold string literals: %zu\n",
                       self->samples.count, self->cold.count - cold_hashes, cold_hashes);
    mpd_put_text(self->out, "---\n");
    if (self->records.items.count)
        mpd_put_text(self->out, "HeapProfileRecords:\n");
    for (size_t i = 0; i < self->records.items.count; i++)
        MPD_TRY(put_record(self, self->records.items.items[i].row));
    if (accesses->count)
        put_accesses(self, cold_hashes);
    mpd_put_text(self->out, self->records.items.count || accesses->count ? "...\n" : "{}\n...\n");
    return MPD_OK;
}

mpd_status mpd_write_yaml(mpd_writing *writing) {
    yaml_writer self = {
        .writing = writing, .tables = writing->tables, .out = &writing->sink.pending};
    mpd_status status = put_document(&self);
    if (self.mangled_strings)
        mpd_report(&writing->options.diagnostics, MPD_WARNING,
                   "YAML holds only UTF-8, so %" PRIu64 " name%s in the data access profile will "
                   "read back changed",
                   self.mangled_strings, mpd_plural(self.mangled_strings));
    free(self.frame_lines.items);
    free(self.line_starts);
    free(self.records.items.items);
    free(self.samples.items);
    free(self.cold.items);
    return status;
}
