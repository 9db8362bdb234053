/* The required table sections of a .mpd file. */
#include "format/canonical.h"
#include "reader/mpd/decoding.h"

static mpd_status read_block_list(mpd_decoding *self, mpd_section_kind kind, mpd_blocks *blocks) {
    mpd_cursor *in = &self->in;
    mpd_extent rest = self->file->sections[kind];
    blocks->count = mpd_cursor_varint_count(in, 11);
    blocks->items = mpd_arena_array(&self->tables->storage, mpd_block, blocks->count);
    blocks->row_count = 0;
    MPD_TRY_ALLOC(blocks->items, in->err);
    for (size_t i = 0; i < blocks->count; i++) {
        mpd_block *block = &blocks->items[i];
        *block = (mpd_block){.rows.first = blocks->row_count};
        block->rows.count =
            mpd_cursor_varint_below(in, MPD_NONE - blocks->row_count, "a row count");
        block->frames = kind == MPD_SECTION_ENTRIES ? mpd_cursor_varint(in) : 0;
        block->unpacked_size = mpd_cursor_varint(in);
        block->packed.offset = rest.offset;
        block->packed.size = mpd_cursor_varint(in);
        block->packed.checksum = mpd_cursor_u64(in);
        if (block->packed.size > rest.size || block->rows.count == 0 ||
            block->rows.count > block->unpacked_size)
            return mpd_cursor_fail(in, "a block's sizes are impossible");
        rest.offset += block->packed.size;
        rest.size -= block->packed.size;
        blocks->row_count += block->rows.count;
        uint64_t entries = kind == MPD_SECTION_ENTRIES ? block->rows.count : 0;
        MPD_TRY(mpd_file_add_load(self->file, MPD_SECTION_BLOCKS,
                                  mpd_file_load(block->unpacked_size, entries, block->frames),
                                  in->err));
    }
    if (rest.size)
        return mpd_cursor_fail(in, "blocks do not fill section '%s'", mpd_sections[kind].name);
    return in->status;
}

mpd_status mpd_decode_blocks(mpd_decoding *self) {
    mpd_file *file = self->file;
    MPD_TRY(read_block_list(self, MPD_SECTION_STRINGS, &file->string_blocks));
    MPD_TRY(read_block_list(self, MPD_SECTION_ENTRIES, &file->entry_blocks));
    MPD_TRY(mpd_file_read_figure_list(file, self->in.err));
    uint32_t entries = file->entry_blocks.row_count;
    self->profile->inventory.contexts =
        mpd_cursor_varint_below(&self->in, (uint64_t)entries + 1, "the number of contexts");
    MPD_SIZE_TABLE(self, &self->tables->entries, entries);
    return MPD_OK;
}

mpd_status mpd_decode_functions(mpd_decoding *self) {
    mpd_cursor *in = &self->in;
    MPD_SIZE_TABLE(self, &self->tables->functions, mpd_cursor_varint_count(in, 11));
    size_t count = self->file->function_count = self->tables->functions.count;
    mpd_function_row *functions = self->tables->functions.items;
    mpd_string_references *strings =
        mpd_arena_array(&self->tables->storage, mpd_string_references, count);
    MPD_TRY_ALLOC(strings, in->err);
    self->file->function_strings = strings;
    uint64_t reference_limit = (uint64_t)self->file->string_blocks.row_count + 1;
    for (size_t i = 0; i < count; i++) {
        functions[i] = (mpd_function_row){.about.guid = mpd_cursor_u64(in)};
        if (i > 0 && functions[i].about.guid <= functions[i - 1].about.guid)
            return mpd_cursor_fail(in, "its GUIDs are not in ascending order");
    }
    for (size_t i = 0; i < count; i++) {
        strings[i].name = mpd_cursor_varint_below(in, reference_limit, "a name's number");
        functions[i].came_unnamed = strings[i].name == 0;
    }
    for (size_t i = 0; i < count; i++)
        strings[i].file = mpd_cursor_varint_below(in, reference_limit, "a file's number");
    for (size_t i = 0; i < count; i++)
        functions[i].about.line = mpd_cursor_varint_below(in, MPD_U32_LIMIT, "a line");
    return MPD_OK;
}

static mpd_status read_locations(mpd_decoding *self) {
    mpd_cursor *in = &self->in;
    MPD_SIZE_TABLE(self, &self->tables->locations, mpd_cursor_varint_count(in, 4));
    size_t count = self->tables->locations.count;
    mpd_location *locations = self->tables->locations.items;
    uint32_t function = 0;
    for (size_t i = 0; i < count; i++) {
        function += mpd_cursor_varint_below(in, self->tables->functions.count - function,
                                            "the step to a frame's function");
        locations[i].function = function;
    }
    for (size_t i = 0; i < count; i++)
        locations[i].line_offset = mpd_cursor_varint_below(in, MPD_U32_LIMIT, "a line offset");
    for (size_t i = 0; i < count; i++)
        locations[i].column = mpd_cursor_varint_below(in, MPD_U32_LIMIT, "a column");
    for (size_t i = 0; i < count; i++)
        locations[i].is_inline = mpd_cursor_varint_below(in, 2, "an inline flag");
    for (size_t i = 1; i < count; i++) { /* the matcher finds them by bisection */
        if (mpd_location_compare(&locations[i - 1], &locations[i]) >= 0)
            return mpd_cursor_fail(in, "its frames are not in ascending order");
    }
    return in->status;
}

/* A length, then that many indexes below `limit`. The first is counted from `*previous_first`. */
static mpd_status read_sequence(mpd_decoding *self, size_t limit, uint32_t *previous_first,
                                mpd_sequence *out) {
    mpd_cursor *in = &self->in;
    uint32_t count =
        mpd_cursor_below(in, mpd_cursor_varint_count(in, 1), MPD_MAX_STACK_FRAMES + 1, "a length");
    uint32_t *items = mpd_arena_array(&self->tables->storage, uint32_t, count);
    MPD_TRY_ALLOC(items, in->err);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t base = i == 0 ? *previous_first : 0;
        items[i] = base + mpd_cursor_varint_below(in, limit - base, "an index");
    }
    if (count)
        *previous_first = items[0];
    *out = (mpd_sequence){items, count, 0};
    return in->status;
}

mpd_status mpd_decode_chains(mpd_decoding *self) {
    mpd_tables *tables = self->tables;
    MPD_TRY(read_locations(self));
    MPD_SIZE_TABLE(self, &tables->chains, mpd_cursor_varint_count(&self->in, 2));
    self->file->chain_count = tables->chains.count;
    uint32_t previous_first = 0;
    for (size_t i = 0; i < tables->chains.count; i++) {
        mpd_chain *chain = &tables->chains.items[i];
        MPD_TRY(read_sequence(self, tables->locations.count, &previous_first, chain));
        uint32_t inlined = 0;
        while (inlined < chain->count && tables->locations.items[chain->items[inlined]].is_inline)
            inlined++;
        if (chain->count == 0 || inlined + 1 < chain->count)
            return mpd_cursor_fail(&self->in, "a chain is empty or is not one inline chain");
        chain->tag = inlined == chain->count; /* see mpd_check_stack */
    }
    return MPD_OK;
}

static mpd_status read_ranges(mpd_decoding *self, mpd_range *rows) {
    mpd_cursor *in = &self->in;
    mpd_record_index *index = &self->profile->index;
    uint64_t limit = (uint64_t)self->tables->entries.count + 1;
    *rows = (mpd_range){(uint32_t)index->ranges.count, (uint32_t)mpd_cursor_varint_count(in, 2)};
    for (uint32_t i = 0, end = 0; i < rows->count; i++) {
        mpd_range range;
        range.first = end + mpd_cursor_varint_below(in, limit - end, "the gap before a range");
        range.count = mpd_cursor_varint_below(in, limit - range.first, "the length of a range");
        end = range.first + range.count;
        MPD_TRY_ALLOC(index->ranges.count < MPD_NONE && mpd_vec_push(&index->ranges, range),
                      in->err);
    }
    return in->status;
}

static mpd_status read_calls(mpd_decoding *self, uint32_t record_of, mpd_range *rows) {
    mpd_cursor *in = &self->in;
    mpd_tables *tables = self->tables;
    *rows =
        (mpd_range){(uint32_t)tables->call_sites.count, (uint32_t)mpd_cursor_varint_count(in, 2)};
    uint32_t previous_first = 0;
    for (uint32_t i = 0; i < rows->count; i++) {
        mpd_call_site_row call = {.record_of = record_of,
                                  .first_callee = (uint32_t)tables->callees.count};
        MPD_TRY(read_sequence(self, tables->chains.count, &previous_first, &call.stack));
        mpd_check_stack(in, tables, &call.stack);
        call.callee_count = (uint32_t)mpd_cursor_varint_count(in, 8);
        for (uint32_t j = 0; j < call.callee_count; j++) {
            mpd_callee callee = {mpd_cursor_u64(in), (uint32_t)tables->call_sites.count};
            MPD_TRY_ALLOC(mpd_vec_push(&tables->callees, callee), in->err);
        }
        MPD_TRY_ALLOC(tables->call_sites.count < MPD_NONE && tables->callees.count < MPD_NONE &&
                          mpd_vec_push(&tables->call_sites, call),
                      in->err);
    }
    return in->status;
}

mpd_status mpd_decode_records(mpd_decoding *self) {
    mpd_record_row *records = mpd_new_array(mpd_record_row, self->tables->functions.count);
    MPD_TRY_ALLOC(records, self->in.err);
    self->profile->index.records = records;
    for (uint32_t i = 0; i < self->tables->functions.count; i++) {
        if (!mpd_cursor_varint_below(&self->in, 2, "a record's flag"))
            continue;
        self->tables->functions.items[i].has_record = true;
        MPD_TRY(read_ranges(self, &records[i].ranges));
        MPD_TRY(read_calls(self, i, &records[i].call_sites));
    }
    return MPD_OK;
}

static mpd_access_fact read_fact(mpd_cursor *in) {
    mpd_access_fact fact = {.kind = mpd_cursor_varint_below(in, 3, "the kind of a data access")};
    if (mpd_cursor_varint_below(in, 2, "the kind of a subject"))
        fact.symbol = mpd_cursor_text(in);
    else
        fact.hash = mpd_cursor_u64(in);
    if (fact.kind == MPD_ACCESS_SAMPLED) {
        fact.number = mpd_cursor_varint(in);
    } else if (fact.kind == MPD_ACCESS_LOCATION) {
        fact.file = mpd_cursor_text(in);
        fact.number = mpd_cursor_varint_below(in, MPD_U32_LIMIT, "a line");
    }
    return fact;
}

/* Facts ascend, and a location comes after the sample of its subject. */
static bool may_follow(const mpd_access_fact *previous, const mpd_access_fact *fact) {
    if (previous && mpd_access_compare(previous, fact) >= 0)
        return false;
    mpd_access_fact sample = {.symbol = fact->symbol, .hash = fact->hash};
    return fact->kind != MPD_ACCESS_LOCATION ||
           (previous && mpd_access_compare(&sample, previous) <= 0);
}

mpd_status mpd_decode_extras(mpd_decoding *self) {
    mpd_cursor *in = &self->in;
    mpd_tables *tables = self->tables;
    MPD_SIZE_TABLE(self, &tables->build_ids, mpd_cursor_varint_count(in, 1));
    for (size_t i = 0; i < tables->build_ids.count; i++)
        tables->build_ids.items[i] = mpd_cursor_text(in);
    MPD_SIZE_TABLE(self, &tables->accesses, mpd_cursor_varint_count(in, 3));
    mpd_access_fact *facts = tables->accesses.items;
    for (size_t i = 0; i < tables->accesses.count; i++) {
        facts[i] = read_fact(in);
        if (!may_follow(i ? &facts[i - 1] : NULL, &facts[i]))
            return mpd_cursor_fail(in, "its data accesses are out of order");
    }
    return MPD_OK;
}
