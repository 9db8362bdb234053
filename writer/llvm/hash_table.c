#include "writer/llvm/parts.h"

static int compare_items(const void *left, const void *right) {
    const mpd_table_item *a = left;
    const mpd_table_item *b = right;
    return a->bucket != b->bucket ? MPD_ORDER(a->bucket, b->bucket) : MPD_ORDER(a->key, b->key);
}

/* Deals the items into their buckets, which leaves a few in each to sort. Without memory for that,
 * all are sorted at once. */
static void sort_items(mpd_table_item *items, size_t count, uint64_t bucket_count) {
    size_t *ends = mpd_new_array(size_t, bucket_count + 1);
    mpd_table_item *copy = ends && count ? malloc(count * sizeof *copy) : NULL;
    if (copy) {
        memcpy(copy, items, count * sizeof *copy);
        for (size_t i = 0; i < count; i++)
            ends[copy[i].bucket + 1]++;
        for (size_t bucket = 1; bucket < bucket_count; bucket++)
            ends[bucket] += ends[bucket - 1];
        for (size_t i = 0; i < count; i++)
            items[ends[copy[i].bucket]++] = copy[i];
        for (size_t bucket = 0, first = 0; bucket < bucket_count; first = ends[bucket++])
            mpd_sort(items + first, ends[bucket] - first, sizeof *items, compare_items);
    } else {
        mpd_sort(items, count, sizeof *items, compare_items);
    }
    free(copy);
    free(ends);
}

void mpd_hash_table_arrange(mpd_hash_table *table) {
    size_t count = table->items.count;
    table->bucket_count = 1;
    while (count > 2 && table->bucket_count <= count * 4 / 3)
        table->bucket_count *= 2;
    for (size_t i = 0; i < count; i++)
        table->items.items[i].bucket = table->items.items[i].key & (table->bucket_count - 1);
    sort_items(table->items.items, count, table->bucket_count);
}

bool mpd_record_table(const mpd_tables *tables, mpd_hash_table *table) {
    for (uint32_t i = 0; i < tables->functions.count; i++) {
        mpd_table_item item = {.key = mpd_guid_at(tables, i), .row = i};
        if (tables->functions.items[i].has_record && !mpd_vec_push(&table->items, item))
            return false;
    }
    mpd_hash_table_arrange(table);
    return true;
}

static size_t bucket_size(const mpd_hash_table *table, size_t first) {
    size_t end = first;
    while (end < table->items.count &&
           table->items.items[end].bucket == table->items.items[first].bucket)
        end++;
    return end - first;
}

mpd_status mpd_hash_table_check(const mpd_hash_table *table, mpd_error *err) {
    size_t fullest = 0;
    for (size_t first = 0, size; first < table->items.count; first += size) {
        size = bucket_size(table, first);
        fullest = MPD_MAX(fullest, size);
    }
    if (fullest > UINT16_MAX)
        return mpd_fail(err, MPD_E_LIMIT,
                        "%zu GUIDs share one bucket, more than LLVM's format can hold; they cannot "
                        "be real hashes, so check the inputs",
                        fullest);
    return MPD_OK;
}

uint64_t mpd_hash_table_measure(const mpd_hash_table *table, uint64_t start, uint64_t value_bytes,
                                uint64_t *directory) {
    uint64_t end = start + 4 * sizeof(uint64_t) * table->items.count + value_bytes;
    for (size_t first = 0; first < table->items.count; first += bucket_size(table, first))
        end += sizeof(uint16_t);
    *directory = end + (0 - end) % 8;
    return *directory + (2 + table->bucket_count) * sizeof(uint64_t);
}

mpd_status mpd_hash_table_put(const mpd_hash_table *table, const mpd_file_part *part,
                              mpd_llvm_keys keys, mpd_value_fn *put_value, void *user,
                              uint64_t *directory, mpd_error *err) {
    MPD_TRY(mpd_hash_table_check(table, err));
    mpd_buffer *out = part->bytes;
    uint64_t *offsets = mpd_new_array(uint64_t, table->bucket_count);
    MPD_TRY_ALLOC(offsets, err);
    for (size_t i = 0; i < table->items.count; i++) {
        const mpd_table_item *item = &table->items.items[i];
        if (part->sink && mpd_sink_drain(part->sink) != MPD_OK)
            break;
        if (i == 0 || item->bucket != item[-1].bucket) {
            offsets[item->bucket] = mpd_part_end(part);
            mpd_put_uint(out, bucket_size(table, i), 2);
        }
        mpd_put_u64(out, item->key);
        if (keys == MPD_LLVM_NAMES) {
            put_value(user, item->row);
            continue;
        }
        if (keys == MPD_LLVM_SIZED_IDS)
            mpd_put_u64(out, 8);
        size_t size_at = out->count;
        mpd_put_u64(out, 0);
        mpd_put_u64(out, item->key);
        put_value(user, item->row);
        mpd_patch_u64(out, size_at, out->count - size_at - 16);
    }
    mpd_put_repeated(out, 0, (0 - mpd_part_end(part)) % 8);
    *directory = mpd_part_end(part);
    mpd_put_u64(out, table->bucket_count);
    mpd_put_u64(out, table->items.count);
    for (size_t i = 0; i < table->bucket_count; i++)
        mpd_put_u64(out, offsets[i]);
    free(offsets);
    return part->sink ? part->sink->status : MPD_OK;
}
