#include "reader/record/dump.h"

#include "base/cursor.h"

#include <math.h>

enum {
    RELEASED_AT_ONCE = 1 << 20,
    LONGEST_SERIES_SHIFT = 55 /* so that the time of every interval fits 64 bits */
};

static void copy_from(mpd_cursor *in, void *out, size_t size) {
    const uint8_t *bytes = mpd_cursor_bytes(in, size);
    if (bytes)
        memcpy(out, bytes, size);
    else
        memset(out, 0, size);
}

static mpd_status read_header(mpd_recording *dump, mpd_error *err) {
    mpd_rec_header *header = &dump->header;
    mpd_cursor in = mpd_cursor_over(dump->source->data, dump->source->size, "the header", err);
    copy_from(&in, header, sizeof *header);
    MPD_TRY(in.status);
    if (header->version != MPD_REC_VERSION)
        return mpd_fail(err, MPD_E_UNSUPPORTED,
                        "byte 8: recording format version %" PRIu32 " is unknown to mpdata %s, "
                        "which reads version %d; upgrade mpdata",
                        header->version, mpd_version(), MPD_REC_VERSION);
    in.position = offsetof(mpd_rec_header, header_size);
    if (header->header_size < sizeof *header || header->header_size % MPD_REC_UNIT ||
        header->used < header->header_size || header->used / MPD_REC_UNIT >= MPD_NONE)
        return mpd_cursor_fail(&in, "its sizes are impossible");
    const mpd_rec_series *series = &header->series[header->current_series & 1];
    in.position = offsetof(mpd_rec_header, series);
    if (series->count > MPD_REC_SERIES_LENGTH || series->shift > LONGEST_SERIES_SHIFT)
        return mpd_cursor_fail(&in, "its series of live bytes is impossible");
    dump->now_us = header->now_us;
    dump->is_cut = header->used > dump->source->size;
    dump->end = (size_t)MPD_MIN(header->used, dump->source->size);
    return MPD_OK;
}

static bool index_row(mpd_map *map, uint32_t reference, size_t value) {
    uint32_t *slot = mpd_map_at(map, reference);
    if (slot)
        *slot = (uint32_t)value;
    return slot != NULL;
}

static mpd_status read_module(mpd_recording *dump, mpd_cursor *in, uint32_t reference) {
    mpd_rec_module row;
    copy_from(in, &row, sizeof row);
    MPD_TRY(in->status);
    const char *path = (const char *)in->data + in->position;
    size_t size = strnlen(path, MPD_MIN(mpd_cursor_left(in), MPD_MAX_TEXT_SIZE / 2));
    if (row.build_id_size > MPD_REC_MAX_BUILD_ID || size == mpd_cursor_left(in) || path[size])
        return mpd_cursor_fail(in, "a module's build id or path is too long");
    mpd_recorded_module module = {.path = mpd_arena_copy(&dump->storage, path, size)};
    mpd_build_id_text(module.build_id, row.build_id, row.build_id_size);
    MPD_TRY_ALLOC(module.path &&
                      index_row(&dump->module_by_reference, reference, dump->modules.count) &&
                      mpd_vec_push(&dump->modules, module),
                  in->err);
    return MPD_OK;
}

static mpd_status read_frame(mpd_recording *dump, mpd_cursor *in, uint32_t reference) {
    mpd_rec_frame row;
    copy_from(in, &row, sizeof row);
    MPD_TRY(in->status);
    mpd_recorded_frame frame = {.address = row.address,
                                .module = mpd_map_get(&dump->module_by_reference, row.module)};
    if (row.module && frame.module == MPD_NONE)
        return mpd_cursor_fail(in, "a frame refers to no module");
    MPD_TRY_ALLOC(index_row(&dump->frame_by_reference, reference, dump->frames.count) &&
                      mpd_vec_push(&dump->frames, frame),
                  in->err);
    return MPD_OK;
}

static mpd_status read_context(const mpd_recording *dump, mpd_cursor *in,
                               mpd_recorded_context *out) {
    copy_from(in, &out->row, sizeof out->row);
    out->accesses = (mpd_rec_accesses){0};
    if (dump->header.flags & MPD_REC_ACCESSES)
        copy_from(in, &out->accesses, sizeof out->accesses);
    if (out->row.depth > MPD_REC_MAX_DEPTH || !isfinite(out->row.byte_us) || out->row.byte_us < 0)
        return mpd_cursor_fail(in, "a context's depth or its bytes over time are impossible");
    copy_from(in, out->frames, out->row.depth * sizeof *out->frames);
    for (size_t depth = 0; depth < out->row.depth; depth++) {
        out->frames[depth] = mpd_map_get(&dump->frame_by_reference, out->frames[depth]);
        if (out->frames[depth] == MPD_NONE)
            return mpd_cursor_fail(in, "a context refers to no frame");
    }
    return in->status;
}

static mpd_status list_context(mpd_recording *dump, mpd_cursor *in, uint32_t reference) {
    mpd_recorded_context context;
    MPD_TRY(read_context(dump, in, &context));
    dump->now_us = MPD_MAX(dump->now_us, context.row.changed_us);
    if (context.row.allocations == 0)
        return MPD_OK;
    dump->has_empty_stack |= context.row.depth == 0;
    for (size_t depth = 0; depth < context.row.depth; depth++) {
        mpd_recorded_frame *frame = &dump->frames.items[context.frames[depth]];
        frame->is_used = true;
        frame->may_call_new |= depth == 0 || (depth == 1 && context.row.allocator < MPD_REC_NEW);
    }
    MPD_TRY_ALLOC(mpd_vec_push(&dump->contexts, reference), in->err);
    return MPD_OK;
}

static mpd_status read_row(mpd_recording *dump, mpd_cursor *in, uint32_t kind) {
    uint32_t reference = (uint32_t)(in->position / MPD_REC_UNIT);
    switch (kind) {
    case MPD_REC_MODULE:
        return read_module(dump, in, reference);
    case MPD_REC_FRAME:
        return read_frame(dump, in, reference);
    case MPD_REC_CONTEXT:
        return list_context(dump, in, reference);
    case MPD_REC_HISTOGRAM:
        MPD_TRY_ALLOC(index_row(&dump->histogram_length_by_reference, reference,
                                (mpd_cursor_left(in) - sizeof(mpd_rec_row)) / sizeof(uint32_t)),
                      in->err);
        return MPD_OK;
    default:
        return MPD_OK;
    }
}

static mpd_cursor cursor_at(const mpd_recording *dump, size_t position, mpd_error *err) {
    mpd_cursor in = mpd_cursor_over(dump->source->data, dump->end, "a row", err);
    in.position = position;
    return in;
}

mpd_status mpd_recording_open(mpd_recording *dump, const mpd_source *source, mpd_error *err) {
    *dump = (mpd_recording){.source = source};
    MPD_TRY(read_header(dump, err));
    size_t at = MPD_MIN(dump->header.header_size, dump->end), released = 0;
    while (at < dump->end) {
        mpd_cursor in = cursor_at(dump, at, err);
        mpd_rec_row row = {.size = sizeof row};
        if (mpd_cursor_left(&in) >= sizeof row)
            memcpy(&row, in.data + at, sizeof row);
        if (row.size < sizeof row || row.size % MPD_REC_UNIT || row.size > dump->header.used - at)
            return mpd_cursor_fail(&in, "its size is impossible");
        if (row.size > mpd_cursor_left(&in))
            break;
        in.end = at += row.size;
        MPD_TRY(read_row(dump, &in, row.kind));
        mpd_recording_release(dump, at, &released);
    }
    dump->end = at;
    return MPD_OK;
}

mpd_status mpd_recording_context(const mpd_recording *dump, uint32_t reference,
                                 mpd_recorded_context *out, mpd_error *err) {
    mpd_cursor in = cursor_at(dump, (size_t)reference * MPD_REC_UNIT, err);
    MPD_TRY(read_context(dump, &in, out));
    bool is_listed = out->row.depth || dump->has_empty_stack;
    for (size_t depth = 0; depth < out->row.depth; depth++)
        is_listed &= dump->frames.items[out->frames[depth]].is_used;
    return is_listed ? MPD_OK : mpd_cursor_fail(&in, "a context's stack changed while it was read");
}

void mpd_recording_release(const mpd_recording *dump, size_t position, size_t *released) {
    if (position - *released < RELEASED_AT_ONCE)
        return;
    mpd_source_release(dump->source, *released, position);
    *released = position;
}

void mpd_recording_free(mpd_recording *dump) {
    free(dump->modules.items);
    free(dump->frames.items);
    free(dump->contexts.items);
    mpd_map_free(&dump->module_by_reference);
    mpd_map_free(&dump->frame_by_reference);
    mpd_map_free(&dump->histogram_length_by_reference);
    mpd_arena_free(&dump->storage);
}
