/* The region is cut into chunks, each of which is mapped while any of its pages is committed.
 *
 * With backing, a chunk is a shared mapping of an unlinked file, since only then can the kernel
 * write its pages out. fork would share those with the child. So each file also has a private
 * mapping, its twin, which replaces the shared one in a single step before a fork: the file then
 * never changes again, and both processes copy on write. No descriptor stays open, so the program
 * may close them all. */
#include "allocator/region.h"

#include "allocator/backing.h"
#include "allocator/settings.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#define CHUNK_SIZE ((size_t)8 << 20)
#define MOST_CHUNKS ((size_t)1 << 16)
/* Each takes two of the process's 65,530 mappings. */
#define MOST_BACKED_CHUNKS ((size_t)1 << 13)
#define PRIVATE_FLAGS (MAP_PRIVATE | MAP_ANONYMOUS)

typedef enum chunk_kind {
    CHUNK_UNMAPPED,
    CHUNK_ANONYMOUS,
    CHUNK_SHARED_FILE,
    CHUNK_PRIVATE_FILE
} chunk_kind;

/* A fork can copy a chunk while another thread frees it. So its kind is unmapped whenever the
 * mapping is in doubt, and `committed` errs on the high side. */
typedef struct chunk {
    _Atomic chunk_kind kind;
    uint32_t committed; /* bytes */
    void *twin;
} chunk;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static struct {
    char *start;
    size_t size;
    _Atomic size_t used;
    const char *backing; /* NULL once it has failed */
    chunk chunks[MOST_CHUNKS];
} region;

static char *start_of(size_t index) {
    return region.start + index * CHUNK_SIZE;
}

static size_t chunks_in_use(void) {
    return (region.used + CHUNK_SIZE - 1) / CHUNK_SIZE;
}

void *mpd_region_start(const char *backing, size_t *size) {
    region.backing = *backing ? backing : NULL;
    size_t count = MOST_CHUNKS;
    /* Under a limit, addresses are as scarce as memory, and most must stay with the program. */
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur / 8 / CHUNK_SIZE < count)
        count = limit.rlim_cur / 8 / CHUNK_SIZE;
    errno = ENOMEM;
    for (; count; count /= 2) {
        void *start = mmap(NULL, count * CHUNK_SIZE, PROT_NONE, PRIVATE_FLAGS, -1, 0);
        if (start != MAP_FAILED) {
            *size = region.size = count * CHUNK_SIZE;
            return region.start = start;
        }
    }
    return NULL;
}

void *mpd_region_extend(size_t size, size_t alignment) {
    pthread_mutex_lock(&lock);
    size_t left = region.size - region.used;
    size_t gap = (0 - (uintptr_t)(region.start + region.used)) & (alignment - 1);
    char *start = gap <= left && size <= left - gap ? region.start + region.used + gap : NULL;
    if (start)
        region.used += gap + size;
    pthread_mutex_unlock(&lock);
    return start;
}

static bool map_anonymous(size_t index, int protection) {
    if (mmap(start_of(index), CHUNK_SIZE, protection, PRIVATE_FLAGS | MAP_FIXED, -1, 0) ==
        MAP_FAILED)
        return false;
    madvise(start_of(index), CHUNK_SIZE, MADV_NOHUGEPAGE);
    return true;
}

/* Returns an errno. The twin has no access, or mlockall would fill it with copies. */
static int map_file(size_t index) {
    int file = mpd_backing_file(region.backing, CHUNK_SIZE);
    if (file < 0)
        return errno;
    void *twin = mmap(NULL, CHUNK_SIZE, PROT_NONE, MAP_PRIVATE | MAP_NORESERVE, file, 0);
    bool is_mapped = twin != MAP_FAILED && mmap(start_of(index), CHUNK_SIZE, PROT_READ | PROT_WRITE,
                                                MAP_SHARED | MAP_FIXED, file, 0) != MAP_FAILED;
    int cause = is_mapped ? 0 : errno;
    close(file);
    if (!is_mapped) {
        if (twin != MAP_FAILED)
            munmap(twin, CHUNK_SIZE);
        return cause;
    }
    /* Reading ahead would bring a cold block's neighbours back with it. */
    void *both[] = {start_of(index), twin};
    for (size_t i = 0; i < 2; i++) {
        madvise(both[i], CHUNK_SIZE, MADV_NOHUGEPAGE);
        madvise(both[i], CHUNK_SIZE, MADV_RANDOM);
    }
    region.chunks[index].twin = twin;
    return 0;
}

static bool map_chunk(size_t index) {
    chunk *self = &region.chunks[index];
    if (region.backing) {
        int cause = index < MOST_BACKED_CHUNKS ? map_file(index) : EFBIG;
        if (!cause) {
            self->kind = CHUNK_SHARED_FILE;
            return true;
        }
        mpd_alloc_complain(cause, "further cold blocks stay in ordinary memory",
                           "cannot keep cold blocks in %s", region.backing);
        region.backing = NULL;
    }
    if (!map_anonymous(index, PROT_READ | PROT_WRITE))
        return false;
    self->kind = CHUNK_ANONYMOUS;
    return true;
}

/* With its last mapping, a file gives its space back. */
static void unmap_chunk(size_t index) {
    chunk *self = &region.chunks[index];
    bool has_twin = self->kind == CHUNK_SHARED_FILE;
    self->kind = CHUNK_UNMAPPED;
    if (has_twin)
        munmap(self->twin, CHUNK_SIZE);
    map_anonymous(index, PROT_NONE);
}

/* How much of the bytes from `offset` to `end` lies in the first one's chunk. */
static uint32_t part_in_chunk(size_t offset, size_t end) {
    size_t room = CHUNK_SIZE - offset % CHUNK_SIZE;
    return (uint32_t)(end - offset < room ? end - offset : room);
}

/* No hole is punched into a file: filling it again could fail with SIGBUS on a full disk. */
static void release(size_t offset, size_t end) {
    for (uint32_t part; offset < end; offset += part) {
        part = part_in_chunk(offset, end);
        chunk *self = &region.chunks[offset / CHUNK_SIZE];
        self->committed -= part;
        if (self->committed)
            madvise(region.start + offset, part, MADV_DONTNEED);
        else
            unmap_chunk(offset / CHUNK_SIZE);
    }
}

/* A thread that was cancelled in open or close would keep the lock. */
static int lock_without_cancelling(void) {
    int state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
    pthread_mutex_lock(&lock);
    return state;
}

static void unlock(int cancel_state) {
    pthread_mutex_unlock(&lock);
    pthread_setcancelstate(cancel_state, NULL);
}

bool mpd_region_commit(void *start, size_t size) {
    const size_t first = (size_t)((char *)start - region.start);
    size_t offset = first;
    int state = lock_without_cancelling();
    for (uint32_t part; offset < first + size; offset += part) {
        part = part_in_chunk(offset, first + size);
        chunk *self = &region.chunks[offset / CHUNK_SIZE];
        if (self->kind == CHUNK_UNMAPPED && !map_chunk(offset / CHUNK_SIZE)) {
            release(first, offset);
            break;
        }
        self->committed += part;
    }
    unlock(state);
    return offset == first + size;
}

void mpd_region_decommit(void *start, size_t size) {
    size_t offset = (size_t)((char *)start - region.start);
    pthread_mutex_lock(&lock);
    release(offset, offset + size);
    pthread_mutex_unlock(&lock);
}

/* Without the lock, since this waits for the disk and harms no chunk that changes meanwhile. The
 * kernel drops only those pages of a file that are written already. */
void mpd_region_page_out(void) {
    for (size_t index = 0; index < chunks_in_use(); index++) {
        chunk_kind kind = region.chunks[index].kind;
        if (kind == CHUNK_SHARED_FILE)
            msync(start_of(index), CHUNK_SIZE, MS_SYNC);
        if (kind != CHUNK_UNMAPPED)
            madvise(start_of(index), CHUNK_SIZE, MADV_PAGEOUT);
    }
}

static void make_private(size_t index) {
    chunk *self = &region.chunks[index];
    munlock(self->twin, CHUNK_SIZE);
    if (mprotect(self->twin, CHUNK_SIZE, PROT_READ | PROT_WRITE) == 0 &&
        mremap(self->twin, CHUNK_SIZE, CHUNK_SIZE, MREMAP_MAYMOVE | MREMAP_FIXED,
               start_of(index)) != MAP_FAILED) {
        self->kind = CHUNK_PRIVATE_FILE;
        return;
    }
    mpd_alloc_complain(errno, "it does not inherit them", "cannot copy cold blocks for a child");
    madvise(start_of(index), CHUNK_SIZE, MADV_DONTFORK);
}

/* The lock is not held across the fork: jemalloc takes its own locks later, and a thread that holds
 * one of those may be waiting for ours. */
void mpd_region_before_fork(void) {
    int state = lock_without_cancelling();
    for (size_t index = 0; index < chunks_in_use(); index++) {
        if (region.chunks[index].kind == CHUNK_SHARED_FILE)
            make_private(index);
    }
    unlock(state);
}

void mpd_region_after_fork_in_child(void) {
    pthread_mutex_init(&lock, NULL);
}
