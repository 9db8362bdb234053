#include "pgo/read/binary_parts.h"

#include "format/ids.h"

mpd_status mpd_pgo_take_kinds(mpd_pgo_listing *listing, uint64_t version, size_t at,
                              mpd_error *err) {
    if (version << (64 - MPD_PGO_KIND_SHIFT) >> (64 - MPD_PGO_KIND_SHIFT + 32))
        return mpd_fail(err, MPD_E_UNSUPPORTED,
                        "byte %zu: the profile's flags 0x%08" PRIx64 " include unknown ones; "
                        "upgrade mpdata, or use llvm-profdata for it",
                        at, version >> 32);
    listing->kinds |= version >> MPD_PGO_KIND_SHIFT & MPD_PGO_KINDS;
    return MPD_OK;
}

mpd_cursor mpd_pgo_take_section(mpd_cursor *file, uint64_t size, const char *part) {
    file->part = part;
    mpd_cursor section = *file;
    if (!mpd_cursor_bytes(file, size))
        return *file;
    section.end = file->position;
    return section;
}

mpd_status mpd_pgo_read_binary_ids(mpd_pgo_listing *listing, mpd_cursor section,
                                   bool is_big_endian) {
    while (mpd_cursor_left(&section)) {
        size_t size = mpd_cursor_fit(&section, mpd_pgo_take_field(&section, 8, is_big_endian), 1);
        const uint8_t *id = mpd_cursor_bytes(&section, size);
        if (!id || size == 0)
            return mpd_cursor_fail(&section, "an id is empty");
        if (mpd_cursor_left(&section)) /* the first runtimes to write an id did not pad it */
            mpd_cursor_bytes(&section, mpd_pgo_padding(size));
        char *text = mpd_arena_array(&listing->storage, char, 2 * size + 1);
        MPD_TRY_ALLOC(text && mpd_vec_push(&listing->binary_ids, text), section.err);
        /* A linker takes ids of any length, which heap profiles do not. */
        for (size_t done = 0; done < size; done += MPD_MAX_BUILD_ID_SIZE)
            mpd_build_id_text(text + 2 * done, id + done, size - done);
    }
    return section.status;
}

static mpd_status read_site(mpd_pgo_listing *listing, mpd_cursor *data, bool is_big_endian,
                            size_t count, mpd_pgo_site *site) {
    const uint8_t *bytes = mpd_cursor_bytes(data, count * 16);
    if (!bytes)
        return data->status;
    mpd_pgo_value *values = mpd_arena_array(&listing->storage, mpd_pgo_value, count);
    MPD_TRY_ALLOC(values, data->err);
    for (size_t i = 0; i < count; i++, bytes += 16)
        values[i] = (mpd_pgo_value){mpd_pgo_in_order(mpd_load(bytes, 8), 8, is_big_endian),
                                    mpd_pgo_in_order(mpd_load(bytes + 8, 8), 8, is_big_endian)};
    *site = (mpd_pgo_site){values, count};
    return MPD_OK;
}

static mpd_status read_kind(mpd_pgo_listing *listing, mpd_cursor *data, bool is_big_endian,
                            mpd_pgo_record *record) {
    uint32_t kind = mpd_cursor_below(data, mpd_pgo_take_field(data, 4, is_big_endian),
                                     MPD_PGO_VALUE_KIND_COUNT, "a kind of value");
    size_t count = mpd_pgo_take_field(data, 4, is_big_endian);
    const uint8_t *value_counts = mpd_cursor_bytes(data, count + mpd_pgo_padding(count));
    if (!value_counts || record->sites[kind])
        return mpd_cursor_fail(data, "a function has one kind of value twice");
    mpd_pgo_site *sites = mpd_arena_array(&listing->storage, mpd_pgo_site, count);
    MPD_TRY_ALLOC(sites, data->err);
    for (size_t i = 0; i < count; i++) {
        bool repeats = false;
        sites[i] = (mpd_pgo_site){0};
        if (value_counts[i])
            MPD_TRY(read_site(listing, data, is_big_endian, value_counts[i], &sites[i]));
        if (kind == MPD_PGO_MEMORY_SIZES)
            MPD_TRY(mpd_pgo_has_repeated_size(listing, &sites[i], &repeats, data->err));
        if (repeats)
            return mpd_cursor_fail(data, "a site lists one size twice");
    }
    record->sites[kind] = sites;
    record->site_counts[kind] = count;
    return MPD_OK;
}

mpd_status mpd_pgo_read_sites(mpd_pgo_listing *listing, mpd_cursor *file, bool is_big_endian,
                              mpd_pgo_record *record) {
    uint64_t size = mpd_pgo_take_field(file, 4, is_big_endian);
    if (size < 8)
        return mpd_cursor_fail(file, "a function's values take %" PRIu64 " bytes", size);
    if (size == 8 && mpd_cursor_left(file) >= 4 && mpd_load(file->data + file->position, 4) == 0) {
        file->position += 4; /* most functions have none */
        return MPD_OK;
    }
    mpd_cursor data = mpd_pgo_take_section(file, size - 4, file->part);
    uint32_t kinds = mpd_cursor_below(&data, mpd_pgo_take_field(&data, 4, is_big_endian),
                                      MPD_PGO_VALUE_KIND_COUNT + 1, "the number of kinds of value");
    for (; kinds; kinds--)
        MPD_TRY(read_kind(listing, &data, is_big_endian, record));
    return mpd_cursor_finish(&data);
}
