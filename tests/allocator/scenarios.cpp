// The cold heap, as a hinted program uses it. A failed check prints its line and ends with
// status 1. tests/cli/test_allocator.py runs the scenarios.
#include "hinted.h"

#include <atomic>
#include <chrono>
#include <csignal>
#include <fcntl.h>
#include <fstream>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <malloc.h>
#include <set>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <thread>
#include <ucontext.h>
#include <vector>

namespace {

uintptr_t page_of(void *block) {
    return reinterpret_cast<uintptr_t>(block) / 4096;
}

size_t resident() {
    size_t pages = 0;
    std::ifstream("/proc/self/statm") >> pages >> pages;
    return pages * 4096;
}

std::vector<char *> fill_mebibytes(size_t count) {
    std::vector<char *> blocks(count * 256);
    for (char *&block : blocks)
        block = filled(4096, 'a');
    return blocks;
}

void every_form() {
    constexpr align_val_t wide{4096};
    for (hint how : {cold, warm}) {
        operator delete(operator new(1, how));
        operator delete[](operator new[](2, how));
        operator delete(operator new(4, nothrow, how), 4);
        operator delete[](operator new[](8, nothrow, how), 8);
        void *aligned[] = {operator new(16, wide, how), operator new[](32, wide, how),
                                                        operator new(64, wide, nothrow, how),
                                                        operator new[](128, wide, nothrow, how)};
        for (void *block : aligned)
            CHECK(block && reinterpret_cast<uintptr_t>(block) % 4096 == 0);
        operator delete(aligned[0], wide);
        operator delete[](aligned[1], wide);
        operator delete(aligned[2], 64, wide);
        operator delete[](aligned[3], wide, nothrow);
        operator delete(operator new(0, how), nothrow);
    }
}

void failure() {
    static int handled;
    const size_t too_much = SIZE_MAX / 2;
    CHECK(!operator new(too_much, nothrow, cold));
    CHECK(!operator new[](too_much, align_val_t{64}, nothrow, cold));
    std::set_new_handler([] {
        if (++handled == 2)
            std::set_new_handler(nullptr);
    });
    try {
        operator delete(operator new(too_much, cold));
    } catch (const std::bad_alloc &) {
        handled += 10;
    }
    CHECK(handled == 12);
}

void apart() {
    std::set<uintptr_t> cold_pages;
    for (int i = 0; i < 5000; i++) {
        char *block = filled(64, 1);
        cold_pages.insert(page_of(block));
        if (i % 2)
            operator delete(block, 64);
        CHECK(!cold_pages.count(page_of(filled(64, 2, warm))));
        CHECK(!cold_pages.count(page_of(malloc(64))));
    }
    CHECK(cold_pages.size() < 60);
}

void returned() {
    size_t before = resident();
    for (int round = 0; round < 3; round++) {
        std::vector<char *> blocks = fill_mebibytes(64);
        CHECK(resident() > before + 60 * mebibyte && resident() < before + 80 * mebibyte);
        for (char *block : blocks)
            operator delete(block);
        CHECK(resident() < before + 16 * mebibyte);
    }
}

void keeps_data() {
    for (char *block : fill_mebibytes(24)) {
        CHECK(holds(block, 4096, 'a'));
        operator delete(block);
    }
}

void forks() {
    char *block = filled(mebibyte, 'a');
    for (int round = 0; round < 3; round++) {
        int written[2];
        char byte = *block;
        CHECK(pipe(written) == 0);
        pid_t child = fork();
        if (child == 0) {
            CHECK(read(written[0], &byte, 1) == 1 && holds(block, mebibyte, byte));
            memset(block, 'c', mebibyte);
            CHECK(holds(filled(9 * mebibyte, 'c'), 9 * mebibyte, 'c'));
            _exit(0);
        }
        char *later = filled(9 * mebibyte, 'p');
        memset(block, 'p' + round, mebibyte);
        CHECK(write(written[1], &byte, 1) == 1);
        wait_for(child);
        CHECK(holds(block, mebibyte, static_cast<char>('p' + round)));
        CHECK(holds(later, 9 * mebibyte, 'p'));
    }
}

// Each thread frees what others made.
void exchange_blocks(int rounds) {
    static std::atomic<size_t *> slots[64];
    for (int i = 0; i < rounds; i++) {
        size_t size = 16 + static_cast<size_t>(i) * 97 % 20000;
        auto *block = reinterpret_cast<size_t *>(filled(size, 'x', i % 3 ? cold : warm));
        *block = size;
        block = slots[i * 7 % 64].exchange(block);
        CHECK(!block || holds(reinterpret_cast<char *>(block + 1), *block - sizeof *block, 'x'));
        operator delete(block);
    }
}

void with_threads(void (*meanwhile)()) {
    std::vector<std::thread> workers(4);
    for (std::thread &worker : workers)
        worker = std::thread(exchange_blocks, 8000);
    meanwhile();
    for (std::thread &worker : workers)
        worker.join();
}

void fork_often() {
    for (int i = 0; i < 8; i++)
        in_child([] { exchange_blocks(200); });
}

// A process forks while its other thread makes the first cold block, a little later each time.
void forks_at_the_start() {
    for (int round = 0; round < 300; round++) {
        in_child([round] {
            std::atomic<bool> is_running{false};
            std::thread other([&] {
                is_running = true;
                filled(1, 'a');
            });
            while (!is_running)
                std::this_thread::yield();
            auto end = std::chrono::steady_clock::now() + std::chrono::microseconds(round % 300);
            while (std::chrono::steady_clock::now() < end)
                continue;
            in_child([] { filled(mebibyte, 'b'); });
            other.join();
        });
    }
}

void no_huge_pages() {
    CHECK(has_flag(filled(4 * mebibyte, 1), " nh"));
}

void every_size() {
    for (size_t alignment = 1; alignment <= 8 * mebibyte; alignment *= 2) {
        for (size_t size = 1; size < 200000; size += 1 + size / 9) {
            void *pair[2];
            for (void *&block : pair) {
                block = operator new (size, align_val_t{alignment}, cold);
                CHECK(reinterpret_cast<uintptr_t>(block) % (alignment < 16 ? 16 : alignment) == 0);
                CHECK(malloc_usable_size(block) >= size);
            }
            auto distance = static_cast<char *>(pair[1]) - static_cast<char *>(pair[0]);
            CHECK(static_cast<size_t>(labs(distance)) >= malloc_usable_size(pair[0]));
            for (void *block : pair)
                operator delete (block, align_val_t{alignment});
        }
    }
}

// NOLINTBEGIN(clang-analyzer-*): these do on purpose what a private runtime, or a bug, does
void c_functions() {
    char *block = filled(4096, 'a');
    CHECK(malloc_usable_size(block) == 4096);
    block = static_cast<char *>(realloc(block, 100000));
    CHECK(holds(block, 4096, 'a'));
    free(block);
    block = static_cast<char *>(reallocarray(filled(4096, 'b'), 10, 10));
    CHECK(holds(block, 100, 'b'));
    free(block);
    block = filled(100, 'c');
    CHECK(!realloc(block, SIZE_MAX / 2) && holds(block, 100, 'c'));
    errno = EDOM;
    free(block);
    CHECK(errno == EDOM && filled(100, 'd') == block);
}

void frees_twice() {
    char *block = filled(100, 'a');
    operator delete(block);
    operator delete(block);
}
// NOLINTEND(clang-analyzer-*)

void free_touches_nothing() {
    std::vector<char *> blocks(1024);
    for (char *&block : blocks)
        block = filled(64, 'a');
    CHECK(mprotect(blocks[0], 65536, PROT_NONE) == 0);
    for (char *block : blocks)
        operator delete(block);
}

void later_address_limit() {
    filled(4, 'a');
    const rlimit limit{8UL << 30, 8UL << 30};
    CHECK(setrlimit(RLIMIT_AS, &limit) == 0);
    CHECK(holds(filled(mebibyte, 'b', warm), mebibyte, 'b'));
    CHECK(holds(filled(20 * mebibyte, 'c'), 20 * mebibyte, 'c'));
}

// The program maps something of its own where the heap would grow.
void addresses_are_taken() {
    char *wanted = filled(16, 'a') + 8 * mebibyte;
    CHECK(mmap(wanted, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == wanted);
    memset(wanted, 'm', 4096);
    char *block = filled(20 * mebibyte, 'b');
    CHECK(block > wanted && has_flag(block, " nh"));
    operator delete(block);
    CHECK(holds(wanted, 4096, 'm'));
}

// As a crash handler does. The signal mostly finds the heap locked by its own thread.
void forks_in_a_signal_handler() {
    static volatile sig_atomic_t count;
    filled(16, 'a');
    signal(SIGVTALRM, [](int) {
        in_child([] {}); // NOLINT(bugprone-signal-handler,cert-msc54-cpp,cert-sig30-c)
        count = count + 1;
    });
    const itimerval often{{0, 1000}, {0, 1000}};
    setitimer(ITIMER_VIRTUAL, &often, nullptr);
    while (count < 30)
        operator delete(operator new(64, cold));
    in_child([] { CHECK(has_flag(filled(64, 'b'), " nh")); });
}

void fork_two_deep() {
    volatile char local = 'p';
    in_child([&] {
        in_child([&] { local = 'g'; });
        CHECK(local == 'p');
        local = 'c';
    });
    CHECK(local == 'p');
}

// As fibers do. Each stack has a guard page, and the largest spans two files.
void forks_on_a_cold_stack() {
    for (size_t size : {mebibyte / 32, mebibyte, 9 * mebibyte}) {
        void *stack = operator new (size, align_val_t{4096}, cold);
        CHECK(mprotect(stack, 4096, PROT_NONE) == 0);
        ucontext_t caller, fiber;
        getcontext(&fiber);
        fiber.uc_stack = {stack, 0, size};
        fiber.uc_link = &caller;
        makecontext(&fiber, fork_two_deep, 0);
        CHECK(swapcontext(&caller, &fiber) == 0 && !has_flag(stack, " rd"));
    }
}

void open_in_place_of_errors(int flags) {
    close(STDERR_FILENO);
    CHECK(open("file", flags | O_CREAT, 0600) == STDERR_FILENO);
    filled(16, 'a');
}

void data_takes_descriptor_2() {
    open_in_place_of_errors(O_RDWR);
}

void a_log_takes_descriptor_2() {
    open_in_place_of_errors(O_WRONLY | O_APPEND);
}

// Any call but those that the manual lists ends the process.
void filters_system_calls() {
    std::vector<sock_filter> rules{BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0)};
    for (int call :
         {SYS_mmap, SYS_munmap, SYS_madvise, SYS_futex, SYS_rt_sigprocmask, SYS_exit_group}) {
        rules.push_back(BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, static_cast<unsigned>(call), 0, 1));
        rules.push_back(BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW));
    }
    rules.push_back(BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS));
    const sock_fprog filter{static_cast<unsigned short>(rules.size()), rules.data()};
    CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    CHECK(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0);
    operator delete(filled(20 * mebibyte, 'a'));
    _exit(0);
}

void threads() {
    with_threads([] {});
}

void forks_among_threads() {
    with_threads(fork_often);
}

} // namespace

int main(int argc, char **argv) {
    const scenario scenarios[] = {
        SCENARIO(every_form),
        SCENARIO(every_size),
        SCENARIO(failure),
        SCENARIO(apart),
        SCENARIO(no_huge_pages),
        SCENARIO(returned),
        SCENARIO(keeps_data),
        SCENARIO(c_functions),
        SCENARIO(frees_twice),
        SCENARIO(free_touches_nothing),
        SCENARIO(later_address_limit),
        SCENARIO(addresses_are_taken),
        SCENARIO(forks),
        SCENARIO(forks_at_the_start),
        SCENARIO(forks_in_a_signal_handler),
        SCENARIO(forks_on_a_cold_stack),
        SCENARIO(data_takes_descriptor_2),
        SCENARIO(a_log_takes_descriptor_2),
        SCENARIO(filters_system_calls),
        SCENARIO(threads),
        SCENARIO(forks_among_threads),
    };
    return play(scenarios, argc, argv);
}
