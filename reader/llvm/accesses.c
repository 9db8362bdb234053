/* The data access profile of MemProf version 4. */
#include "format/llvm_names.h"
#include "reader/llvm/sections.h"

typedef struct access_reader {
    mpd_builder *builder;
    mpd_cursor *file;
    MPD_VEC(const char *) names; /* the builder's copies */
    uint64_t string_count;       /* the names after these are cold symbols */
} access_reader;

static mpd_status add_name(void *user, const char *text, size_t size) {
    access_reader *self = user;
    const char *name = mpd_builder_text(self->builder, text, size);
    MPD_TRY_ALLOC(name && mpd_vec_push(&self->names, name), self->file->err);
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
    return mpd_llvm_read_names(&blob, add_name, self);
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
    free(self.names.items);
    return status;
}
