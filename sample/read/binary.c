#include "sample/read/binary.h"

#include "sample/layout.h"
#include "sample/read/readers.h"

mpd_status mpd_sample_decode_start(mpd_cursor *file) {
    mpd_cursor_varint(file);
    size_t at = file->position;
    uint64_t version = mpd_cursor_varint(file);
    if (file->status == MPD_OK && version != MPD_SAMPLE_FILE_VERSION)
        return mpd_fail(file->err, MPD_E_UNSUPPORTED,
                        "byte %zu: the sample profile has version %" PRIu64 ", and only %d is "
                        "read; convert it to text with the llvm-profdata that wrote it",
                        at, version, MPD_SAMPLE_FILE_VERSION);
    return file->status;
}

mpd_status mpd_sample_too_deep(const mpd_cursor *cursor) {
    return mpd_fail(cursor->err, MPD_E_LIMIT,
                    "byte %zu: inlinees nest deeper than the limit of %d levels",
                    cursor->unpacked ? cursor->packed_at : cursor->position, MPD_SAMPLE_MAX_DEPTH);
}

mpd_status mpd_sample_decode_summary(mpd_sample_decoder *decoder, mpd_cursor *cursor) {
    mpd_arena *storage = &decoder->listing->storage;
    mpd_sample_summary *summary = mpd_arena_array(storage, mpd_sample_summary, 1);
    MPD_TRY_ALLOC(summary, cursor->err);
    summary->total_count = mpd_cursor_varint(cursor);
    summary->max_count = mpd_cursor_varint(cursor);
    summary->max_head = mpd_cursor_varint(cursor);
    summary->lines = mpd_cursor_varint(cursor);
    summary->functions = mpd_cursor_varint(cursor);
    summary->cutoff_count = mpd_cursor_varint_count(cursor, 3);
    mpd_sample_cutoff *cutoffs = mpd_arena_array(storage, mpd_sample_cutoff, summary->cutoff_count);
    MPD_TRY_ALLOC(cutoffs, cursor->err);
    for (size_t i = 0; i < summary->cutoff_count; i++) {
        cutoffs[i].cutoff = mpd_cursor_varint_below(cursor, MPD_SAMPLE_ANY_U32, "a cutoff");
        cutoffs[i].min_count = mpd_cursor_varint(cursor);
        cutoffs[i].lines = mpd_cursor_varint(cursor);
    }
    summary->cutoffs = cutoffs;
    decoder->listing->file.summary = summary;
    return cursor->status;
}

mpd_status mpd_sample_decode_names(mpd_sample_decoder *decoder, mpd_cursor *cursor,
                                   uint64_t flags) {
    mpd_sample_listing *listing = decoder->listing;
    size_t count = mpd_cursor_varint_count(cursor, flags & MPD_NAMES_FIXED_SIZE ? 8 : 1);
    decoder->names = (mpd_sample_table){listing->names.count, count};
    for (size_t i = 0; i < count && cursor->status == MPD_OK; i++) {
        mpd_listed_name name = {0};
        if (flags & MPD_NAMES_FIXED_SIZE) {
            name.size_or_guid = mpd_cursor_u64(cursor);
        } else if (flags & MPD_NAMES_HASHED) {
            name.size_or_guid = mpd_cursor_varint(cursor);
        } else {
            name.text = mpd_cursor_text(cursor);
            name.size_or_guid = strlen(name.text);
        }
        MPD_TRY_ALLOC(mpd_list_name(listing, name), cursor->err);
    }
    return cursor->status;
}

static inline mpd_status decode_targets(const mpd_sample_decoder *decoder, mpd_cursor *cursor,
                                        uint32_t function, uint64_t location,
                                        mpd_sample_cell_kind kind) {
    for (uint64_t left = mpd_cursor_varint(cursor); left && cursor->status == MPD_OK; left--) {
        uint32_t name = mpd_sample_decode_name(decoder, cursor);
        uint64_t count = mpd_cursor_varint(cursor);
        MPD_TRY_ALLOC(mpd_list_count(decoder->listing, function, location, kind, name, count),
                      cursor->err);
    }
    return cursor->status;
}

/* A function whose inlinees are being read. */
typedef struct open_function {
    uint32_t index;
    size_t inlinees_left;
} open_function;

/* From the total to the number of inlinees. */
static mpd_status decode_body(const mpd_sample_decoder *decoder, mpd_cursor *cursor,
                              mpd_listed_function function, open_function *out) {
    function.total = mpd_cursor_varint(cursor);
    uint32_t index = mpd_list_function(decoder->listing, function);
    MPD_TRY_ALLOC(index != MPD_NONE, cursor->err);
    for (size_t left = mpd_cursor_varint_count(cursor, 4); left; left--) {
        uint64_t location = mpd_sample_decode_location(cursor, MPD_SAMPLE_MAX_LINE_OFFSET + 1);
        uint64_t count = mpd_cursor_varint(cursor);
        MPD_TRY_ALLOC(mpd_list_count(decoder->listing, index, location, MPD_CELL_LINE, 0, count),
                      cursor->err);
        MPD_TRY(decode_targets(decoder, cursor, index, location, MPD_CELL_TARGET));
    }
    *out = (open_function){index, mpd_cursor_varint_count(cursor, 6)};
    return cursor->status;
}

static mpd_status decode_vtables(const mpd_sample_decoder *decoder, mpd_cursor *cursor,
                                 uint32_t function) {
    for (size_t left = mpd_cursor_varint_count(cursor, 3); left; left--) {
        uint64_t location = mpd_sample_decode_location(cursor, MPD_SAMPLE_ANY_U32);
        MPD_TRY(decode_targets(decoder, cursor, function, location, MPD_CELL_VTABLE));
    }
    return cursor->status;
}

mpd_status mpd_sample_decode_functions(mpd_sample_decoder *decoder, mpd_cursor *cursor) {
    open_function open[MPD_SAMPLE_MAX_DEPTH + 1];
    for (size_t depth = 0; depth || mpd_cursor_left(cursor);) {
        mpd_listed_function function = {.parent = MPD_NONE};
        if (!depth) {
            function.head = mpd_cursor_varint(cursor);
            function.name = mpd_sample_decode_key(decoder, cursor);
            function.has_context = decoder->listing->kinds & MPD_SAMPLE_CONTEXTS;
        } else if (open[depth - 1].inlinees_left) {
            if (depth > MPD_SAMPLE_MAX_DEPTH)
                return mpd_sample_too_deep(cursor);
            open[depth - 1].inlinees_left--;
            function.parent = open[depth - 1].index;
            function.location = mpd_sample_decode_location(cursor, MPD_SAMPLE_ANY_U32);
            function.name = mpd_sample_decode_name(decoder, cursor);
        } else {
            depth--;
            if (decoder->has_vtables)
                MPD_TRY(decode_vtables(decoder, cursor, open[depth].index));
            continue;
        }
        MPD_TRY(decode_body(decoder, cursor, function, &open[depth++]));
    }
    return cursor->status;
}

/* Nothing marks the end of this format, so only the summary shows that whole functions are gone. */
static mpd_status check_whole(const mpd_sample_listing *listing, mpd_cursor *file) {
    uint64_t found = 0;
    for (size_t i = 0; i < listing->functions.count; i++)
        found += listing->functions.items[i].parent == MPD_NONE;
    if (found < listing->file.summary->functions)
        return mpd_cursor_fail(file, "it ends after %" PRIu64 " of %" PRIu64 " functions", found,
                               listing->file.summary->functions);
    return MPD_OK;
}

mpd_status mpd_sample_read_binary(mpd_sample_listing *listing, const uint8_t *data, size_t size,
                                  mpd_error *err) {
    listing->file.format = MPD_SAMPLE_BINARY;
    mpd_sample_decoder decoder = {.listing = listing};
    mpd_cursor file = mpd_cursor_over(data, size, "the header", err);
    MPD_TRY(mpd_sample_decode_start(&file));
    file.part = "the summary";
    MPD_TRY(mpd_sample_decode_summary(&decoder, &file));
    file.part = "the table of names";
    MPD_TRY(mpd_sample_decode_names(&decoder, &file, 0));
    file.part = "the list of functions";
    MPD_TRY(mpd_sample_decode_functions(&decoder, &file));
    return check_whole(listing, &file);
}
