/* The data access profile of MemProf version 4. */
#include "format/llvm_layout.h"
#include "reader/llvm/sections.h"

#include <zlib.h>

enum {
    ZLIB_MAX_RATIO = 1032,
    NAMES_PER_BYTE = 4 /* distinct names cannot be packed tighter */
};

typedef struct access_reader {
    mpd_builder *builder;
    mpd_cursor *file;
    uint8_t *unpacked;
    MPD_VEC(const char *) names; /* the builder's copies */
    uint64_t string_count;       /* the names after these are cold symbols */
} access_reader;

static mpd_status split_names(access_reader *self, const uint8_t *text, size_t size) {
    for (size_t start = 0; start <= size;) {
        const uint8_t *separator = memchr(text + start, MPD_LLVM_NAME_SEPARATOR, size - start);
        size_t end = separator ? (size_t)(separator - text) : size;
        if (end - start > MPD_MAX_NAME_SIZE || memchr(text + start, 0, end - start) ||
            self->names.count / NAMES_PER_BYTE >= self->file->end)
            return mpd_cursor_fail(self->file, "its names are too many, too long or hold a NUL");
        const char *name = mpd_builder_text(self->builder, text + start, end - start);
        MPD_TRY_ALLOC(name && mpd_vec_push(&self->names, name), self->file->err);
        start = end + 1;
    }
    return MPD_OK;
}

static mpd_status read_names(access_reader *self) {
    mpd_cursor *file = self->file;
    size_t blob_size = mpd_cursor_count(file, 1);
    mpd_cursor blob = *file;
    blob.end = blob.position + blob_size;
    mpd_cursor_bytes(file, (blob_size + 7) / 8 * 8);
    if (file->status != MPD_OK || blob_size == 0)
        return file->status;

    uint64_t size = mpd_cursor_varint(&blob);
    uint64_t packed_size = mpd_cursor_varint(&blob);
    const uint8_t *text = mpd_cursor_bytes(&blob, packed_size ? packed_size : size);
    if (!text)
        return blob.status;
    if (!packed_size)
        return split_names(self, text, size);
    if (size > packed_size * ZLIB_MAX_RATIO)
        return mpd_cursor_fail(&blob, "its names cannot unpack to %" PRIu64 " bytes", size);
    self->unpacked = malloc(size + 1);
    uLongf got = size;
    int result = self->unpacked ? uncompress(self->unpacked, &got, text, packed_size) : Z_MEM_ERROR;
    MPD_TRY_ALLOC(result != Z_MEM_ERROR, file->err);
    if (result != Z_OK || got != size)
        return mpd_cursor_fail(&blob, "its names cannot be unpacked");
    return split_names(self, self->unpacked, size);
}

static const char *name_at(access_reader *self, uint64_t index) {
    index = mpd_cursor_below(self->file, index, self->string_count, "a string's index");
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): the index is below names.count */
    return self->file->status == MPD_OK ? self->names.items[index] : "";
}

static mpd_status add_fact(access_reader *self, mpd_access_fact fact) {
    MPD_TRY(self->file->status);
    MPD_TRY_ALLOC(mpd_builder_own_access(self->builder, fact), self->file->err);
    return MPD_OK;
}

static mpd_status read_sample(access_reader *self) {
    mpd_cursor *file = self->file;
    mpd_access_fact fact = {.kind = MPD_ACCESS_SAMPLED};
    uint64_t subject = mpd_cursor_u64(file);
    if (mpd_cursor_below(file, mpd_cursor_uint(file, 1), 2, "the kind of a record"))
        fact.hash = subject;
    else
        fact.symbol = name_at(self, subject);
    fact.number = mpd_cursor_u64(file);
    MPD_TRY(add_fact(self, fact));
    fact.kind = MPD_ACCESS_LOCATION;
    for (size_t places = mpd_cursor_count(file, 12); places; places--) {
        fact.file = name_at(self, mpd_cursor_u64(file));
        fact.number = mpd_cursor_u32(file);
        MPD_TRY(add_fact(self, fact));
    }
    return file->status;
}

static mpd_status read_accesses(access_reader *self) {
    mpd_cursor *file = self->file;
    self->string_count = mpd_cursor_u64(file);
    uint64_t cold_count = mpd_cursor_u64(file);
    MPD_TRY(read_names(self));
    if (mpd_add_saturating(self->string_count, cold_count) != self->names.count)
        return mpd_cursor_fail(file, "it has %zu names, not as many as it says", self->names.count);
    mpd_access_fact cold = {.kind = MPD_ACCESS_COLD};
    for (size_t i = self->string_count; i < self->names.count; i++) {
        cold.symbol = self->names.items[i];
        MPD_TRY(add_fact(self, cold));
    }
    cold.symbol = NULL;
    for (size_t hashes = mpd_cursor_count(file, 8); hashes; hashes--) {
        cold.hash = mpd_cursor_u64(file);
        MPD_TRY(add_fact(self, cold));
    }
    for (size_t samples = mpd_cursor_count(file, 25); samples; samples--)
        MPD_TRY(read_sample(self));
    return file->status;
}

mpd_status mpd_read_llvm_accesses(mpd_builder *builder, mpd_cursor *file) {
    access_reader self = {.builder = builder, .file = file};
    mpd_status status = read_accesses(&self);
    free(self.unpacked);
    free(self.names.items);
    return status;
}
