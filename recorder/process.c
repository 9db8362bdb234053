#include "recorder/process.h"

#include "recorder/entry/next.h"
#include "recorder/obstacles.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#pragma weak mpd_access_counts

#define LARGEST_DUMP (UINT64_C(4) << 30)

enum {
    /* The coarse clock is several times faster, but its steps would distort a short run. */
    PRECISE_CLOCK_US = 200000,
    STAMP_STEP_US = 1000
};

mpd_setup mpd_recorder;

/* A forked child inherits these. */
static mpd_dump_name last_dump;
static mpd_counts counts;

static uint64_t read_clock(int (*function)(clockid_t, struct timespec *), clockid_t clock) {
    struct timespec now = {0};
    function(clock, &now);
    return (uint64_t)now.tv_sec * 1000000 + (uint64_t)now.tv_nsec / 1000;
}

/* An instrumented program may define clock_gettime to skip time, as it can for LLVM's runtime.
 * Any other program does not expect malloc to call its functions. */
static uint64_t read_programs_clock(uint64_t elapsed_us) {
    if (counts.base)
        return read_clock(clock_gettime, CLOCK_MONOTONIC);
    return read_clock(mpd_next.clock_gettime,
                      elapsed_us < PRECISE_CLOCK_US ? CLOCK_MONOTONIC : CLOCK_MONOTONIC_COARSE);
}

uint64_t mpd_process_now(mpd_process *process) {
    uint64_t *stamp = &process->dump.header->now_us;
    const uint64_t latest = __atomic_load_n(stamp, __ATOMIC_RELAXED);
    const int64_t now = (int64_t)(read_programs_clock(latest) - process->clock_start_us);
    if (now <= (int64_t)latest)
        return latest;
    if ((uint64_t)now >= latest + STAMP_STEP_US)
        __atomic_store_n(stamp, (uint64_t)now, __ATOMIC_RELAXED);
    return (uint64_t)now;
}

static void tell_failure(void) {
    const bool is_cut_off = errno == ENOENT || errno == EACCES;
    mpd_tell_obstacle(mpd_recorder.directory, program_invocation_short_name,
                      is_cut_off ? MPD_OBSTACLE_CUT_OFF : MPD_OBSTACLE_SYSTEM, errno);
}

void mpd_process_set_up(void) {
    const char *directory = secure_getenv(MPD_DIRECTORY_VARIABLE);
    if (!directory || strlen(directory) >= sizeof mpd_recorder.directory)
        return;
    memcpy(mpd_recorder.directory, directory, strlen(directory) + 1);
    mpd_obstacles_set_up(directory);
    void *memory =
        mmap(NULL, sizeof(mpd_process), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED || madvise(memory, sizeof(mpd_process), MADV_WIPEONFORK) != 0) {
        tell_failure();
        return;
    }
    if (mpd_access_counts)
        counts = *mpd_access_counts();
    mpd_recorder.has_histograms = counts.has_histograms;
    mpd_recorder.pads_blocks = counts.base && !counts.has_histograms;
    mpd_recorder.process = memory;
}

/* A file that passed the limit would bring the program SIGXFSZ. */
static uint64_t allowed_size(uint64_t wanted) {
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < wanted ? limit.rlim_cur
                                                                           : wanted;
}

/* If they cannot be shared, the counts of live blocks end with the process. */
static bool share_counts(int memory) {
    const uint64_t size = MPD_LIVE_COUNTS_OFFSET + counts.size;
    const bool was_shared = counts.is_shared;
    counts.is_shared = allowed_size(size) == size && ftruncate(memory, (off_t)size) == 0;
    if (!counts.is_shared && !was_shared)
        return true;
    const int kind = counts.is_shared ? MAP_SHARED : MAP_PRIVATE | MAP_ANONYMOUS;
    return mmap(counts.base, counts.size, PROT_READ | PROT_WRITE, kind | MAP_FIXED | MAP_NORESERVE,
                counts.is_shared ? memory : -1, (off_t)MPD_LIVE_COUNTS_OFFSET) != MAP_FAILED &&
           madvise(counts.base, counts.size, MADV_DONTDUMP) == 0;
}

static bool open_blocks(mpd_live_blocks *blocks, int memory) {
    const uint64_t size = allowed_size(MPD_LIVE_COUNTS_OFFSET);
    if (memory < 0 || ftruncate(memory, (off_t)size) != 0 ||
        !mpd_store_open(&blocks->store, memory, size, sizeof *blocks->header))
        return false;
    blocks->header = mpd_store_at(&blocks->store, 0);
    blocks->header->used = blocks->store.used;
    return !counts.base || share_counts(memory);
}

static void write_header(mpd_rec_header *header, uint64_t start_us) {
    header->version = MPD_REC_VERSION;
    header->used = header->header_size = sizeof *header;
    header->flags =
        (counts.base ? MPD_REC_ACCESSES : 0U) | (counts.has_histograms ? MPD_REC_HISTOGRAMS : 0U) |
        (mpd_next.is_bypassed ? MPD_REC_OWN_MALLOC : 0U) | (*last_dump.text ? MPD_REC_FORKED : 0U);
    header->pid = (uint32_t)getpid();
    header->start_us = start_us;
    header->series[0].shift = MPD_FIRST_SERIES_SHIFT;
    strncpy(header->program, program_invocation_short_name, sizeof header->program - 1);
    atomic_thread_fence(memory_order_release);
    memcpy(header->magic, MPD_REC_MAGIC, MPD_REC_MAGIC_SIZE);
}

/* The lock on the file lasts as long as the mapping, which tells `record` when the process ends. */
static bool open_dump(mpd_dump_file *dump, mpd_dump_name *name) {
    const uint64_t start_us = read_clock(mpd_next.clock_gettime, CLOCK_MONOTONIC);
    char path[sizeof mpd_recorder.directory + sizeof name->text];
    snprintf(name->text, sizeof name->text, "%d-%" PRIu64 MPD_DUMP_SUFFIX, getpid(), start_us);
    snprintf(path, sizeof path, "%s/%s", mpd_recorder.directory, name->text);
    const int file =
        (int)syscall(SYS_openat, AT_FDCWD, path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (file < 0)
        return false;
    const uint64_t size = allowed_size(LARGEST_DUMP);
    /* The program's umask must not keep `record` from reading the file. */
    const bool is_open = syscall(SYS_fchmod, file, 0600) == 0 && flock(file, LOCK_SH) == 0 &&
                         ftruncate(file, (off_t)size) == 0 &&
                         mpd_store_open(&dump->store, file, size, sizeof *dump->header);
    const int error = errno;
    syscall(SYS_close, file);
    if (is_open) {
        dump->header = mpd_store_at(&dump->store, 0);
        write_header(dump->header, start_us);
    } else {
        unlink(path);
    }
    errno = error;
    return is_open;
}

static bool open_tables(mpd_process *process) {
    mpd_notice notice = {.parent = last_dump};
    const int memory = memfd_create("mpdata-record", MFD_CLOEXEC);
    const bool is_open =
        open_blocks(&process->blocks, memory) && open_dump(&process->dump, &notice.dump);
    if (is_open) {
        last_dump = notice.dump;
        process->contexts.dump = process->unwinder.dump = &process->dump;
        process->contexts.counts = counts;
        mpd_send_notice(mpd_recorder.directory, &notice, memory);
        process->clock_start_us = read_programs_clock(0);
    } else {
        tell_failure();
    }
    if (memory >= 0)
        syscall(SYS_close, memory);
    return is_open;
}

bool mpd_process_begin(mpd_process *process) {
    mpd_turn_take(&process->beginning);
    if (process->phase == MPD_NOT_BEGUN)
        process->phase = open_tables(process) ? MPD_RECORDING : MPD_NOT_RECORDING;
    mpd_turn_end(&process->beginning);
    return process->phase == MPD_RECORDING;
}
