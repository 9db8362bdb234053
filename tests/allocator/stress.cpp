// Threads make blocks of every form and size, hand them to each other, and check every byte. It is
// linked in each way that tests/cli/test_allocator_linking.py lists. The argument is "threads",
// "fork" or "daemon". Only hinted forms of new are named, as in an object whose calls all have
// hints.
#include "hinted.h"

#include <atomic>
#include <malloc.h>
#include <pthread.h>

namespace {

constexpr align_val_t wide{128};

enum form_bits : unsigned {
    ARRAY = 1,
    ALIGNED = 2,
    NOTHROW = 4,
    SIZED = 8
};

struct header {
    size_t size;
    unsigned form;
    char fill;
};

header *slots[256];
pthread_mutex_t slots_lock = PTHREAD_MUTEX_INITIALIZER; // held across a fork
std::atomic<bool> should_stop;
bool blocks_are_from_malloc;

void *allocate(unsigned form, size_t size, hint how) {
    switch (form % SIZED) {
    case 0:
        return operator new(size, how);
    case ARRAY:
        return operator new[](size, how);
    case ALIGNED:
        return operator new(size, wide, how);
    case ALIGNED | ARRAY:
        return operator new[](size, wide, how);
    case NOTHROW:
        return operator new(size, nothrow, how);
    case NOTHROW | ARRAY:
        return operator new[](size, nothrow, how);
    case NOTHROW | ALIGNED:
        return operator new(size, wide, nothrow, how);
    default:
        return operator new[](size, wide, nothrow, how);
    }
}

void release(header *block) {
    switch (block->form & ~NOTHROW) {
    case 0:
        return operator delete(block);
    case ARRAY:
        return operator delete[](block);
    case ALIGNED:
        return operator delete(block, wide);
    case ALIGNED | ARRAY:
        return operator delete[](block, wide);
    case SIZED:
        return operator delete(block, block->size);
    case SIZED | ARRAY:
        return operator delete[](block, block->size);
    case SIZED | ALIGNED:
        return operator delete(block, block->size, wide);
    default:
        return operator delete[](block, block->size, wide);
    }
}

void check_and_release(header *block) {
    if (!block)
        return;
    const header was = *block;
    const bool uses_free = blocks_are_from_malloc && was.fill % 4 == 0;
    CHECK(!blocks_are_from_malloc || malloc_usable_size(block) >= was.size);
    if (uses_free && was.fill % 8 == 0)
        block = static_cast<header *>(realloc(block, 2 * was.size));
    CHECK(block && holds(reinterpret_cast<char *>(block + 1), was.size - sizeof was, was.fill));
    if (uses_free)
        free(block);
    else
        release(block);
}

header *swap(header *&slot, header *block) {
    pthread_mutex_lock(&slots_lock);
    header *old = slot;
    slot = block;
    pthread_mutex_unlock(&slots_lock);
    return old;
}

void exchange(uint64_t state, int rounds) {
    auto random = [&state](unsigned below) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        return static_cast<unsigned>(state >> 33) % below;
    };
    for (int i = 0; i < rounds; i++) {
        const header made = {sizeof made + 1 + random(random(100) ? 4U << random(12) : 300000),
                             random(16), static_cast<char>(random(128))};
        auto *block =
            static_cast<header *>(allocate(made.form, made.size, random(4) ? cold : warm));
        CHECK(reinterpret_cast<uintptr_t>(block) % (made.form & ALIGNED ? 128 : 16) == 0);
        memset(block, made.fill, made.size);
        *block = made;
        check_and_release(swap(slots[random(256)], block));
    }
}

void check_all() {
    for (auto &slot : slots)
        check_and_release(swap(slot, nullptr));
}

void fork_often() {
    char *own = filled(100000, 'p');
    for (int i = 0; i < 3; i++) {
        pthread_mutex_lock(&slots_lock);
        pid_t child = fork();
        pthread_mutex_unlock(&slots_lock);
        CHECK(holds(own, 100000, static_cast<char>('p' + i)));
        memset(own, child ? 'q' + i : 'c', 100000);
        if (child == 0) {
            exchange(99, 300);
            check_all();
            _exit(0);
        }
        wait_for(child);
    }
}

void with_threads(void (*meanwhile)()) {
    pthread_t workers[3];
    should_stop = false;
    for (pthread_t &worker : workers) {
        auto work = [](void *) -> void * {
            static std::atomic<uint64_t> seed;
            for (exchange(++seed, 2000); !should_stop; usleep(500))
                exchange(++seed, 50);
            return nullptr;
        };
        CHECK(pthread_create(&worker, nullptr, work, nullptr) == 0);
    }
    meanwhile();
    should_stop = true;
    for (pthread_t worker : workers)
        pthread_join(worker, nullptr);
}

void check_failure() {
    CHECK(!allocate(NOTHROW | ARRAY, SIZE_MAX / 2, cold));
    try {
        allocate(ARRAY, SIZE_MAX / 2, cold);
        CHECK(false);
    } catch (const std::bad_alloc &) {
        return;
    }
}

// Before main, and in a static program perhaps before the library's constructor.
char *const early = filled(100, 'e'); // NOLINT(cert-err58-cpp)

} // namespace

extern "C" __attribute__((visibility("default"))) int stress(const char *mode) {
    blocks_are_from_malloc = !getenv("OWN_OPERATORS");
    ::operator delete(::operator new(1)); // every program has some new without a hint
    check_failure();
    with_threads(strcmp(mode, "fork") == 0 ? fork_often : [] {});
    if (strcmp(mode, "daemon") == 0) {
        CHECK(daemon(0, 1) == 0);
        with_threads([] {});
    }
    check_all();
    CHECK(holds(early, 100, 'e'));
    return puts("checked") < 0;
}

__attribute__((weak)) int main(int, char **argv) {
    return stress(argv[1]);
}
