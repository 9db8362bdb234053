// Replaces small blocks at random in a live set of a few megabytes, and writes to each new one.
#include <cstdint>
#include <cstring>
#include <new>

int main() {
    constexpr unsigned live = 1 << 15;
    static struct {
        void *start;
        size_t size;
    } blocks[live];
    uint64_t state = 1;
    for (int i = 0; i < 20'000'000; i++) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        auto &block = blocks[(state >> 40) % live];
        ::operator delete(block.start, block.size);
        block.size = 16 + (state >> 56);
        block.start = ::operator new(block.size);
        memcpy(block.start, &state, sizeof state);
    }
}
