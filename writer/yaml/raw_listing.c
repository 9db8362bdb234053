/* A raw profile in the layout of `llvm-profdata show --memory`: its blocks as they were recorded,
 * under each function of their first address, and in LLVM's order. */
#include "writer/writing.h"

#include <mpdata/text.h>

typedef struct listed_record {
    uint64_t guid;
    mpd_u32s blocks, call_addresses;
} listed_record;

typedef struct listing_writer {
    const mpd_profile *profile;
    const mpd_raw_listing *listing;
    mpd_sink sink;
    MPD_VEC(listed_record) records;
    mpd_map record_by_guid, calls_seen;
    uint64_t site_count, allocating_functions;
} listing_writer;

static listed_record *record_of(listing_writer *self, uint64_t guid) {
    uint32_t *row = mpd_map_at(&self->record_by_guid, guid);
    if (!row || (*row == MPD_NONE && !mpd_vec_push(&self->records, (listed_record){.guid = guid})))
        return NULL;
    if (*row == MPD_NONE)
        *row = (uint32_t)self->records.count - 1;
    return &self->records.items[*row];
}

static bool file_block(listing_writer *self, uint32_t block) {
    const mpd_listed_address *leaf =
        &self->listing->addresses.items[self->listing->blocks.items[block].addresses.items[0]];
    for (size_t i = 0; i < leaf->frame_count; i++) {
        listed_record *record = record_of(self, leaf->frames[i].function);
        if (!record || !mpd_vec_push(&record->blocks, block))
            return false;
        self->allocating_functions += record->blocks.count == 1;
    }
    self->site_count += leaf->frame_count;
    return true;
}

static bool file_calls(listing_writer *self, const mpd_sequence *addresses) {
    for (size_t depth = 0; depth < addresses->count; depth++) {
        uint32_t address = addresses->items[depth];
        const mpd_listed_address *at = &self->listing->addresses.items[address];
        for (size_t i = depth == 0; i < at->frame_count; i++) {
            listed_record *record = record_of(self, at->frames[i].function);
            uint32_t *seen =
                record ? mpd_map_at(&self->calls_seen,
                                    mpd_pair((uint32_t)(record - self->records.items), address))
                       : NULL;
            if (!seen || (*seen == MPD_NONE && !mpd_vec_push(&record->call_addresses, address)))
                return false;
            *seen = 0;
        }
    }
    return true;
}

static void put_field(mpd_buffer *out, const char *label, uint64_t value) {
    mpd_put_text(out, label);
    mpd_put_decimal(out, value);
    mpd_put_text(out, "\n");
}

static mpd_status put_frames(listing_writer *self, uint32_t address, const char *lead) {
    mpd_buffer *out = &self->sink.pending;
    const mpd_listed_address *at = &self->listing->addresses.items[address];
    for (const mpd_frame *frame = at->frames; frame < at->frames + at->frame_count; frame++) {
        uint32_t function = mpd_profile_find_function(self->profile, frame->function);
        const char *name = self->profile->tables.functions.items[function].about.name;
        mpd_put_text(out, lead);
        put_field(out, "      -\n        Function: ", frame->function);
        mpd_put_text(out, "        SymbolName: ");
        size_t room = 4 * strlen(name) + 1;
        if (mpd_buffer_reserve(out, room))
            out->count += mpd_escape((char *)out->items + out->count, room, name);
        put_field(out, "\n        LineOffset: ", frame->line_offset);
        put_field(out, "        Column: ", frame->column);
        put_field(out, "        Inline: ", frame->is_inline);
        MPD_TRY(mpd_sink_drain(&self->sink));
    }
    return MPD_OK;
}

static mpd_status put_block(listing_writer *self, const mpd_listed_block *block) {
    mpd_buffer *out = &self->sink.pending;
    mpd_put_text(out, "    -\n      Callstack:\n");
    for (size_t depth = 0; depth < block->addresses.count; depth++)
        MPD_TRY(put_frames(self, block->addresses.items[depth], ""));
    mpd_put_text(out, "      MemInfoBlock:\n");
    for (int counter = 0; counter < MPD_COUNTER_COUNT; counter++) {
        mpd_put_text(out, "        ");
        mpd_put_text(out, mpd_counter_table[counter].name);
        put_field(out, ": ", block->counters.values[counter]);
    }
    mpd_put_text(out, "        AccessHistogram: 0\n");
    for (size_t i = 0; i < block->counters.histogram_size; i++) {
        mpd_put_text(out, i ? " " : "        AccessHistogramValues: ");
        mpd_put_decimal(out, block->counters.histogram[i]);
    }
    mpd_put_text(out, block->counters.histogram_size ? "\n" : "");
    return MPD_OK;
}

static void put_header(listing_writer *self) {
    const mpd_raw_listing *listing = self->listing;
    mpd_buffer *out = &self->sink.pending;
    put_field(out, "MemprofProfile:\n  Summary:\n    Version: ", listing->version);
    put_field(out, "    NumSegments: ", listing->segments.count);
    put_field(out, "    NumMibInfo: ", self->site_count);
    put_field(out, "    NumAllocFunctions: ", self->allocating_functions);
    put_field(out, "    NumStackOffsets: ", listing->blocks.count);
    mpd_put_text(out, "  Segments:\n");
    for (size_t i = 0; i < listing->segments.count; i++) {
        const mpd_segment *segment = &listing->segments.items[i];
        mpd_put_format(out,
                       "  -\n    BuildId: %s\n    Start: 0x%" PRIX64 "\n    End: 0x%" PRIX64
                       "\n    Offset: 0x%" PRIX64 "\n",
                       *segment->build_id ? segment->build_id : "<None>", segment->start,
                       segment->end, segment->offset);
    }
    mpd_put_text(out, "  Records:\n");
}

static mpd_status put_listing(listing_writer *self) {
    const mpd_raw_listing *listing = self->listing;
    mpd_buffer *out = &self->sink.pending;
    for (uint32_t i = 0; i < listing->blocks.count; i++)
        MPD_TRY_ALLOC(file_block(self, i), self->sink.err);
    for (uint32_t i = 0; i < listing->blocks.count; i++)
        MPD_TRY_ALLOC(file_calls(self, &listing->blocks.items[i].addresses), self->sink.err);
    put_header(self);
    for (size_t row = 0; row < self->records.count; row++) {
        const listed_record *record = &self->records.items[row];
        put_field(out, "  -\n    FunctionGUID: ", record->guid);
        mpd_put_text(out, record->blocks.count ? "    AllocSites:\n" : "");
        for (size_t i = 0; i < record->blocks.count; i++)
            MPD_TRY(put_block(self, &listing->blocks.items[record->blocks.items[i]]));
        mpd_put_text(out, record->call_addresses.count ? "    CallSites:\n" : "");
        for (size_t i = 0; i < record->call_addresses.count; i++)
            MPD_TRY(put_frames(self, record->call_addresses.items[i], "    -\n"));
    }
    return MPD_OK;
}

mpd_status mpd_profile_write_raw_listing(const mpd_profile *profile, FILE *stream,
                                         const mpd_thresholds *thresholds, mpd_error *err) {
    if (!profile->raw_listing)
        return mpd_fail(err, MPD_E_MISUSE,
                        "the profile was not read from one raw input with keep_raw_listing");
    mpd_summary summary;
    MPD_TRY(mpd_profile_summary(profile, thresholds, &summary, err));
    listing_writer self = {.profile = profile,
                           .listing = profile->raw_listing,
                           .sink = {.stream = stream, .err = err}};
    mpd_put_summary_comment(&self.sink.pending, &summary);
    mpd_status status = mpd_sink_finish(&self.sink, put_listing(&self));
    for (size_t i = 0; i < self.records.count; i++) {
        free(self.records.items[i].blocks.items);
        free(self.records.items[i].call_addresses.items);
    }
    free(self.records.items);
    mpd_map_free(&self.record_by_guid);
    mpd_map_free(&self.calls_seen);
    return status;
}
