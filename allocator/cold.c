#include "allocator/cold.h"

#include "allocator/heap/backing.h"
#include "allocator/heap/fork.h"
#include "allocator/heap/heap.h"
#include "allocator/heap/region.h"
#include "allocator/message.h"
#include "allocator/paging/pager.h"
#include "allocator/settings.h"

#include <errno.h>
#include <pthread.h>
#include <sys/sysinfo.h>

/* Whether more than the machine's memory can be had is for the ordinary allocator to say. */
static uint64_t largest_block;
static double interval;
static bool sees_forks;

static void report_backing_trouble(void) {
    int cause = mpd_region_backing_trouble();
    if (cause)
        mpd_alloc_complain(cause, "cold blocks stay in memory while that lasts",
                           "cannot keep cold blocks in %s", mpd_alloc_get_settings()->backing);
}

/* Both need malloc, whose own handler has run by now. */
static void resume_in_child(void) {
    report_backing_trouble();
    mpd_pager_restart_in_child();
}

static struct sysinfo describe_machine(void) {
    struct sysinfo machine;
    if (sysinfo(&machine) != 0)
        machine = (struct sysinfo){.totalram = ULONG_MAX, .totalswap = 1, .mem_unit = 1};
    return machine;
}

/* The machine is asked now, as the program may later forbid system calls that it does not make. */
void mpd_cold_start(void) {
    const struct sysinfo machine = describe_machine();
    largest_block = (uint64_t)machine.totalram * machine.mem_unit;
    mpd_region_choose();
    sees_forks = mpd_fork_watch() && pthread_atfork(NULL, NULL, resume_in_child) == 0;
}

/* Not at start-up, so that a program without cold blocks hears nothing of the settings' worth. */
static void apply_settings(void) {
    const mpd_alloc_settings *settings = mpd_alloc_get_settings();
    int saved = errno;
    bool has_files = *settings->backing && !mpd_backing_is_memory(settings->backing);
    if (*settings->backing && !has_files)
        mpd_alloc_complain(0, "it is ignored, so name a directory on a disk",
                           "backing=%s is itself in memory, and would save none",
                           settings->backing);
    if (has_files) {
        mpd_fork_expect_files();
        mpd_region_back_with(settings->backing);
    }
    if (has_files || (settings->interval > 0 && describe_machine().totalswap))
        interval = settings->interval;
    else if (settings->interval > 0)
        mpd_alloc_complain(0, "it is ignored, so turn on swap or zram, or add backing=DIR",
                           "interval can save nothing on a machine without swap");
    errno = saved;
}

void *mpd_cold_allocate(size_t size, size_t alignment) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, apply_settings);
    if (mpd_fork_was_missed()) {
        mpd_alloc_complain(0, "new cold blocks go to ordinary memory",
                           "this child of _Fork or clone shares its parent's cold blocks");
        return NULL;
    }
    if (size >= largest_block)
        return NULL;
    void *block = sees_forks ? mpd_heap_allocate(size, alignment) : NULL;
    if (!block) {
        mpd_alloc_complain(0, "blocks that do not fit go to ordinary memory",
                           "the cold heap has no room for %zu bytes", size);
        return NULL;
    }
    report_backing_trouble();
    if (interval > 0)
        mpd_pager_start(interval);
    return block;
}
