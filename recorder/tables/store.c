#include "recorder/tables/store.h"

#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Each piece is mapped with the first step of the next, which mremap later extends. */
enum {
    STEP = 64 << 10,
    SMALLEST_PAGE = 4096
};

/* The kernel writes first, as it gets an error from a full disk where we would get SIGBUS. */
static bool back(char *start) {
    if (madvise(start, STEP, MADV_POPULATE_WRITE) == 0)
        return true;
    bool is_backed = errno == EINVAL; /* before Linux 5.14 */
    for (char *page = start; is_backed && page < start + STEP; page += SMALLEST_PAGE) {
        is_backed = syscall(SYS_rt_sigprocmask, SIG_BLOCK, NULL, page, sizeof(uint64_t)) == 0;
        if (is_backed)
            *(uint64_t *)page = 0;
    }
    errno = ENOSPC;
    return is_backed;
}

static bool back_up_to(mpd_store *store, uint64_t end) {
    for (; store->backed < end; store->backed += STEP) {
        char **piece = &store->pieces[store->backed / MPD_PIECE_SIZE];
        errno = EFBIG;
        if (store->backed + STEP > store->size)
            return false;
        if (!*piece) {
            void *moved =
                mremap(piece[-1] + MPD_PIECE_SIZE, STEP, MPD_PIECE_SIZE + STEP, MREMAP_MAYMOVE);
            if (moved == MAP_FAILED)
                return false;
            *piece = moved;
        }
        if (!back(*piece + store->backed % MPD_PIECE_SIZE))
            return false;
    }
    return true;
}

bool mpd_store_open(mpd_store *store, int file, uint64_t size, size_t header_size) {
    void *first = mmap(NULL, MPD_PIECE_SIZE + STEP, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (first == MAP_FAILED)
        return false;
    store->pieces[0] = first;
    store->size = size;
    store->used = header_size;
    madvise(first, MPD_PIECE_SIZE + STEP, MADV_RANDOM); /* reading ahead would only fill holes */
    return madvise(first, MPD_PIECE_SIZE + STEP, MADV_DONTFORK) == 0 &&
           back_up_to(store, header_size);
}

uint32_t mpd_store_add(mpd_store *store, size_t size) {
    const uint64_t left = MPD_PIECE_SIZE - store->used % MPD_PIECE_SIZE;
    const uint64_t start = store->used + (size > left ? left : 0);
    if (!back_up_to(store, start + size)) {
        store->size = store->backed; /* trying again for each block would be slow */
        return 0;
    }
    if (size > left)
        *(mpd_rec_row *)mpd_store_at(store, (uint32_t)(store->used / MPD_REC_UNIT)) =
            (mpd_rec_row){(uint32_t)left, MPD_REC_PADDING};
    store->used = start + size;
    return (uint32_t)(start / MPD_REC_UNIT);
}

void *mpd_private_memory(size_t size) {
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        return NULL;
    madvise(memory, size, MADV_DONTFORK);
    return memory;
}
