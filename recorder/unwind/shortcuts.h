/* The rule that was last used at each stack pointer. Most of a stack is as it was at the last
 * allocation, so the processor can run ahead on these rules while it checks the return addresses.
 *
 * Threads may share the table without a lock. One word holds the rule, and the other its return
 * address mixed with that rule, so the halves of two different entries fit no address. */
#ifndef MPD_RECORDER_SHORTCUTS_H
#define MPD_RECORDER_SHORTCUTS_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    MPD_SHORTCUTS = 1024,
    MPD_STACK_ALIGNMENT = 16,
    /* Where the parts of a rule lie in its word. Sizes are multiples of 8. */
    MPD_SHORTCUT_SIZE_BITS = 0x3ff * sizeof(uintptr_t),
    MPD_SHORTCUT_RETURN_SHIFT = 10,
    MPD_SHORTCUT_FP_SHIFT = 19,
    MPD_SHORTCUT_DEPTH_BITS = 0x1ff * sizeof(uintptr_t),
    MPD_SHORTCUT_FRAME_SHIFT = 32
};

typedef struct mpd_shortcut {
    uint32_t frame;
    bool is_from_fp;
    uintptr_t frame_size;             /* from that register up to the CFA */
    uintptr_t return_depth, fp_depth; /* from the CFA down; the second may be 0 for none */
} mpd_shortcut;

typedef struct mpd_shortcuts {
    struct {
        _Atomic uint64_t rule, check;
    } entries[MPD_SHORTCUTS];
} mpd_shortcuts;

static inline uint64_t mpd_shortcut_check(uint64_t rule, uintptr_t pc) {
    return rule * 0x9e3779b97f4a7c15U + pc;
}

static inline bool mpd_shortcut_at(const mpd_shortcuts *table, uintptr_t sp, uintptr_t pc,
                                   mpd_shortcut *way) {
    const size_t at = sp / MPD_STACK_ALIGNMENT % MPD_SHORTCUTS;
    const uint64_t rule = atomic_load_explicit(&table->entries[at].rule, memory_order_relaxed);
    *way = (mpd_shortcut){(uint32_t)(rule >> MPD_SHORTCUT_FRAME_SHIFT), rule & 1,
                          rule & MPD_SHORTCUT_SIZE_BITS,
                          rule >> MPD_SHORTCUT_RETURN_SHIFT & MPD_SHORTCUT_DEPTH_BITS,
                          rule >> MPD_SHORTCUT_FP_SHIFT & MPD_SHORTCUT_DEPTH_BITS};
    return atomic_load_explicit(&table->entries[at].check, memory_order_relaxed) ==
               mpd_shortcut_check(rule, pc) &&
           rule;
}

/* A rule with sizes too large for the word is not kept. */
static inline void mpd_shortcut_keep(mpd_shortcuts *table, uintptr_t sp, uintptr_t pc,
                                     mpd_shortcut way) {
    if (way.frame_size & ~(uintptr_t)MPD_SHORTCUT_SIZE_BITS ||
        (way.return_depth | way.fp_depth) & ~(uintptr_t)MPD_SHORTCUT_DEPTH_BITS)
        return;
    const size_t at = sp / MPD_STACK_ALIGNMENT % MPD_SHORTCUTS;
    const uint64_t rule = (uint64_t)way.frame << MPD_SHORTCUT_FRAME_SHIFT | way.is_from_fp |
                          way.frame_size | way.return_depth << MPD_SHORTCUT_RETURN_SHIFT |
                          way.fp_depth << MPD_SHORTCUT_FP_SHIFT;
    atomic_store_explicit(&table->entries[at].rule, rule, memory_order_relaxed);
    atomic_store_explicit(&table->entries[at].check, mpd_shortcut_check(rule, pc),
                          memory_order_relaxed);
}

/* Writes only to the pages that are in use. */
static inline void mpd_shortcuts_clear(mpd_shortcuts *table) {
    for (size_t at = 0; at < MPD_SHORTCUTS; at++) {
        if (atomic_load_explicit(&table->entries[at].rule, memory_order_relaxed))
            atomic_store_explicit(&table->entries[at].rule, 0, memory_order_relaxed);
    }
}

#endif
