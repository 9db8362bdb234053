// The part of operators.c that needs C++.
extern "C" {
#include "allocator/entry/operators.h"
}

// The library brings no C++ runtime.
asm(".weak __gxx_personality_v0, __cxa_begin_catch, __cxa_end_catch, _ZSt9terminatev");

__attribute__((visibility("hidden"))) void *
mpd_call_new_or_null(mpd_function *function, unsigned form, size_t size, size_t alignment) {
    try {
        return mpd_call_new(function, form, size, alignment);
    } catch (...) {
        return nullptr;
    }
}
