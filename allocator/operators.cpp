// The hinted forms of operator new, and the forms of delete that take cold blocks back. Every other
// block goes to the operators that the program would have without this library.
extern "C" {
#include "allocator/cold_heap.h"
#include "allocator/settings.h"
#include "allocator/tally.h"
}

#include <atomic>
#include <cstdint>
#include <dlfcn.h>
#include <new>
#include <pthread.h>

#define EXPORT __attribute__((visibility("default")))

// NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the name is LLVM's
enum class __hot_cold_t : uint8_t {
};

namespace {

using std::align_val_t;
using std::nothrow_t;
constexpr auto relaxed = std::memory_order_relaxed;

// clang gives 1 for cold, 128 for not cold and more for the rest.
constexpr unsigned first_warm_hint = 128;

// Hints below this leave the fast path: all of them until start-up, and while there is a tally.
std::atomic<unsigned> first_plain_hint{UINT8_MAX + 1};
bool has_tally;

// The size is set last. A thread that has a cold block has seen both.
std::atomic<uintptr_t> cold_start, cold_size;

bool is_cold(void *block) {
    uintptr_t size = cold_size.load(std::memory_order_acquire);
    return __builtin_expect(reinterpret_cast<uintptr_t>(block) - cold_start.load(relaxed) < size,
                            0);
}

// Where each form of delete sends a block that is not cold. At first that is where the standard
// says, which ends in the two functions below and so is right whatever the program has replaced.

thread_local unsigned null_deletes __attribute__((tls_model("initial-exec")));

template <class Function> Function *next_operator(const char *name) {
    return reinterpret_cast<Function *>(dlsym(RTLD_NEXT, name));
}

using plain_delete = void(void *) noexcept;
using sized_delete = void(void *, size_t) noexcept;
using aligned_delete = void(void *, align_val_t) noexcept;

void pass_on(void *block) noexcept {
    static std::atomic<plain_delete *> next;
    if (!next.load(relaxed))
        next.store(next_operator<plain_delete>("_ZdlPv"), relaxed);
    null_deletes += !block;
    next.load(relaxed)(block);
}

void pass_on_aligned(void *block, align_val_t alignment) noexcept {
    static std::atomic<aligned_delete *> next;
    if (!next.load(relaxed))
        next.store(next_operator<aligned_delete>("_ZdlPvSt11align_val_t"), relaxed);
    null_deletes += !block;
    next.load(relaxed)(block, alignment);
}

void as_single(void *block) noexcept {
    ::operator delete(block);
}

void as_unsized(void *block, size_t) noexcept {
    ::operator delete(block);
}

void as_unsized_array(void *block, size_t) noexcept {
    ::operator delete[](block);
}

std::atomic<plain_delete *> single_route{pass_on}, array_route{as_single};
std::atomic<sized_delete *> sized_route{as_unsized}, sized_array_route{as_unsized_array};

// Whether every form of delete comes here. The program or a sanitizer may have its own, which could
// not free a cold block. Comparing addresses would not tell, as a program may see a stub's.
bool owns_delete() {
    constexpr align_val_t alignment{64};
    void *volatile none = nullptr;
    unsigned before = null_deletes;
    ::operator delete(none);
    ::operator delete[](none);
    ::operator delete (none, size_t{1});
    ::operator delete[](none, size_t{1});
    ::operator delete(none, std::nothrow);
    ::operator delete[](none, std::nothrow);
    ::operator delete(none, alignment);
    ::operator delete[](none, alignment);
    ::operator delete (none, size_t{1}, alignment);
    ::operator delete[](none, size_t{1}, alignment);
    ::operator delete(none, alignment, std::nothrow);
    ::operator delete[](none, alignment, std::nothrow);
    return null_deletes - before == 12;
}

bool in_one_library(void *a, void *b) {
    Dl_info first;
    Dl_info second;
    return dladdr(a, &first) && dladdr(b, &second) && first.dli_fbase == second.dli_fbase;
}

void shorten_routes() {
    auto *plain = next_operator<plain_delete>("_ZdlPv");
    auto *sized = next_operator<sized_delete>("_ZdlPvm");
    single_route = array_route = plain;
    if (in_one_library(reinterpret_cast<void *>(plain), reinterpret_cast<void *>(sized)))
        sized_route = sized_array_route = sized;
}

bool may_separate;

void start() {
    mpd_cold_heap_watch_forks();
    has_tally = *mpd_alloc_get_settings()->report;
    if (has_tally)
        mpd_tally_start();
    else
        first_plain_hint = first_warm_hint;
    may_separate = owns_delete();
    if (may_separate)
        shorten_routes();
}

// Another library's constructor may allocate before this one has run.
__attribute__((constructor)) void ensure_started() {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start);
}

void start_cold_heap() {
    if (!may_separate) {
        mpd_alloc_complain(0, "cold blocks go to ordinary memory",
                           "a sanitizer or the program replaces operator delete, or only a library "
                           "links this one");
        return;
    }
    size_t size = 0;
    void *first = mpd_cold_heap_start(&size);
    cold_start = reinterpret_cast<uintptr_t>(first);
    cold_size = first ? size : 0;
}

void *allocate_cold(size_t size, size_t alignment) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!mpd_cold_heap_enter())
        return nullptr;
    pthread_once(&once, start_cold_heap);
    void *block = cold_size.load(relaxed) ? mpd_cold_heap_allocate(size, alignment) : nullptr;
    mpd_cold_heap_leave();
    return block;
}

// `ordinary` also runs when the cold heap fails, and then does all that the standard asks for.
template <class Ordinary>
__attribute__((noinline)) void *allocate_slowly(size_t size, size_t alignment, uint8_t hint,
                                                Ordinary ordinary) {
    ensure_started();
    void *block = hint < first_warm_hint ? allocate_cold(size, alignment) : nullptr;
    bool is_misplaced = !block && hint < first_warm_hint;
    if (!block)
        block = ordinary();
    if (block && has_tally && is_misplaced)
        mpd_tally_add_misplaced(size);
    if (block && has_tally)
        mpd_tally_add(hint, size);
    return block;
}

template <class Ordinary>
void *allocate(size_t size, align_val_t alignment, __hot_cold_t hint, Ordinary ordinary) {
    auto value = static_cast<uint8_t>(hint);
    if (__builtin_expect(value >= first_plain_hint.load(relaxed), 1))
        return ordinary();
    return allocate_slowly(size, static_cast<size_t>(alignment), value, ordinary);
}

template <class Ordinary> void *without_throwing(Ordinary ordinary) noexcept {
    try {
        return ordinary();
    } catch (...) {
        return nullptr;
    }
}

template <class Route, class... Rest> void release(void *block, Route &route, Rest... rest) {
    if (is_cold(block))
        mpd_cold_heap_free(block);
    else
        route.load(relaxed)(block, rest...);
}

} // namespace

EXPORT void *operator new(size_t size, __hot_cold_t hint) {
    return allocate(size, {}, hint, [=] { return ::operator new(size); });
}

EXPORT void *operator new[](size_t size, __hot_cold_t hint) {
    return allocate(size, {}, hint, [=] { return ::operator new[](size); });
}

EXPORT void *operator new(size_t size, const nothrow_t &, __hot_cold_t hint) noexcept {
    return allocate(size, {}, hint, [=] { return ::operator new(size, std::nothrow); });
}

EXPORT void *operator new[](size_t size, const nothrow_t &, __hot_cold_t hint) noexcept {
    return allocate(size, {}, hint, [=] { return ::operator new[](size, std::nothrow); });
}

EXPORT void *operator new(size_t size, align_val_t alignment, __hot_cold_t hint) {
    return allocate(size, alignment, hint, [=] { return ::operator new(size, alignment); });
}

EXPORT void *operator new[](size_t size, align_val_t alignment, __hot_cold_t hint) {
    return allocate(size, alignment, hint, [=] { return ::operator new[](size, alignment); });
}

EXPORT void *operator new(size_t size, align_val_t alignment, const nothrow_t &,
                          __hot_cold_t hint) noexcept {
    return allocate(size, alignment, hint,
                    [=] { return ::operator new(size, alignment, std::nothrow); });
}

EXPORT void *operator new[](size_t size, align_val_t alignment, const nothrow_t &,
                            __hot_cold_t hint) noexcept {
    return allocate(size, alignment, hint,
                    [=] { return ::operator new[](size, alignment, std::nothrow); });
}

// The standard has these forms call the basic ones, so that a program need replace only those.
// jemalloc's do not, and the program's delete would get blocks that its new never made.

EXPORT void *operator new[](size_t size) {
    return ::operator new(size);
}

EXPORT void *operator new[](size_t size, align_val_t alignment) {
    return ::operator new(size, alignment);
}

EXPORT void *operator new(size_t size, const nothrow_t &) noexcept {
    return without_throwing([=] { return ::operator new(size); });
}

EXPORT void *operator new[](size_t size, const nothrow_t &) noexcept {
    return without_throwing([=] { return ::operator new[](size); });
}

EXPORT void *operator new(size_t size, align_val_t alignment, const nothrow_t &) noexcept {
    return without_throwing([=] { return ::operator new(size, alignment); });
}

EXPORT void *operator new[](size_t size, align_val_t alignment, const nothrow_t &) noexcept {
    return without_throwing([=] { return ::operator new[](size, alignment); });
}

// NOLINTNEXTLINE(cert-dcl54-cpp,misc-new-delete-overloads): the basic new stays the program's
EXPORT void operator delete(void *block) noexcept {
    release(block, single_route);
}

EXPORT void operator delete[](void *block) noexcept {
    release(block, array_route);
}

// NOLINTNEXTLINE(cert-dcl54-cpp,misc-new-delete-overloads)
EXPORT void operator delete(void *block, size_t size) noexcept {
    release(block, sized_route, size);
}

EXPORT void operator delete[](void *block, size_t size) noexcept {
    release(block, sized_array_route, size);
}

EXPORT void operator delete(void *block, const nothrow_t &) noexcept {
    ::operator delete(block);
}

EXPORT void operator delete[](void *block, const nothrow_t &) noexcept {
    ::operator delete[](block);
}

EXPORT void operator delete(void *block, align_val_t alignment) noexcept {
    if (is_cold(block))
        mpd_cold_heap_free(block);
    else
        pass_on_aligned(block, alignment);
}

EXPORT void operator delete[](void *block, align_val_t alignment) noexcept {
    ::operator delete(block, alignment);
}

EXPORT void operator delete(void *block, size_t, align_val_t alignment) noexcept {
    ::operator delete(block, alignment);
}

EXPORT void operator delete[](void *block, size_t, align_val_t alignment) noexcept {
    ::operator delete[](block, alignment);
}

EXPORT void operator delete(void *block, align_val_t alignment, const nothrow_t &) noexcept {
    ::operator delete(block, alignment);
}

EXPORT void operator delete[](void *block, align_val_t alignment, const nothrow_t &) noexcept {
    ::operator delete[](block, alignment);
}
