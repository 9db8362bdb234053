/* The data access profile of MemProf version 4. */
#include "format/llvm_layout.h"
#include "format/llvm_names.h"
#include "writer/llvm/parts.h"

typedef struct access_writer {
    const mpd_access_facts *facts;
    mpd_access_selection samples, cold;
    mpd_intern strings;
    mpd_buffer names;
    size_t name_count;
    mpd_error *err;
} access_writer;

static mpd_status add_name(access_writer *self, const char *name) {
    if (strchr(name, MPD_LLVM_NAME_SEPARATOR))
        return mpd_fail(self->err, MPD_E_UNSUPPORTED,
                        "LLVM's format cannot hold the byte 0x01 in the data access profile's name "
                        "'%.80s'; write .mpd or YAML instead",
                        name);
    mpd_put_repeated(&self->names, MPD_LLVM_NAME_SEPARATOR, self->name_count++ > 0);
    mpd_put_text(&self->names, name);
    return MPD_OK;
}

static mpd_status add_string(access_writer *self, const char *text) {
    if (!text)
        return MPD_OK;
    uint32_t number = mpd_intern_add(&self->strings, text, strlen(text));
    MPD_TRY_ALLOC(number != MPD_NONE, self->err);
    return number == self->name_count ? add_name(self, text) : MPD_OK;
}

static mpd_status collect_names(access_writer *self) {
    MPD_TRY_ALLOC(mpd_access_select(self->facts, MPD_ACCESS_SAMPLED, &self->samples) &&
                      mpd_access_select(self->facts, MPD_ACCESS_COLD, &self->cold),
                  self->err);
    for (size_t i = 0; i < self->facts->count; i++) {
        const mpd_access_fact *fact = &self->facts->items[i];
        MPD_TRY(add_string(self, fact->kind == MPD_ACCESS_SAMPLED ? fact->symbol : fact->file));
    }
    for (size_t i = 0; i < self->cold.count; i++) {
        if (self->cold.items[i]->symbol)
            MPD_TRY(add_name(self, self->cold.items[i]->symbol));
    }
    MPD_TRY_ALLOC(!self->names.failed, self->err);
    return MPD_OK;
}

static void put_names(const access_writer *self, mpd_buffer *out) {
    mpd_put_u64(out, self->strings.keys.count);
    mpd_put_u64(out, self->name_count - self->strings.keys.count);
    mpd_llvm_put_names(out, &self->names, self->name_count == 0);
}

static uint64_t string_number(const access_writer *self, const char *text) {
    return mpd_intern_find(&self->strings, text, strlen(text));
}

static void put_facts(const access_writer *self, mpd_buffer *out) {
    size_t hash_count = self->cold.count - (self->name_count - self->strings.keys.count);
    mpd_put_u64(out, hash_count);
    for (size_t i = 0; i < hash_count; i++) /* hashes sort before symbols */
        mpd_put_u64(out, self->cold.items[i]->hash);
    mpd_put_u64(out, self->samples.count);
    for (size_t i = 0; i < self->samples.count; i++) {
        const mpd_access_fact *sample = self->samples.items[i];
        size_t places = mpd_access_location_count(self->facts, sample);
        mpd_put_u64(out, sample->symbol ? string_number(self, sample->symbol) : sample->hash);
        mpd_put_uint(out, !sample->symbol, 1);
        mpd_put_u64(out, sample->number);
        mpd_put_u64(out, places);
        for (size_t j = 1; j <= places; j++) {
            mpd_put_u64(out, string_number(self, sample[j].file));
            mpd_put_u32(out, (uint32_t)sample[j].number);
        }
    }
}

mpd_status mpd_put_accesses(mpd_buffer *out, const mpd_access_facts *facts, mpd_error *err) {
    access_writer self = {.facts = facts, .err = err};
    mpd_status status = collect_names(&self);
    if (status == MPD_OK) {
        put_names(&self, out);
        put_facts(&self, out);
    }
    free(self.samples.items);
    free(self.cold.items);
    mpd_intern_free(&self.strings);
    free(self.names.items);
    return status;
}
