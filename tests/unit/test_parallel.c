#include "base/parallel.h"
#include "tests/support/support.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

enum {
    THREADS = 4
};

typedef struct meeting {
    pthread_barrier_t all_there;
    cpu_set_t cores[THREADS];
} meeting;

static mpd_status meet(void *user, size_t job, unsigned worker, mpd_error *error) {
    (void)job, (void)error;
    meeting *self = user;
    sched_getaffinity(0, sizeof *self->cores, &self->cores[worker]);
    pthread_barrier_wait(&self->all_there);
    return MPD_OK;
}

static void check_that_all_threads_may_use_all_cores(void) {
    cpu_set_t given;
    ck_assert_int_eq(sched_getaffinity(0, sizeof given, &given), 0);
    meeting self = {0};
    pthread_barrier_init(&self.all_there, NULL, THREADS);
    for (int round = 0; round < 50; round++) {
        ASSERT_OK(mpd_parallel_for(THREADS, THREADS, meet, &self, &err));
        for (int i = 0; i < THREADS; i++)
            ck_assert(CPU_EQUAL(&given, &self.cores[i]));
    }
    pthread_barrier_destroy(&self.all_there);
}

START_TEST(no_thread_stays_bound_to_a_core) {
    check_that_all_threads_may_use_all_cores();
}
END_TEST

START_TEST(a_sandbox_may_forbid_setting_an_affinity) {
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_sched_setaffinity, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
    struct sock_fprog filter = {sizeof steps / sizeof *steps, steps};
    ck_assert_int_eq(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), 0);
    ck_assert_int_eq(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter), 0);
    check_that_all_threads_may_use_all_cores();
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, no_thread_stays_bound_to_a_core);
    tcase_add_test(tests, a_sandbox_may_forbid_setting_an_affinity);
}
