/* One open .mpd file under several threads. The build with TSan looks for races. */
#include "tests/support/support.h"

#include <pthread.h>

enum {
    THREADS = 6,
    USES = 4,
    FUNCTIONS = 3000 /* enough for several blocks of entries and of strings */
};

typedef struct user {
    const mpd_profile *profile;
    pthread_barrier_t *start;
    int first_use;
    uint64_t results[USES];
} user;

static void name_of(int function, char name[64]) {
    snprintf(name, 64, "a_name_that_is_long_enough_to_fill_blocks_%d", function);
}

static bytes make_file(void) {
    bytes text;
    FILE *out = open_memstream(&text.data, &text.size);
    fputs("HeapProfileRecords:\n", out);
    for (int i = 0; i < FUNCTIONS; i++) {
        char name[64];
        name_of(i, name);
        fprintf(out,
                "- {GUID: %s, AllocSites: [{MemInfoBlock: {AllocCount: 1, TotalSize: %d}, "
                "Callstack: [{Function: %s, LineOffset: 1, Column: 2, IsInlineFrame: false}]}]}\n",
                name, i + 1, name);
    }
    fclose(out);
    mpd_profile *profile = open_text(text.data);
    bytes file = write_profile(profile, MPD_FORMAT_MPD);
    mpd_profile_free(profile);
    free(text.data);
    return file;
}

/* Each use adds up the profile's bytes in its own way, and falls short if a call fails. */
static uint64_t by_lookup(const mpd_profile *profile) {
    uint64_t total = 0;
    for (int i = 0; i < FUNCTIONS; i++) {
        char name[64];
        name_of(i, name);
        const mpd_function *function;
        mpd_record *record = NULL;
        if (mpd_profile_function(profile, mpd_guid(name), &function, NULL) == MPD_OK &&
            mpd_profile_lookup(profile, mpd_guid(function->name), &record, NULL) == MPD_OK)
            total += mpd_record_context(record, 0)->counters[MPD_TOTAL_SIZE];
        mpd_record_free(record);
    }
    return total;
}

static bool add_bytes(void *total, const mpd_context *context) {
    *(uint64_t *)total += context->counters[MPD_TOTAL_SIZE];
    return true;
}

static uint64_t by_visit(const mpd_profile *profile) {
    uint64_t total = 0;
    mpd_profile_each_context(profile, add_bytes, &total, NULL);
    return total;
}

static uint64_t by_ranking(const mpd_profile *profile) {
    mpd_ranking *ranking;
    bool ranked = mpd_profile_rank(profile, NULL, &ranking, NULL) == MPD_OK;
    uint64_t total = ranked ? mpd_ranking_total(ranking)->bytes : 0;
    mpd_ranking_free(ranking);
    return total;
}

static uint64_t by_matching(const mpd_profile *profile) {
    mpd_match *match = NULL;
    bool matched = mpd_profile_verify(profile, NULL) == MPD_OK &&
                   mpd_match_modules(&match, profile, NULL, 0, NULL, NULL) == MPD_OK;
    uint64_t total = matched ? mpd_match_get_totals(match)->bytes : 0;
    mpd_match_free(match);
    return total;
}

static void *use_profile(void *argument) {
    static uint64_t (*const uses[USES])(const mpd_profile *) = {by_lookup, by_visit, by_ranking,
                                                                by_matching};
    user *self = argument;
    pthread_barrier_wait(self->start);
    for (int i = 0; i < USES; i++)
        self->results[i] = uses[(self->first_use + i) % USES](self->profile);
    return NULL;
}

START_TEST(threads_share_a_reader) {
    bytes file = make_file();
    for (int stride = 0; stride < USES; stride++) {
        mpd_profile *profile;
        ASSERT_OK(mpd_profile_open_memory(&profile, file.data, file.size, NULL, &err));
        pthread_barrier_t start;
        pthread_barrier_init(&start, NULL, THREADS);
        pthread_t threads[THREADS];
        user users[THREADS];
        for (int i = 0; i < THREADS; i++) {
            users[i] = (user){.profile = profile, .start = &start, .first_use = i * stride};
            ck_assert_int_eq(pthread_create(&threads[i], NULL, use_profile, &users[i]), 0);
        }
        for (int i = 0; i < THREADS; i++) {
            pthread_join(threads[i], NULL);
            for (int use = 0; use < USES; use++)
                ck_assert_uint_eq(users[i].results[use], FUNCTIONS * (FUNCTIONS + 1) / 2);
        }
        pthread_barrier_destroy(&start);
        mpd_profile_free(profile);
    }
    free(file.data);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, threads_share_a_reader);
}
