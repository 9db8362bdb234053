/* What clang's instrumentation expects of its runtime. */
#include "recorder/access/counting.h"

#include "recorder/shared/counts.h"

#include <errno.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

MPD_EXPORT uintptr_t __memprof_shadow_memory_dynamic_address;
extern __attribute__((weak, visibility("default"))) const bool __memprof_histogram;

MPD_EXPORT void __memprof_init(void);
MPD_EXPORT void __memprof_version_mismatch_check_v1(void);
MPD_EXPORT void __memprof_record_access(const void *address);
MPD_EXPORT void __memprof_record_access_range(const void *start, size_t size);

static mpd_counts counts;

const mpd_counts *mpd_access_counts(void) {
    if (counts.base)
        return &counts;
    /* The first stack lies at the top of the address space. */
    const int address_bits = 64 - __builtin_clzl(getauxval(AT_RANDOM));
    counts.size = (size_t)1 << (address_bits - MPD_COUNTS_SCALE);
    void *base = mmap(NULL, counts.size, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (base == MAP_FAILED) {
        static const char message[] =
            "mpdata-access: an instrumented program must reserve terabytes of address space, and "
            "cannot; check ulimit -v and vm.overcommit_memory\n";
        _exit(write(STDERR_FILENO, message, sizeof message - 1) < 0 ? 126 : 127);
    }
    madvise(base, counts.size, MADV_DONTDUMP);
    madvise(base, counts.size, MADV_NOHUGEPAGE);
    counts.has_histograms = &__memprof_histogram && __memprof_histogram;
    counts.base = base;
    __memprof_shadow_memory_dynamic_address = (uintptr_t)base;
    return &counts;
}

/* Libraries may call instrumented functions of the program before its constructors run. */
__attribute__((constructor)) void __memprof_init(void) {
    const int error = errno;
    mpd_access_counts();
    errno = error;
}

void __memprof_version_mismatch_check_v1(void) {
}

void mpd_count_range(const void *start, size_t size) {
    if (!counts.base || !size)
        return;
    size_t words = (size - 1) / MPD_COUNTED_WORD + 1;
    uint8_t *first = mpd_counts_at(&counts, (uintptr_t)start);
    if (counts.has_histograms) {
        for (size_t i = 0; i < words; i++)
            first[i] = (uint8_t)(first[i] + (first[i] < UINT8_MAX));
        return;
    }
    const size_t per_line = MPD_COUNTED_LINE / MPD_COUNTED_WORD;
    size_t room = per_line - (uintptr_t)start % MPD_COUNTED_LINE / MPD_COUNTED_WORD;
    uint64_t *count = (uint64_t *)first;
    for (; words > room; words -= room, room = per_line)
        *count++ += room;
    *count += words;
}

void __memprof_record_access(const void *address) {
    mpd_count_range(address, 1);
}

void __memprof_record_access_range(const void *start, size_t size) {
    mpd_count_range(start, size);
}

/* clang calls these under -mllvm -memprof-use-callbacks. */
#define CALLBACK(name)                                                                             \
    MPD_EXPORT void name(const void *address) __attribute__((alias("__memprof_record_access")))
CALLBACK(__memprof_load);
CALLBACK(__memprof_store);
CALLBACK(__memprof_hist_load);
CALLBACK(__memprof_hist_store);
