/* The outside of a .mpd file: header, section table, checksums and compression. */
#include "reader/mpd/file.h"
#include "reader/stored_summary.h"

#include <stdio.h>
#include <sys/mman.h>
#include <zstd.h>
#define XXH_STATIC_LINKING_ONLY
#include <xxhash.h>
#include <zstd_errors.h>

typedef struct section_row {
    char name[MPD_SECTION_NAME_SIZE + 1];
    uint64_t flags;
    mpd_extent extent;
} section_row;

static section_row section_at(const mpd_file *file, size_t index) {
    const uint8_t *bytes = file->data + MPD_FIXED_HEADER_SIZE + index * MPD_SECTION_ROW_SIZE;
    const uint8_t *numbers = bytes + MPD_SECTION_NAME_SIZE;
    section_row row = {
        .flags = mpd_load(numbers, 8),
        .extent = {mpd_load(numbers + 8, 8), mpd_load(numbers + 16, 8), mpd_load(numbers + 24, 8)}};
    memcpy(row.name, bytes, MPD_SECTION_NAME_SIZE);
    return row;
}

static mpd_cursor cursor_at(const mpd_file *file, mpd_extent extent, const char *part,
                            mpd_error *err) {
    mpd_cursor cursor = mpd_cursor_over(file->data, extent.offset + extent.size, part, err);
    cursor.position = extent.offset;
    return cursor;
}

/* Gives the file's pages back each time that reading crosses into another stretch, so that a pass
 * over a large file keeps little of it resident. */
static uint64_t checksum_of(const mpd_file *file, mpd_extent extent) {
    enum {
        STRETCH_SIZE = 256 << 10
    };
    XXH64_state_t sum;
    XXH64_reset(&sum, 0);
    for (uint64_t at = extent.offset, end = at + extent.size, size; at < end; at += size) {
        size = MPD_MIN(end - at, STRETCH_SIZE - at % STRETCH_SIZE);
        XXH64_update(&sum, file->data + at, size);
        if (file->is_mapped && (at + size) % STRETCH_SIZE == 0)
            madvise((void *)file->data, file->size, MADV_DONTNEED);
    }
    return XXH64_digest(&sum);
}

static mpd_status check(const mpd_file *file, mpd_extent extent, const char *part, mpd_error *err) {
    if (checksum_of(file, extent) == extent.checksum)
        return MPD_OK;
    mpd_cursor cursor = cursor_at(file, extent, part, err);
    return mpd_cursor_fail(&cursor, "its %" PRIu64 " bytes do not match their checksum",
                           extent.size);
}

static mpd_status take_section(mpd_file *file, const section_row *row, mpd_cursor *header) {
    mpd_section_kind kind = mpd_section_named(row->name);
    if (kind != MPD_SECTION_KINDS && file->sections[kind].offset)
        return mpd_cursor_fail(header, "it lists section '%s' twice", row->name);
    if (kind != MPD_SECTION_KINDS)
        file->sections[kind] = row->extent;
    else if (row->flags & MPD_REQUIRED)
        return mpd_fail(header->err, MPD_E_UNSUPPORTED,
                        "byte %" PRIu64 ": the required section '%s' is unknown to mpdata %s; "
                        "upgrade mpdata",
                        row->extent.offset, row->name, mpd_version());
    return MPD_OK;
}

static mpd_status read_section_table(mpd_file *file, mpd_cursor *header) {
    uint64_t next_offset = header->position;
    for (size_t i = 0; i < file->section_count; i++) {
        section_row row = section_at(file, i);
        if (row.extent.offset != next_offset || row.extent.size > file->size - next_offset)
            return mpd_cursor_fail(header, "section '%s' is out of place", row.name);
        next_offset += row.extent.size;
        MPD_TRY(take_section(file, &row, header));
    }
    if (next_offset != file->size)
        return mpd_cursor_fail(header, "its sections do not fill the file");
    for (int kind = 0; kind < MPD_SECTION_KINDS; kind++) {
        if (!file->sections[kind].offset && mpd_sections[kind].is_required)
            return mpd_cursor_fail(header, "it lacks section '%s'", mpd_sections[kind].name);
    }
    return MPD_OK;
}

mpd_status mpd_file_open_plain(const mpd_file *file, mpd_section_kind kind, mpd_cursor *out,
                               mpd_error *err) {
    *out = cursor_at(file, file->sections[kind], mpd_sections[kind].part, err);
    return check(file, file->sections[kind], mpd_sections[kind].part, err);
}

static mpd_status read_summary(const mpd_file *file, mpd_summary *summary, mpd_error *err) {
    mpd_cursor cursor;
    MPD_TRY(mpd_file_open_plain(file, MPD_SECTION_SUMMARY, &cursor, err));
    mpd_read_summary(&cursor, mpd_cursor_u64(&cursor), MPD_SUMMARY_FIELD_COUNT, summary);
    return mpd_cursor_finish(&cursor);
}

mpd_status mpd_file_read_header(mpd_file *file, mpd_summary *summary, mpd_error *err) {
    mpd_cursor header = mpd_cursor_over(file->data, file->size, "the header", err);
    mpd_cursor_bytes(&header, MPD_MAGIC_SIZE);
    uint32_t version = mpd_cursor_u32(&header);
    MPD_TRY(header.status);
    if (version != MPD_FILE_VERSION)
        return mpd_fail(err, MPD_E_UNSUPPORTED,
                        "byte 8: .mpd format version %" PRIu32 " is unknown to mpdata %s, which "
                        "reads version %d; upgrade mpdata",
                        version, mpd_version(), MPD_FILE_VERSION);
    file->section_count = mpd_cursor_u32(&header);
    uint64_t expected_size = mpd_cursor_u64(&header);
    mpd_cursor_bytes(&header, (uint64_t)file->section_count * MPD_SECTION_ROW_SIZE);
    mpd_extent covered = {.size = header.position};
    covered.checksum = mpd_cursor_u64(&header);
    MPD_TRY(header.status);
    MPD_TRY(check(file, covered, header.part, err));
    if (expected_size != file->size) {
        mpd_cursor_seek(&header, MPD_MIN(expected_size, file->size), "the file");
        return mpd_cursor_fail(&header, "it has %zu bytes but was written with %" PRIu64,
                               file->size, expected_size);
    }
    MPD_TRY(read_section_table(file, &header));
    return read_summary(file, summary, err);
}

mpd_status mpd_file_check_sections(const mpd_file *file, mpd_error *err) {
    for (size_t i = 0; i < file->section_count; i++) {
        section_row row = section_at(file, i);
        char part[MPD_SECTION_NAME_SIZE + 16];
        snprintf(part, sizeof part, "section '%s'", row.name);
        MPD_TRY(check(file, row.extent, part, err));
    }
    return MPD_OK;
}

void mpd_file_report_unknown(const mpd_file *file, const char *path,
                             const mpd_diagnostics *diagnostics) {
    for (size_t i = 0; i < file->section_count; i++) {
        section_row row = section_at(file, i);
        if (mpd_section_named(row.name) == MPD_SECTION_KINDS)
            mpd_report(diagnostics, MPD_WARNING,
                       "%s: its optional section '%s' (%" PRIu64 " bytes) is unknown to mpdata %s "
                       "and is left out; upgrade mpdata to keep it",
                       path, row.name, row.extent.size, mpd_version());
    }
}

mpd_status mpd_file_add_load(mpd_file *file, mpd_section_kind kind, uint64_t load, mpd_error *err) {
    file->load = mpd_add_saturating(file->load, load);
    if (file->load <= mpd_expansion_limit(file->size))
        return MPD_OK;
    return mpd_fail(err, MPD_E_LIMIT,
                    "byte %" PRIu64 ": the file claims to unpack to more than the limit for its "
                    "size, which no file written by mpdata does; get it again from its source",
                    file->sections[kind].offset);
}

mpd_status mpd_file_unpacked_size(const mpd_file *file, mpd_extent packed, const char *part,
                                  uint64_t *size, mpd_error *err) {
    MPD_TRY(check(file, packed, part, err));
    *size = ZSTD_getFrameContentSize(file->data + packed.offset, packed.size);
    if (*size != ZSTD_CONTENTSIZE_UNKNOWN && *size != ZSTD_CONTENTSIZE_ERROR)
        return MPD_OK;
    mpd_cursor cursor = cursor_at(file, packed, part, err);
    return mpd_cursor_fail(&cursor, "it is not a zstd frame that states its size");
}

mpd_status mpd_file_unpack(const mpd_file *file, mpd_extent packed, uint64_t size, const char *part,
                           mpd_arena *storage, mpd_cursor *out, mpd_error *err) {
    MPD_TRY(check(file, packed, part, err));
    uint8_t *bytes = mpd_arena_array(storage, uint8_t, size);
    MPD_TRY_ALLOC(bytes, err);
    *out = mpd_cursor_over(bytes, size, part, err);
    out->unpacked = true;
    out->packed_at = packed.offset;
    size_t got = ZSTD_decompress(bytes, size, file->data + packed.offset, packed.size);
    MPD_TRY_ALLOC(ZSTD_getErrorCode(got) != ZSTD_error_memory_allocation, err);
    if (got != size)
        return mpd_cursor_fail(out, "it does not unpack to %" PRIu64 " bytes", size);
    return MPD_OK;
}
