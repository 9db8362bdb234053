#include "recorder/unwind/unwinder.h"

#include "recorder/unwind/frame_info.h"

#include <link.h>
#include <sys/auxv.h>
#include <ucontext.h>

enum {
    FIRST_CAPACITY = 1024
};

#if defined(__aarch64__)
#define ADDRESS_BITS ((UINT64_C(1) << 48) - 1) /* a return address may have a signature above */
#else
#define ADDRESS_BITS UINT64_MAX
#endif

/* Its pc never changes, and its kind is written last. */
typedef struct rule {
    _Atomic uintptr_t pc;
    _Atomic uint32_t kind;
    uint32_t frame;
    int32_t cfa_offset;
    int32_t return_offset, fp_offset;
    uint32_t module;
} rule;

/* A table that is outgrown stays, as other threads may be reading it. */
typedef struct mpd_rule_table {
    size_t mask;
    _Alignas(sizeof(rule)) rule rules[];
} rule_table;

/* The rule for the pc, or else an empty one. */
static inline rule *rule_for(rule_table *table, uintptr_t pc, bool *is_there) {
    for (size_t at = pc * 0x9e3779b97f4a7c15U >> 40;; at++) {
        rule *found = &table->rules[at & table->mask];
        const uintptr_t its_pc = atomic_load_explicit(&found->pc, memory_order_relaxed);
        *is_there = its_pc == pc;
        if (*is_there || !its_pc)
            return found;
    }
}

static bool make_room(mpd_unwinder *unwinder) {
    rule_table *old = unwinder->rules;
    const size_t old_capacity = old ? old->mask + 1 : 0;
    if (unwinder->rule_count < old_capacity / 2)
        return true;
    const size_t capacity = old ? 2 * old_capacity : FIRST_CAPACITY;
    rule_table *table = mpd_private_memory(sizeof *table + capacity * sizeof(rule));
    if (!table)
        return false;
    table->mask = capacity - 1;
    for (size_t i = 0; i < old_capacity; i++) {
        bool is_there;
        if (old->rules[i].pc)
            *rule_for(table, old->rules[i].pc, &is_there) = old->rules[i];
    }
    unwinder->rules = table;
    return true;
}

static uint32_t add_frame(mpd_dump_file *dump, uint32_t module, uint64_t address) {
    uint32_t reference;
    mpd_rec_frame *frame = mpd_dump_begin_row(dump, MPD_REC_FRAME, sizeof *frame, &reference);
    if (frame) {
        frame->module = module;
        frame->address = address;
        mpd_dump_end_row(dump);
    }
    return reference;
}

static bool read_rule(mpd_unwinder *unwinder, rule *out, uintptr_t pc) {
    struct dl_find_object object;
    mpd_step step = {.kind = MPD_STEP_UNKNOWN};
    uint32_t module = 0;
    uintptr_t bias = 0;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    if (_dl_find_object((void *)(pc - 1), &object) == 0) {
        module = mpd_modules_row(&unwinder->modules, unwinder->dump, &object);
        if (!module)
            return false;
        bias = object.dlfo_link_map->l_addr;
        step = mpd_read_step(object.dlfo_eh_frame, pc - 1);
        /* The loader's entry point, which runs the libraries' constructors, has no rule. */
        if (step.kind == MPD_STEP_UNKNOWN && bias && bias == getauxval(AT_BASE))
            step.kind = MPD_STEP_ROOT;
    }
    if (!out->frame || out->module != module)
        out->frame = add_frame(unwinder->dump, module, pc - 1 - bias);
    if (!out->frame)
        return false;
    out->module = module;
    out->cfa_offset = step.cfa_offset;
    out->return_offset = step.return_offset;
    out->fp_offset = step.fp_offset;
    unwinder->rule_count += !out->pc;
    out->pc = pc;
    out->kind = step.kind;
    return true;
}

__attribute__((cold, noinline)) static const rule *learn_rule(mpd_unwinder *unwinder,
                                                              uintptr_t pc) {
    bool is_there;
    mpd_turn_take(&unwinder->turn);
    rule *found = make_room(unwinder) ? rule_for(unwinder->rules, pc, &is_there) : NULL;
    if (found && found->kind == MPD_STEP_UNREAD && !read_rule(unwinder, found, pc))
        found = NULL;
    mpd_turn_end(&unwinder->turn);
    return found;
}

void mpd_unwinder_loader_frees(mpd_unwinder *unwinder, const void *block) {
    mpd_turn_take(&unwinder->turn);
    const uint32_t module = mpd_modules_unload(&unwinder->modules, block);
    rule_table *table = unwinder->rules;
    for (size_t i = 0; module && i <= table->mask; i++) {
        if (table->rules[i].module == module)
            table->rules[i].kind = MPD_STEP_UNREAD;
    }
    for (size_t lane = 0; module && lane < MPD_LANES; lane++)
        mpd_shortcuts_clear(&unwinder->shortcuts[lane]);
    mpd_turn_end(&unwinder->turn);
}

/* The interrupted instruction is no return address, so 1 is added to make it look like one. */
__attribute__((cold, noinline)) static mpd_registers leave_handler(mpd_readable *readable,
                                                                   uintptr_t sp) {
    mpd_registers saved = {0};
#if defined(__x86_64__)
    const uintptr_t at = sp + offsetof(ucontext_t, uc_mcontext.gregs), size = sizeof(greg_t);
    if (mpd_readable_load(readable, at + REG_RSP * size, &saved.sp) &&
        mpd_readable_load(readable, at + REG_RBP * size, &saved.fp) &&
        mpd_readable_load(readable, at + REG_RIP * size, &saved.pc) && saved.pc)
        saved.pc++;
#else
    (void)readable, (void)sp;
#endif
    return saved;
}

/* The caller's registers. Their pc is 0 if the stack ends. */
static mpd_registers step_out(const rule *how, mpd_registers at, mpd_readable *readable) {
    const uint32_t kind = how->kind;
    if (kind == MPD_STEP_SIGNAL)
        return leave_handler(readable, at.sp);
    const mpd_registers end = {0};
    uintptr_t cfa = (kind == MPD_STEP_FROM_SP ? at.sp : at.fp) + (uintptr_t)how->cfa_offset;
    if (kind > MPD_STEP_REALIGNED)
        return end;
    if (kind == MPD_STEP_REALIGNED &&
        !(mpd_readable_load(readable, cfa, &cfa) && mpd_readable_load(readable, at.fp, &at.fp)))
        return end;
    if (cfa <= at.sp ||
        (how->fp_offset && !mpd_readable_load(readable, cfa + (uintptr_t)how->fp_offset, &at.fp)) ||
        !mpd_readable_load(readable, cfa + (uintptr_t)how->return_offset, &at.pc))
        return end;
    return (mpd_registers){at.pc & ADDRESS_BITS, cfa, at.fp};
}

static const rule *look_up(mpd_unwinder *unwinder, uintptr_t pc) {
    rule_table *table = atomic_load_explicit(&unwinder->rules, memory_order_acquire);
    bool is_there = false;
    const rule *found = table ? rule_for(table, pc, &is_there) : NULL;
    return is_there && found->kind != MPD_STEP_UNREAD ? found : learn_rule(unwinder, pc);
}

static inline uint64_t hash_frame(uint64_t hash, uint32_t frame) {
    return (hash << 7 | hash >> 57) * 0xff51afd7ed558ccdU + frame;
}

/* Walks on while the shortcuts fit, and their frames lie in readable memory. */
static inline void take_shortcuts(const mpd_walker *walker, mpd_registers *registers,
                                  mpd_call_stack *stack) {
    const mpd_shortcuts *shortcuts = walker->shortcuts;
    const uintptr_t end = walker->readable.near.end;
    mpd_registers at = *registers;
    if (at.sp < walker->readable.near.start)
        return;
    uint64_t hash = stack->hash;
    size_t depth = stack->depth;
    for (mpd_shortcut way;
         depth + 1 < MPD_REC_MAX_DEPTH && mpd_shortcut_at(shortcuts, at.sp, at.pc, &way);) {
        const uintptr_t cfa = (way.is_from_fp ? at.fp : at.sp) + way.frame_size;
        if (cfa > end || cfa < at.sp + way.return_depth || cfa < at.sp + way.fp_depth)
            break;
        /* Loading in either case avoids a branch that is hard to predict. */
        const uintptr_t fp = mpd_word_at(cfa - (way.fp_depth ? way.fp_depth : way.return_depth));
        at = (mpd_registers){mpd_word_at(cfa - way.return_depth) & ADDRESS_BITS, cfa,
                             way.fp_depth ? fp : at.fp};
        stack->frames[depth++] = way.frame;
        hash = hash_frame(hash, way.frame);
    }
    *registers = at;
    stack->hash = hash;
    stack->depth = (uint16_t)depth;
}

bool mpd_unwind(mpd_unwinder *unwinder, mpd_registers at, mpd_walker *walker,
                mpd_call_stack *stack) {
    stack->hash = stack->depth = 0;
    stack->flags = MPD_REC_CUT;
    at.pc &= ADDRESS_BITS;
    mpd_readable_enter(&walker->readable, at.sp);
    while (take_shortcuts(walker, &at, stack), at.pc && stack->depth < MPD_REC_MAX_DEPTH) {
        const rule *how = look_up(unwinder, at.pc);
        if (!how)
            return false;
        stack->frames[stack->depth++] = how->frame;
        stack->hash = hash_frame(stack->hash, how->frame);
        if (how->kind == MPD_STEP_ROOT) {
            stack->flags = 0;
            break;
        }
        if (how->kind <= MPD_STEP_FROM_FP)
            mpd_shortcut_keep(walker->shortcuts, at.sp, at.pc,
                              (mpd_shortcut){how->frame, how->kind == MPD_STEP_FROM_FP,
                                             (uintptr_t)how->cfa_offset,
                                             (uintptr_t)-how->return_offset,
                                             (uintptr_t)-how->fp_offset});
        at = step_out(how, at, &walker->readable);
    }
    return true;
}
