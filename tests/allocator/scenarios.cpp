// Uses libmpdata-alloc as a hinted program would. The argument names a scenario; a failed check
// prints its line and ends with status 1. tests/cli/test_allocator.py runs them.
#include <atomic>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <functional>
#include <map>
#include <new>
#include <set>
#include <string>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>
#include <vector>

// NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the name is LLVM's
enum class __hot_cold_t : uint8_t {
};
using hint = __hot_cold_t;
using std::align_val_t;
using std::nothrow;
using std::nothrow_t;

void *operator new(size_t, hint);
void *operator new[](size_t, hint);
void *operator new(size_t, const nothrow_t &, hint) noexcept;
void *operator new[](size_t, const nothrow_t &, hint) noexcept;
void *operator new(size_t, align_val_t, hint);
void *operator new[](size_t, align_val_t, hint);
void *operator new(size_t, align_val_t, const nothrow_t &, hint) noexcept;
void *operator new[](size_t, align_val_t, const nothrow_t &, hint) noexcept;

#define CHECK(claim) ((claim) ? (void)0 : (fprintf(stderr, "line %d\n", __LINE__), _exit(1)))

namespace {

constexpr hint cold{1}, warm{128};
constexpr size_t mebibyte = 1 << 20;

char *filled(size_t size, int byte, hint how = cold) {
    return static_cast<char *>(memset(operator new(size, how), byte, size));
}

bool holds(const char *block, size_t size, char byte) {
    return *block == byte && memcmp(block, block + 1, size - 1) == 0;
}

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

void no_huge_pages() {
    auto address = reinterpret_cast<uintptr_t>(filled(4 * mebibyte, 1));
    std::ifstream mappings("/proc/self/smaps");
    bool is_inside = false;
    for (std::string line; std::getline(mappings, line);) {
        char *rest;
        uintptr_t start = strtoul(line.c_str(), &rest, 16);
        if (*rest == '-')
            is_inside = start <= address && address < strtoul(rest + 1, nullptr, 16);
        if (is_inside && line.rfind("VmFlags", 0) == 0 && line.find(" nh") != std::string::npos)
            return;
    }
    CHECK(false);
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

void paged_out() {
    size_t before = resident();
    std::vector<char *> blocks = fill_mebibytes(64);
    for (int i = 0; i < 3000 && resident() > before + 16 * mebibyte; i++)
        usleep(20000);
    CHECK(resident() <= before + 16 * mebibyte);
    CHECK(holds(blocks.front(), 4096, 'a') && holds(blocks.back(), 4096, 'a'));
}

void keeps_data() {
    for (char *block : fill_mebibytes(24)) {
        CHECK(holds(block, 4096, 'a'));
        operator delete(block);
    }
}

void wait_for(pid_t child) {
    int status = 1;
    CHECK(waitpid(child, &status, 0) == child && status == 0);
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
        worker = std::thread(exchange_blocks, 20000);
    meanwhile();
    for (std::thread &worker : workers)
        worker.join();
}

void in_child(const std::function<void()> &work) {
    pid_t child = fork();
    if (child == 0) {
        alarm(30);
        work();
        _exit(0);
    }
    wait_for(child);
}

void fork_often() {
    for (int i = 0; i < 20; i++)
        in_child([] { exchange_blocks(200); });
}

// A process forks while its other thread makes the first cold block, a little later each time.
void forks_at_the_start() {
    for (int round = 0; round < 1500; round++) {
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

} // namespace

int main(int argc, char **argv) {
    const std::map<std::string, void (*)()> scenarios = {
        {"every_form", every_form},
        {"failure", failure},
        {"apart", apart},
        {"no_huge_pages", no_huge_pages},
        {"returned", returned},
        {"paged_out", paged_out},
        {"keeps_data", keeps_data},
        {"forks", forks},
        {"forks_at_the_start", forks_at_the_start},
        {"threads", [] { with_threads([] {}); }},
        {"forks_among_threads", [] { with_threads(fork_often); }}};
    CHECK(argc == 2 && scenarios.count(argv[1]));
    scenarios.find(argv[1])->second();
}
