#include "format/llvm_table.h"

#include "base/prefetch.h"

/* The processor fetches ahead by itself only to the end of a page. */
enum {
    BYTES_AHEAD = 2048,
    USUAL_ENTRY_SIZE = 256
};

static bool has_its_hash(const mpd_llvm_table *table, const mpd_llvm_key *key) {
    return table->keys == MPD_LLVM_NAMES ||
           (key->size == 8 && mpd_load(key->bytes, 8) == key->hash);
}

static mpd_status read_bucket(mpd_cursor *file, const mpd_llvm_table *table, void *user,
                              const uint8_t *buckets, uint64_t bucket_count,
                              uint64_t *entries_left) {
    size_t start = file->position;
    uint64_t count = mpd_cursor_uint(file, 2);
    if (count == 0 || count > *entries_left)
        return mpd_cursor_fail(file, "a bucket has %" PRIu64 " entries", count);
    for (*entries_left -= count; count; count--) {
        if (mpd_cursor_left(file) > BYTES_AHEAD + USUAL_ENTRY_SIZE)
            mpd_prefetch(file->data + file->position + BYTES_AHEAD, USUAL_ENTRY_SIZE);
        mpd_llvm_key key = {.hash = mpd_cursor_u64(file)};
        key.size = table->keys == MPD_LLVM_BARE_IDS ? 8 : mpd_cursor_u64(file);
        uint64_t value_size = mpd_cursor_u64(file);
        key.bytes = mpd_cursor_bytes(file, key.size);
        if (!key.bytes || !has_its_hash(table, &key) ||
            mpd_load(buckets + 8 * (key.hash & (bucket_count - 1)), 8) != start)
            return mpd_cursor_fail(file, "an entry's key, hash and bucket disagree");
        mpd_cursor value = *file;
        mpd_cursor_bytes(file, value_size);
        MPD_TRY(file->status);
        value.end = file->position;
        MPD_TRY(table->read_entry(user, &key, &value));
        if (value.status != MPD_OK || mpd_cursor_left(&value))
            return mpd_cursor_finish(&value);
    }
    return MPD_OK;
}

/* Walks the payload front to back, so that no offset can make it loop or read a byte twice. */
mpd_status mpd_llvm_read_table(mpd_cursor *file, mpd_llvm_table table, void *user) {
    mpd_cursor_seek(file, table.directory, table.part);
    uint64_t bucket_count = mpd_cursor_count(file, 8);
    uint64_t entries_left = mpd_cursor_u64(file);
    const uint8_t *buckets = mpd_cursor_bytes(file, bucket_count * 8);
    if (!buckets || bucket_count == 0 || (bucket_count & (bucket_count - 1)))
        return mpd_cursor_fail(file, "its number of buckets is not a power of two");
    mpd_cursor_seek(file, table.payload, table.part);
    while (entries_left)
        MPD_TRY(read_bucket(file, &table, user, buckets, bucket_count, &entries_left));
    if (file->position > table.directory || table.directory - file->position >= 8)
        return mpd_cursor_fail(file, "its entries do not end where its directory starts");
    return file->status;
}
