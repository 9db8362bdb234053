#include "base/bins.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum {
    PIECE_SIZE = 64 << 10
};

typedef struct piece {
    mpd_buffer bytes; /* only the count is left once they are in the file */
    uint64_t offset;
} piece;

typedef struct mpd_bin {
    MPD_VEC(piece) pieces;
    size_t written; /* this many pieces are in the file */
    uint64_t size;
} mpd_bin;

static const char *scratch_directory(void) {
    const char *directory = secure_getenv("TMPDIR");
    return directory && *directory ? directory : "/tmp";
}

static mpd_status file_failed(mpd_error *err) {
    return mpd_fail_errno(err, "cannot keep working data in %s, which TMPDIR can change",
                          scratch_directory());
}

void mpd_bins_report_refusal(int refusal, const mpd_diagnostics *diagnostics) {
    mpd_error failure;
    if (!refusal)
        return;
    errno = refusal;
    file_failed(&failure);
    mpd_report(diagnostics, MPD_WARNING, "%s; the data stayed in memory instead", failure.message);
}

static mpd_status transfer(int file, bool writes, uint8_t *data, size_t size, uint64_t offset,
                           mpd_error *err) {
    for (size_t done = 0; done < size;) {
        errno = EIO; /* for a file that ends too early */
        ssize_t count = writes ? pwrite(file, data + done, size - done, (off_t)(offset + done))
                               : pread(file, data + done, size - done, (off_t)(offset + done));
        if (count > 0)
            done += (size_t)count;
        else if (errno != EINTR)
            return file_failed(err);
    }
    return MPD_OK;
}

mpd_status mpd_bins_start(mpd_bins *bins, size_t count, mpd_error *err) {
    *bins = (mpd_bins){.bins = mpd_new_array(mpd_bin, count), .most_held = MPD_BINS_MOST_HELD};
    MPD_TRY_ALLOC(bins->bins, err);
    bins->count = count;
    return MPD_OK;
}

static void empty_bin(mpd_bin *bin) {
    for (size_t i = bin->written; i < bin->pieces.count; i++)
        free(bin->pieces.items[i].bytes.items);
    free(bin->pieces.items);
    *bin = (mpd_bin){0};
}

void mpd_bins_free(mpd_bins *bins) {
    for (size_t i = 0; i < bins->count; i++)
        empty_bin(&bins->bins[i]);
    free(bins->bins);
    if (bins->file_size)
        close(bins->file);
    *bins = (mpd_bins){0};
}

static mpd_status write_held(mpd_bins *bins, mpd_error *err) {
    for (mpd_bin *bin = bins->bins; bin < bins->bins + bins->count; bin++) {
        for (; bin->written < bin->pieces.count; bin->written++) {
            piece *next = &bin->pieces.items[bin->written];
            next->offset = bins->file_size;
            bins->file_size += next->bytes.count;
            MPD_TRY(transfer(bins->file, true, next->bytes.items, next->bytes.count, next->offset,
                             err));
            free(next->bytes.items);
        }
    }
    bins->held_size = 0;
    return MPD_OK;
}

bool mpd_bin_would_start_piece(const mpd_bins *bins, size_t bin, size_t size) {
    const mpd_bin *to = &bins->bins[bin];
    return to->written == to->pieces.count ||
           to->pieces.items[to->pieces.count - 1].bytes.count + size > PIECE_SIZE;
}

size_t mpd_bin_piece_count(const mpd_bins *bins, size_t bin) {
    return bins->bins[bin].pieces.count;
}

mpd_status mpd_bins_add(mpd_bins *bins, size_t bin, const void *data, size_t size, mpd_error *err) {
    mpd_bin *to = &bins->bins[bin];
    if (size == 0)
        return MPD_OK;
    if (mpd_bin_would_start_piece(bins, bin, size))
        MPD_TRY_ALLOC(mpd_vec_push(&to->pieces, (piece){.offset = 0}), err);
    mpd_buffer *last = &to->pieces.items[to->pieces.count - 1].bytes;
    mpd_put(last, data, size);
    MPD_TRY_ALLOC(!last->failed, err);
    to->size += size;
    bins->held_size += size;
    if (bins->held_size <= bins->most_held || bins->refusal)
        return MPD_OK;
    if (!bins->file_size) {
        bins->file = open(scratch_directory(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
        bins->refusal = bins->file < 0 ? errno : 0;
    }
    return bins->refusal ? MPD_OK : write_held(bins, err);
}

mpd_status mpd_bins_rest(mpd_bins *bins, mpd_error *err) {
    return bins->file_size ? write_held(bins, err) : MPD_OK;
}

uint64_t mpd_bin_size(const mpd_bins *bins, size_t bin) {
    return bins->bins[bin].size;
}

mpd_status mpd_bin_next(mpd_bin_reader *reader, mpd_error *err) {
    const mpd_bin *bin = &reader->bins->bins[reader->bin];
    reader->size = 0;
    if (reader->next_piece == bin->pieces.count)
        return MPD_OK;
    const piece *next = &bin->pieces.items[reader->next_piece];
    if (reader->next_piece < bin->written) {
        MPD_TRY_ALLOC(mpd_buffer_reserve(&reader->room, next->bytes.count), err);
        MPD_TRY(transfer(reader->bins->file, false, reader->room.items, next->bytes.count,
                         next->offset, err));
    }
    reader->data = reader->next_piece++ < bin->written ? reader->room.items : next->bytes.items;
    reader->size = next->bytes.count;
    return MPD_OK;
}

mpd_status mpd_bins_take(mpd_bins *bins, size_t bin, mpd_buffer *out, mpd_error *err) {
    mpd_bin_reader reader = {.bins = bins, .bin = bin};
    mpd_status status;
    out->count = 0;
    while ((status = mpd_bin_next(&reader, err)) == MPD_OK && reader.size)
        mpd_put(out, reader.data, reader.size);
    free(reader.room.items);
    empty_bin(&bins->bins[bin]);
    return out->failed ? mpd_out_of_memory(err) : status;
}
