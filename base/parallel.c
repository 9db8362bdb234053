#include "base/parallel.h"

#include "base/arithmetic.h"
#include "base/error.h"

#include <pthread.h>
#include <sched.h>
#include <sys/prctl.h>

typedef struct job_queue {
    mpd_job_fn *run;
    void *user;
    pthread_mutex_t lock; /* guards the rest */
    size_t next, count;
    unsigned workers;
    size_t failed_job;
    mpd_error failure;
} job_queue;

unsigned mpd_thread_count(uint32_t requested) {
    cpu_set_t cores;
    if (requested == 0)
        requested = sched_getaffinity(0, sizeof cores, &cores) ? 1 : (uint32_t)CPU_COUNT(&cores);
    return MPD_MIN(requested, MPD_MAX_THREADS);
}

static void *work(void *argument) {
    job_queue *queue = argument;
    mpd_error err;
    pthread_mutex_lock(&queue->lock);
    unsigned worker = queue->workers++;
    while (queue->next < queue->count && queue->failed_job == SIZE_MAX) {
        size_t job = queue->next++;
        pthread_mutex_unlock(&queue->lock);
        mpd_status status = queue->run(queue->user, job, worker, &err);
        pthread_mutex_lock(&queue->lock);
        if (status != MPD_OK && job < queue->failed_job) {
            queue->failed_job = job;
            queue->failure = err;
        }
    }
    pthread_mutex_unlock(&queue->lock);
    return NULL;
}

/* Linux may queue a new thread behind its creator for milliseconds while another core idles. A
 * sandbox may kill a process for setting an affinity, so there the thread stays where it is. */
static void move_to_another_core(pthread_t thread) {
    cpu_set_t allowed;
    int own = sched_getcpu();
    if (own < 0 || prctl(PR_GET_SECCOMP) != 0 || sched_getaffinity(0, sizeof allowed, &allowed))
        return;
    cpu_set_t others = allowed;
    CPU_CLR((size_t)own, &others);
    if (pthread_setaffinity_np(thread, sizeof others, &others) == 0)
        pthread_setaffinity_np(thread, sizeof allowed, &allowed);
}

/* The lock keeps the helper from ending, or starting threads of its own, while it is moved. */
static bool start_helper(pthread_t *helper, job_queue *queue) {
    pthread_mutex_lock(&queue->lock);
    bool has_started = pthread_create(helper, NULL, work, queue) == 0;
    if (has_started)
        move_to_another_core(*helper);
    pthread_mutex_unlock(&queue->lock);
    return has_started;
}

mpd_status mpd_parallel_for(size_t count, unsigned threads, mpd_job_fn *run, void *user,
                            mpd_error *err) {
    job_queue queue = {.run = run,
                       .user = user,
                       .lock = PTHREAD_MUTEX_INITIALIZER,
                       .count = count,
                       .failed_job = SIZE_MAX};
    pthread_t helpers[MPD_MAX_THREADS];
    size_t started = 0;
    while (started + 1 < MPD_MIN(count, threads) && start_helper(&helpers[started], &queue))
        started++;
    work(&queue);
    for (size_t i = 0; i < started; i++)
        pthread_join(helpers[i], NULL);
    pthread_mutex_destroy(&queue.lock);
    return queue.failed_job == SIZE_MAX ? MPD_OK : mpd_error_forward(err, &queue.failure);
}

typedef struct slicing {
    size_t count, size;
    mpd_slice_fn *run;
    void *user;
} slicing;

static mpd_status run_slice(void *user, size_t job, unsigned worker, mpd_error *err) {
    const slicing *self = user;
    size_t first = job * self->size;
    return self->run(self->user, first, MPD_MIN(self->count, first + self->size), worker, err);
}

mpd_status mpd_parallel_slices(size_t count, size_t slice_size, unsigned threads, mpd_slice_fn *run,
                               void *user, mpd_error *err) {
    return mpd_parallel_for((count + slice_size - 1) / slice_size, threads, run_slice,
                            &(slicing){count, slice_size, run, user}, err);
}
