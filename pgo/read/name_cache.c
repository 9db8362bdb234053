#include "pgo/read/name_cache.h"

#include "format/ids.h"
#include "format/llvm_names.h"

typedef struct name_decoder {
    mpd_pgo_name_cache *cache;
    mpd_pgo_names names;
    mpd_error *err;
} name_decoder;

static mpd_status add_name(void *user, const char *text, size_t size) {
    name_decoder *self = user;
    if (size == 0)
        return MPD_OK;
    mpd_pgo_cached_name name = {.guid = mpd_guid_of_bytes(text, size)};
    uint32_t *index = mpd_map_at(&self->names.by_guid, name.guid);
    MPD_TRY_ALLOC(index, self->err);
    if (*index != MPD_NONE)
        return MPD_OK;
    *index = (uint32_t)self->names.list.count;
    name.text = mpd_arena_copy(&self->cache->storage, text, size);
    MPD_TRY_ALLOC(name.text && mpd_vec_push(&self->names.list, name), self->err);
    self->cache->weight++;
    return MPD_OK;
}

/* A section is a blob for each object file, with the linker's zeros between them. */
static mpd_status decode(name_decoder *self, mpd_cursor section) {
    mpd_pgo_name_cache *cache = self->cache;
    const uint8_t *bytes = section.data + section.position;
    size_t size = mpd_cursor_left(&section);
    while (mpd_cursor_left(&section)) {
        if (section.data[section.position] == 0)
            section.position++;
        else
            MPD_TRY(mpd_llvm_read_names(&section, add_name, self));
    }
    MPD_TRY_ALLOC(mpd_vec_reserve(&cache->decoded, 1) &&
                      mpd_intern_add(&cache->sections, bytes, size) != MPD_NONE,
                  self->err);
    cache->decoded.items[cache->decoded.count++] = self->names;
    cache->weight++;
    return MPD_OK;
}

static void free_names(mpd_pgo_names *names) {
    free(names->list.items);
    mpd_map_free(&names->by_guid);
}

mpd_status mpd_pgo_decode_names(mpd_pgo_name_cache *cache, mpd_cursor section, mpd_pgo_names *out) {
    MPD_TRY(section.status);
    uint32_t known = mpd_intern_find(&cache->sections, section.data + section.position,
                                     mpd_cursor_left(&section));
    if (known != MPD_NONE) {
        *out = cache->decoded.items[known];
        return MPD_OK;
    }
    name_decoder self = {.cache = cache, .err = section.err};
    mpd_status status = decode(&self, section);
    if (status == MPD_OK)
        *out = self.names;
    else
        free_names(&self.names);
    return status;
}

void mpd_pgo_name_cache_free(mpd_pgo_name_cache *cache) {
    for (size_t i = 0; i < cache->decoded.count; i++)
        free_names(&cache->decoded.items[i]);
    free(cache->decoded.items);
    mpd_intern_free(&cache->sections);
    mpd_arena_free(&cache->storage);
    *cache = (mpd_pgo_name_cache){0};
}
