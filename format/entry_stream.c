#include "format/entry_stream.h"

#include <pthread.h>
#include <stdatomic.h>

typedef struct stream_loader {
    mpd_loader loader;
    mpd_profile *profile;
    mpd_entry_stream stream;
    pthread_mutex_t lock;
    atomic_bool has_entries; /* set under the lock, once the tables hold them all */
} stream_loader;

static mpd_status each_entry(mpd_loader *loader, mpd_entry_fn *visit, void *user, mpd_error *err) {
    const mpd_entry_stream *stream = &((stream_loader *)loader)->stream;
    return stream->each(stream->state, visit, user, err);
}

typedef struct entry_store {
    mpd_entry **next, **end;
    mpd_arena storage;
} entry_store;

static bool keep_entry(void *user, const mpd_entry *entry) {
    entry_store *store = user;
    if (store->next == store->end || !(*store->next = mpd_entry_copy(entry, &store->storage)))
        return false;
    store->next++;
    return true;
}

/* A stream cannot seek, so whoever needs one entry in place gets them all. */
static mpd_status load_entries(stream_loader *self, mpd_error *err) {
    mpd_tables *tables = &self->profile->tables;
    entry_store store = {.next = tables->entries.items,
                         .end = tables->entries.items + tables->entries.count};
    mpd_status status = each_entry(&self->loader, keep_entry, &store, err);
    if (status == MPD_OK && self->stream.each_copy &&
        store.next == tables->entries.items + self->profile->inventory.contexts)
        status = self->stream.each_copy(self->stream.state, keep_entry, &store, err);
    if (status == MPD_OK && store.next != store.end)
        status = mpd_out_of_memory(err);
    if (status == MPD_OK) {
        mpd_arena_adopt(&tables->storage, &store.storage);
        atomic_store(&self->has_entries, true);
    }
    mpd_arena_free(&store.storage);
    return status;
}

static mpd_status load(mpd_loader *loader, mpd_part part, mpd_range rows, mpd_error *err) {
    (void)rows;
    stream_loader *self = (stream_loader *)loader;
    if ((part != MPD_PART_ENTRIES && part != MPD_PART_EVERYTHING) ||
        atomic_load(&self->has_entries))
        return MPD_OK;
    pthread_mutex_lock(&self->lock);
    mpd_status status = atomic_load(&self->has_entries) ? MPD_OK : load_entries(self, err);
    pthread_mutex_unlock(&self->lock);
    return status;
}

static void close_stream(mpd_loader *loader) {
    stream_loader *self = (stream_loader *)loader;
    self->stream.close(self->stream.state);
    pthread_mutex_destroy(&self->lock);
    free(self);
}

static mpd_status attach(mpd_profile *profile, mpd_entry_stream stream, mpd_error *err) {
    stream_loader *self = malloc(sizeof *self);
    if (!self) {
        stream.close(stream.state);
        return mpd_out_of_memory(err);
    }
    *self = (stream_loader){.loader = {.load = load, .stream = each_entry, .close = close_stream},
                            .profile = profile,
                            .stream = stream,
                            .lock = PTHREAD_MUTEX_INITIALIZER};
    profile->loader = &self->loader;
    return MPD_OK;
}

static mpd_status count_entries(mpd_profile *profile, size_t count, mpd_error *err) {
    /* Until it is filled in, this is only address space. */
    MPD_TRY_ALLOC(mpd_vec_reserve(&profile->tables.entries, count), err);
    profile->tables.entries.count = count;
    mpd_profile_mark_records(profile);
    return MPD_OK;
}

mpd_status mpd_profile_take_stream(mpd_profile *profile, mpd_entry_stream stream, mpd_error *err) {
    MPD_TRY(attach(profile, stream, err));
    mpd_record_index_free(&profile->index);
    MPD_TRY(mpd_record_index_stream(&profile->index, profile, &profile->inventory.contexts, err));
    return count_entries(profile, profile->inventory.contexts, err);
}

mpd_status mpd_profile_take_indexed_stream(mpd_profile *profile, mpd_entry_stream stream,
                                           size_t contexts, size_t copies, mpd_error *err) {
    MPD_TRY(attach(profile, stream, err));
    profile->inventory.contexts = contexts;
    return count_entries(profile, contexts + copies, err);
}
