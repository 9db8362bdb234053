// The hinted forms of operator new. Each program and shared library gets a hidden copy, because
// only code inside it can reach a new that it hides, or a C++ runtime that it has linked
// statically. The shared library has a visible copy, for what was linked without this file.
extern "C" {
#include "allocator/link/module.h"
}

#include <new>

// Nothing here may pull a symbol in, or miss it: the same flags link programs in C.
#define WEAKEN(form, symbol) asm(".weak " symbol);
MPD_EACH_NEW(WEAKEN)
MPD_EACH_DELETE(WEAKEN)
asm(".weak __gxx_personality_v0, __cxa_begin_catch, __cxa_end_catch, _ZSt9terminatev");

#ifdef MPD_EXPORTS_HINTED_NEW
#define HINTED __attribute__((visibility("default")))
#else
#define HINTED __attribute__((weak, visibility("hidden")))
#endif

// NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the name is LLVM's
enum class __hot_cold_t : uint8_t {
};

// Under names of our own, the compiler assumes nothing about them.
#define DECLARE_NEW(form, symbol) extern "C" mpd_function linked_new_##form asm(symbol);
#define DECLARE_DELETE(form, symbol) extern "C" mpd_function linked_delete_##form asm(symbol);
MPD_EACH_NEW(DECLARE_NEW)
MPD_EACH_DELETE(DECLARE_DELETE)

namespace {

using std::align_val_t;
using std::nothrow_t;

void *allocate_plainly(unsigned form, size_t size, size_t alignment);

#define NEW_ADDRESS(form, symbol) linked_new_##form,
#define DELETE_ADDRESS(form, symbol) linked_delete_##form,
mpd_alloc_module self = {
    {MPD_EACH_NEW(NEW_ADDRESS)}, {MPD_EACH_DELETE(DELETE_ADDRESS)}, allocate_plainly, {}, 0, 0};

template <class... Arguments> void *call(unsigned form, Arguments... arguments) {
    return reinterpret_cast<void *(*)(Arguments...)>(self.news[form])(arguments...);
}

__attribute__((always_inline)) inline void *call_linked(unsigned form, size_t size,
                                                        size_t alignment) {
    const void *tag = &self; // any address serves as a nothrow_t
    if (form & MPD_FORM_ALIGNED)
        return form & MPD_FORM_NOTHROW ? call(form, size, alignment, tag)
                                       : call(form, size, alignment);
    return form & MPD_FORM_NOTHROW ? call(form, size, tag) : call(form, size);
}

// A static C++ runtime gives only the forms that are called without a hint. The others do as the
// standard says, and call the basic one.
void *allocate_plainly(unsigned form, size_t size, size_t alignment) {
    const unsigned missing = __atomic_load_n(&self.missing_forms, __ATOMIC_RELAXED);
    if (!(missing >> form & 1))
        return call_linked(form, size, alignment);
    unsigned simpler = form & (MPD_FORM_ARRAY | MPD_FORM_ALIGNED);
    if (missing >> simpler & 1)
        simpler &= MPD_FORM_ALIGNED;
    if (missing >> simpler & 1)
        return mpd_alloc_basic_new(form, size, alignment);
    if (!(form & MPD_FORM_NOTHROW))
        return call_linked(simpler, size, alignment);
    try {
        return call_linked(simpler, size, alignment);
    } catch (...) {
        return nullptr;
    }
}

__attribute__((always_inline)) inline void *allocate(unsigned form, size_t size,
                                                     align_val_t alignment, __hot_cold_t hint) {
    const auto value = static_cast<uint8_t>(hint);
    const auto bytes = static_cast<size_t>(alignment);
    if (value + __atomic_load_n(&self.plain_hints[form], __ATOMIC_RELAXED) > UINT8_MAX)
        return call_linked(form, size, bytes);
    return mpd_alloc_new(&self, form, size, bytes, value);
}

} // namespace

HINTED void *operator new(size_t size, __hot_cold_t hint) {
    return allocate(0, size, {}, hint);
}

HINTED void *operator new[](size_t size, __hot_cold_t hint) {
    return allocate(MPD_FORM_ARRAY, size, {}, hint);
}

HINTED void *operator new(size_t size, const nothrow_t &, __hot_cold_t hint) noexcept {
    return allocate(MPD_FORM_NOTHROW, size, {}, hint);
}

HINTED void *operator new[](size_t size, const nothrow_t &, __hot_cold_t hint) noexcept {
    return allocate(MPD_FORM_ARRAY | MPD_FORM_NOTHROW, size, {}, hint);
}

HINTED void *operator new(size_t size, align_val_t alignment, __hot_cold_t hint) {
    return allocate(MPD_FORM_ALIGNED, size, alignment, hint);
}

HINTED void *operator new[](size_t size, align_val_t alignment, __hot_cold_t hint) {
    return allocate(MPD_FORM_ARRAY | MPD_FORM_ALIGNED, size, alignment, hint);
}

HINTED void *operator new(size_t size, align_val_t alignment, const nothrow_t &,
                          __hot_cold_t hint) noexcept {
    return allocate(MPD_FORM_ALIGNED | MPD_FORM_NOTHROW, size, alignment, hint);
}

HINTED void *operator new[](size_t size, align_val_t alignment, const nothrow_t &,
                            __hot_cold_t hint) noexcept {
    return allocate(MPD_FORM_ARRAY | MPD_FORM_ALIGNED | MPD_FORM_NOTHROW, size, alignment, hint);
}
