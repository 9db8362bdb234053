/* Running independent jobs on several threads. */
#ifndef MPD_BASE_PARALLEL_H
#define MPD_BASE_PARALLEL_H

#include <mpdata/base.h>

#define MPD_MAX_THREADS 256

/* `worker` is below the thread count, and no two jobs with the same one run at once. */
typedef mpd_status mpd_job_fn(void *user, size_t job, unsigned worker, mpd_error *err);

/* `requested`, or for 0 the number of cores that this process may use. */
unsigned mpd_thread_count(uint32_t requested);

/* Starts jobs 0 to count - 1 in order, the calling thread taking part, and starts no more after one
 * fails. Returns the failure of the lowest job. Threads that cannot be had are done without. */
mpd_status mpd_parallel_for(size_t count, unsigned threads, mpd_job_fn *run, void *user,
                            mpd_error *err);

/* The same for slices of `count` items, each of `slice_size` but the last. */
typedef mpd_status mpd_slice_fn(void *user, size_t first, size_t end, unsigned worker,
                                mpd_error *err);
mpd_status mpd_parallel_slices(size_t count, size_t slice_size, unsigned threads, mpd_slice_fn *run,
                               void *user, mpd_error *err);

#endif
