// A program's own new and delete, in their basic forms only. The header shows any block that one of
// them sees and the other does not. With POOL, the blocks are not malloc's.
#include "hinted.h"

#include <cstddef>

namespace {

struct alignas(std::max_align_t) header {
    uint64_t mark;
};

constexpr uint64_t mark = 0x6f776e206e6577;

} // namespace

void *operator new(size_t size) {
#ifdef POOL
    auto *block = static_cast<header *>(calloc(1, sizeof(header) + size));
#else
    auto *block = static_cast<header *>(malloc(sizeof(header) + size));
#endif
    if (!block)
        throw std::bad_alloc();
    block->mark = mark;
    return block + 1;
}

#ifdef POSIX_MEMALIGN
void *operator new(size_t size, std::align_val_t alignment) {
    void *block = nullptr;
    if (posix_memalign(&block, static_cast<size_t>(alignment), size) != 0)
        throw std::bad_alloc();
    return block;
}

void operator delete(void *block, std::align_val_t /*alignment*/) noexcept {
    free(block);
}
#endif

void operator delete(void *start) noexcept {
    if (!start)
        return;
    header *block = static_cast<header *>(start) - 1;
    CHECK(block->mark == mark);
    block->mark = 0;
    free(block);
}
