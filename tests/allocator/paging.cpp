// What `backing` and `interval` do to a service. tests/cli/test_allocator_paging.py runs these.
#include "hinted.h"

#include <atomic>
#include <cerrno>
#include <fcntl.h>
#include <linux/futex.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <thread>

namespace {

const size_t page = static_cast<size_t>(getpagesize());
constexpr size_t page_count = 6000;
char *pages[page_count];

void load() {
    for (char *&block : pages)
        block = filled(page, 'a');
}

// In the page cache or not, which the resident set does not tell.
size_t pages_in_memory() {
    size_t count = 0;
    for (char *block : pages) {
        unsigned char state = 0;
        CHECK(mincore(block, page, &state) == 0);
        count += state & 1;
    }
    return count;
}

template <class Meanwhile> void await_page_out(size_t most, Meanwhile meanwhile) {
    for (int i = 0; pages_in_memory() > most; i++) {
        CHECK(i < 3000);
        meanwhile();
        usleep(10000);
    }
}

void await_page_out() {
    await_page_out(page_count / 50, [] {});
}

void check_pages() {
    for (char *block : pages)
        CHECK(holds(block, page, 'a'));
}

long major_faults() {
    rusage usage{};
    getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_majflt;
}

void leave_and_return() {
    load();
    await_page_out();
    check_pages();
}

// The interval is 0.1 s, so evicting at each would cost 15 faults for each busy page.
void busy_pages_stay() {
    constexpr size_t stride = 25, busy = page_count / stride;
    auto serve = [] {
        for (size_t i = 0; i < page_count; i += stride)
            CHECK(*pages[i] == 'a');
    };
    load();
    await_page_out(2 * busy, serve);
    serve();
    long before = major_faults();
    for (int i = 0; i < 150; i++, usleep(10000))
        serve();
    CHECK(major_faults() - before <= static_cast<long>(3 * busy));
    CHECK(pages_in_memory() <= 2 * busy);
}

// It takes its time, so that the pager gets a turn on a busy machine too.
void scan(bool is_forward) {
    load();
    await_page_out();
    long before = major_faults();
    for (size_t i = 0; i < page_count; i++) {
        CHECK(holds(pages[is_forward ? i : page_count - 1 - i], page, 'a'));
        if (i % 8 == 0)
            usleep(200);
    }
    CHECK(major_faults() - before < static_cast<long>(page_count / 4));
}

void scan_forward() {
    scan(true);
}

void scan_backward() {
    scan(false);
}

void scanned_pages_leave_again() {
    leave_and_return();
    await_page_out();
}

void after_daemon() {
    load();
    CHECK(daemon(1, 1) == 0);
    check_pages();
    await_page_out();
    puts("left");
}

void after_a_change_of_user() {
    load();
    CHECK(setgid(65534) == 0 && setuid(65534) == 0);
    for (char *block : pages)
        *block = 'a';
    await_page_out();
}

void after_a_fork() {
    load();
    in_child([] {});
    for (size_t i = 0; i < 2 * page_count; i++) {
        char *&block = pages[i * 7919 % page_count];
        operator delete(block);
        block = filled(page, 'a');
    }
    await_page_out();
}

template <class Work> void without_descriptors(Work work) {
    rlimit limit{};
    getrlimit(RLIMIT_NOFILE, &limit);
    const rlimit none{0, limit.rlim_max};
    setrlimit(RLIMIT_NOFILE, &none);
    work();
    setrlimit(RLIMIT_NOFILE, &limit);
}

void after_a_shortage_of_descriptors() {
    without_descriptors([] { filled(8 * mebibyte, 'b'); });
    load();
    await_page_out();
}

void fork_without_descriptors() {
    load();
    without_descriptors([] {
        in_child([] {
            check_pages();
            for (char *block : pages)
                *block = 'c';
        });
    });
    check_pages();
}

void main_thread_exits() {
    filled(16, 'a');
    pthread_exit(nullptr);
}

// As libstdc++ waits for a std::future: on a futex that is not private.
void futex_wakes_after_fork() {
    auto *word = new (cold) std::atomic<int>(0);
    std::thread waiter([word] { syscall(SYS_futex, word, FUTEX_WAIT, 0, nullptr); });
    usleep(200000);
    in_child([] {});
    alarm(30);
    *word = 1;
    syscall(SYS_futex, word, FUTEX_WAKE, 1);
    waiter.join();
}

void fork_keeps_protections() {
    load();
    CHECK(mprotect(pages[1], page, PROT_READ) == 0 && mprotect(pages[3], page, PROT_NONE) == 0);
    CHECK(madvise(pages[5], page, MADV_DONTDUMP) == 0 && mlock(pages[7], page) == 0);
    CHECK(madvise(pages[9], page, MADV_DONTFORK) == 0);
    auto check = [] {
        CHECK(has_flag(pages[0], " wr") && has_flag(pages[0], " sh") && !has_flag(pages[0], " dd"));
        CHECK(has_flag(pages[1], " rd") && !has_flag(pages[1], " wr"));
        CHECK(!has_flag(pages[3], " rd") && has_flag(pages[5], " dd"));
        CHECK(mprotect(pages[3], page, PROT_READ) == 0 && holds(pages[3], page, 'a'));
    };
    in_child(check);
    check();
    CHECK(has_flag(pages[7], " lo"));
}

void bare_fork_makes_blocks_of_its_own() {
    char *first = filled(64, 'a');
    pid_t child = _Fork();
    if (child == 0) {
        filled(64, 'c');
        _exit(0);
    }
    wait_for(child);
    CHECK(holds(first + 64, 64, 0));
}

void failed_fork_returns() {
    filled(64, 'a');
    alarm(5);
    CHECK(fork() == -1 && errno == EAGAIN);
}

void closed_output_stays_closed() {
    static std::atomic<bool> is_done;
    close(STDIN_FILENO);
    close(STDOUT_FILENO);
    std::thread logger([] {
        while (!is_done)
            CHECK(write(STDOUT_FILENO, "log", 3) == -1 && errno == EBADF &&
                  write(STDIN_FILENO, "log", 3) == -1 && errno == EBADF);
    });
    for (int round = 0; round < 200; round++) {
        auto *block = static_cast<char *>(operator new(16 * mebibyte, cold));
        CHECK(holds(block + 8 * mebibyte, 64, 0));
        operator delete(block);
    }
    is_done = true;
    logger.join();
    CHECK(open("/dev/null", O_RDONLY) == STDIN_FILENO);
}

} // namespace

int main(int argc, char **argv) {
    const scenario scenarios[] = {SCENARIO(leave_and_return),
                                  SCENARIO(busy_pages_stay),
                                  SCENARIO(scan_forward),
                                  SCENARIO(scan_backward),
                                  SCENARIO(scanned_pages_leave_again),
                                  SCENARIO(after_daemon),
                                  SCENARIO(after_a_change_of_user),
                                  SCENARIO(after_a_fork),
                                  SCENARIO(after_a_shortage_of_descriptors),
                                  SCENARIO(fork_without_descriptors),
                                  SCENARIO(main_thread_exits),
                                  SCENARIO(futex_wakes_after_fork),
                                  SCENARIO(fork_keeps_protections),
                                  SCENARIO(bare_fork_makes_blocks_of_its_own),
                                  SCENARIO(failed_fork_returns),
                                  SCENARIO(closed_output_stays_closed)};
    return play(scenarios, argc, argv);
}
