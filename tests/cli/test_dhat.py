"""Peak and live bytes against valgrind's DHAT. bench/run compares larger workloads."""
from pathlib import Path

import pytest
from dhat import by_dhat, by_recorder
from support import MPDATA, need, run

pytestmark = pytest.mark.unsanitized

THREADS = """
#include <pthread.h>
#include <stdlib.h>
static pthread_barrier_t all_are_full;
static void *work(void *unused) {
    void *volatile blocks[4000];
    for (int i = 0; i < 4000; i++)
        blocks[i] = malloc(100 + i);
    pthread_barrier_wait(&all_are_full);
    for (int i = 1; i < 4000; i++)
        free(blocks[i]);
    return unused;
}
int main(void) {
    pthread_t threads[8];
    pthread_barrier_init(&all_are_full, NULL, 8);
    for (int i = 0; i < 8; i++)
        pthread_create(&threads[i], NULL, work, NULL);
    for (int i = 0; i < 8; i++)
        pthread_join(threads[i], NULL);
}
"""


def test_each_context_of_sqlite_has_dhats_figures():
    need("valgrind")
    need("sqlite3")
    command = ["sqlite3", ":memory:", "CREATE TABLE t AS SELECT hex(value) FROM "
               "generate_series(1, 500); SELECT count(DISTINCT rowid) FROM t"]
    ours, theirs = by_recorder(MPDATA, command), by_dhat(MPDATA, command)
    assert ours.contexts == theirs.contexts and len(ours.contexts) > 50
    assert (ours.peak, ours.live) == (theirs.peak, theirs.live) and ours.peak > ours.live > 0


def test_the_peak_of_threads_is_within_a_hundredth_of_dhats():
    need("valgrind")
    Path("threads.c").write_text(THREADS)
    run("cc", "-O1", "-pthread", "threads.c", "-o", "threads")
    ours, theirs = by_recorder(MPDATA, ["./threads"]), by_dhat(MPDATA, ["./threads"])
    assert ours.peak == pytest.approx(theirs.peak, rel=0.01) and ours.peak > 60 * 10**6
