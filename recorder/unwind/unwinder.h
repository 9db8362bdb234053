/* Walks the stack by the rules of .eh_frame, which it caches for each return address. It takes no
 * lock of the loader, and brings no unwinding library into the program. */
#ifndef MPD_RECORDER_UNWINDER_H
#define MPD_RECORDER_UNWINDER_H

#include "recorder/tables/contexts.h"
#include "recorder/unwind/modules.h"
#include "recorder/unwind/readable.h"
#include "recorder/unwind/shortcuts.h"

typedef struct mpd_registers {
    uintptr_t pc, sp, fp;
} mpd_registers;

#if defined(__aarch64__) && defined(__clang__)
#define MPD_CALLERS_SP __builtin_sponentry()
#else
#define MPD_CALLERS_SP __builtin_dwarf_cfa()
#endif

/* The registers of whoever called the function in which this stands. */
#define MPD_CALLERS_REGISTERS                                                                      \
    {                                                                                              \
        (uintptr_t) __builtin_return_address(0), (uintptr_t)MPD_CALLERS_SP,                        \
            *(const uintptr_t *)__builtin_frame_address(0)                                         \
    }

/* What a thread keeps from one walk to the next. */
typedef struct mpd_walker {
    mpd_readable readable;
    mpd_shortcuts *shortcuts;
} mpd_walker;

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): what threads write lies apart */
typedef struct mpd_unwinder {
    mpd_dump_file *dump;
    struct mpd_rule_table *_Atomic rules;
    _Alignas(MPD_CACHE_LINE) mpd_turn turn; /* for changes; reading needs no lock */
    size_t rule_count;
    mpd_modules modules;
    mpd_shortcuts shortcuts[MPD_LANES];
} mpd_unwinder;

/* Sets all of `stack` but its allocator. False if there is no room for a frame. */
bool mpd_unwind(mpd_unwinder *unwinder, mpd_registers at, mpd_walker *walker,
                mpd_call_stack *stack);

/* The loader frees a module's handle after unmapping it, and before another can take its place. */
void mpd_unwinder_loader_frees(mpd_unwinder *unwinder, const void *block);

#endif
