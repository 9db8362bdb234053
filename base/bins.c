#include "base/bins.h"

#include "base/scratch_file.h"

enum {
    MOST_HELD = 16 << 20
};

typedef struct extent {
    uint64_t offset;
    size_t size;
} extent;

typedef struct mpd_bin {
    MPD_VEC(extent) written;
    mpd_buffer held; /* what follows them */
} mpd_bin;

mpd_status mpd_bins_start(mpd_bins *bins, size_t count, mpd_error *err) {
    *bins = (mpd_bins){.bins = mpd_new_array(mpd_bin, count)};
    MPD_TRY_ALLOC(bins->bins, err);
    bins->count = count;
    return MPD_OK;
}

static mpd_status flush(mpd_bins *bins, mpd_error *err) {
    bins->held_size = 0;
    if (!bins->file)
        bins->file = mpd_scratch_file_open();
    for (size_t i = 0; bins->file && i < bins->count; i++) {
        mpd_bin *bin = &bins->bins[i];
        size_t size = bin->held.count;
        if (size == 0)
            continue;
        MPD_TRY_ALLOC(mpd_vec_push(&bin->written, (extent){bins->file_size, size}), err);
        if (fwrite(bin->held.items, 1, size, bins->file) != size)
            return mpd_scratch_file_failed(err);
        bins->file_size += size;
        free(bin->held.items);
        bin->held = (mpd_buffer){0};
    }
    return MPD_OK;
}

mpd_status mpd_bins_add(mpd_bins *bins, size_t bin, const void *data, size_t size, mpd_error *err) {
    mpd_buffer *held = &bins->bins[bin].held;
    mpd_put(held, data, size);
    MPD_TRY_ALLOC(!held->failed, err);
    bins->held_size += size;
    return bins->held_size < MOST_HELD ? MPD_OK : flush(bins, err);
}

mpd_status mpd_bins_take(mpd_bins *bins, size_t bin, mpd_buffer *out, mpd_error *err) {
    mpd_bin *taken = &bins->bins[bin];
    out->count = 0;
    for (size_t i = 0; i < taken->written.count; i++) {
        const extent *next = &taken->written.items[i];
        MPD_TRY_ALLOC(mpd_buffer_reserve(out, next->size), err);
        if (fseeko(bins->file, (off_t)next->offset, SEEK_SET) != 0 ||
            fread(out->items + out->count, 1, next->size, bins->file) != next->size)
            return mpd_scratch_file_failed(err);
        out->count += next->size;
    }
    mpd_put(out, taken->held.items, taken->held.count);
    MPD_TRY_ALLOC(!out->failed, err);
    free(taken->held.items);
    taken->held = (mpd_buffer){0};
    return MPD_OK;
}

void mpd_bins_free(mpd_bins *bins) {
    for (size_t i = 0; i < bins->count; i++) {
        free(bins->bins[i].written.items);
        free(bins->bins[i].held.items);
    }
    free(bins->bins);
    if (bins->file)
        fclose(bins->file);
}
