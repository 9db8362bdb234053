/* Prints how many lookups a second some threads make in one open profile. A lookup fetches a
 * function's record and expands its first context. One untimed round comes first. */
#include <mpdata/mpdata.h>

#include <pthread.h>
#include <stdlib.h>
#include <time.h>

enum {
    MAX_THREADS = 64,
    SECONDS = 1
};

typedef struct worker {
    pthread_t thread;
    const mpd_profile *profile;
    uint64_t *guids;
    size_t guid_count;
    size_t first; /* threads in step would warm the cache for each other */
    double rate;
} worker;

static void check(mpd_status status, const mpd_error *err) {
    if (status == MPD_OK)
        return;
    char message[sizeof err->message];
    mpd_escape(message, sizeof message, err->message);
    fprintf(stderr, "bench_lookups: %s\n", message);
    exit(1);
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

/* False if the function has no record. */
static bool look_up(const mpd_profile *profile, uint64_t guid) {
    mpd_record *record = NULL;
    mpd_error err;
    mpd_status status = mpd_profile_lookup(profile, guid, &record, &err);
    if (status == MPD_E_NOT_FOUND)
        return false;
    check(status, &err);
    mpd_record_context(record, 0);
    mpd_record_free(record);
    return true;
}

static bool collect(void *user, const mpd_function *function) {
    worker *self = user;
    if (look_up(self->profile, function->guid))
        self->guids[self->guid_count++] = function->guid;
    return true;
}

static void *work(void *user) {
    worker *self = user;
    size_t lookups = 0;
    double start = now();
    do {
        for (size_t i = 0; i < self->guid_count; i++)
            lookups += look_up(self->profile, self->guids[(self->first + i) % self->guid_count]);
    } while (now() - start < (double)SECONDS);
    self->rate = (double)lookups / (now() - start);
    return NULL;
}

static bool print_rate(const worker *model, long threads) {
    worker workers[MAX_THREADS];
    long started = 0;
    for (; started < threads; started++) {
        workers[started] = *model;
        workers[started].first = model->guid_count * (size_t)started / (size_t)threads;
        if (pthread_create(&workers[started].thread, NULL, work, &workers[started]) != 0)
            break;
    }
    double rate = 0;
    for (long i = 0; i < started; i++) {
        pthread_join(workers[i].thread, NULL);
        rate += workers[i].rate;
    }
    return started == threads && printf("%.0f\n", rate) > 0;
}

int main(int argc, char **argv) {
    long threads = argc == 3 ? strtol(argv[2], NULL, 10) : 0;
    if (threads < 1 || threads > MAX_THREADS) {
        fputs("usage: bench_lookups PROFILE THREADS\n", stderr);
        return 2;
    }
    mpd_profile *profile = NULL;
    const mpd_inventory *inventory = NULL;
    mpd_error err;
    check(mpd_profile_open(&profile, argv[1], NULL, &err), &err);
    check(mpd_profile_inventory(profile, &inventory, &err), &err);
    worker model = {.profile = profile,
                    .guids = calloc(inventory->functions + 1, sizeof *model.guids)};
    if (model.guids)
        check(mpd_profile_each_function(profile, collect, &model, &err), &err);
    bool done = model.guids && print_rate(&model, threads);
    if (!done)
        fputs("bench_lookups: out of memory or threads\n", stderr);
    free(model.guids);
    mpd_profile_free(profile);
    return !done;
}
