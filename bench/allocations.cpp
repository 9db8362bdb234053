// Replaces small blocks at random in a live set of a few megabytes, and writes to each new one.
// With COLD it holds a cold block meanwhile, and with MALLOC it calls that in place of new. It
// stops itself around ROUNDS replacements, for bench_instructions to count.
#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <new>

// NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the name is LLVM's
enum class __hot_cold_t : uint8_t {
};
void *operator new(size_t, __hot_cold_t);
#ifndef __cpp_sized_deallocation
void operator delete(void *, size_t) noexcept; // NOLINT(cert-dcl54-cpp,misc-new-delete-overloads)
#endif

__attribute__((noinline)) static void replace_blocks(int rounds) {
    constexpr unsigned live = 1 << 15;
    static struct {
        void *start;
        size_t size;
    } blocks[live];
    static uint64_t last_state = 1;
    uint64_t state = last_state;
    for (int i = 0; i < rounds; i++) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        auto &block = blocks[(state >> 40) % live];
        const size_t size = 16 + (state >> 56);
#ifdef MALLOC
        free(block.start);
        block.start = malloc(size);
#else
        ::operator delete(block.start, block.size);
        block.start = ::operator new(size);
#endif
        block.size = size;
        memcpy(block.start, &state, sizeof state);
    }
    last_state = state;
}

int main(int argc, char **argv) {
#ifdef COLD
    void *volatile kept = operator new (100, __hot_cold_t{1});
#endif
    replace_blocks(1000000);
    raise(SIGSTOP);
    replace_blocks(argc == 2 ? static_cast<int>(strtol(argv[1], nullptr, 10)) : 0);
    raise(SIGSTOP);
}
