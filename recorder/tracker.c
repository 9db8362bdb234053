#include "recorder/tracker.h"

#include <errno.h>
#include <unistd.h>

typedef struct thread_state {
    /* Set while the thread is in here. A signal handler, or a function that we call and the program
     * has replaced, may allocate then. */
    volatile bool is_busy;
    int saved_errno;
    mpd_lane *lane;
    mpd_walker walker;
} thread_state;

static _Thread_local thread_state thread __attribute__((tls_model("initial-exec")));

atomic_bool mpd_has_started;

static void become_busy(void) {
    thread.is_busy = true;
    atomic_signal_fence(memory_order_seq_cst);
    thread.saved_errno = errno;
}

static void leave(void) {
    errno = thread.saved_errno;
    atomic_signal_fence(memory_order_seq_cst);
    thread.is_busy = false;
}

/* The process, unless this thread should leave the tables alone. Otherwise call leave later. */
static inline mpd_process *enter(void) {
    mpd_process *process = mpd_recorder.process;
    if (!process || process->phase != MPD_RECORDING || thread.is_busy ||
        atomic_load_explicit(&process->blocks.header->is_abandoned, memory_order_relaxed))
        return NULL;
    become_busy();
    return process;
}

/* A program starts a thread only after it has allocated, so this runs on the first. */
void mpd_start(void) {
    static bool has_functions;
    if (thread.is_busy)
        return;
    become_busy();
    if (!has_functions)
        mpd_find_next();
    has_functions = true;
    /* The functions in a program's .preinit_array run before there is an environment. */
    if (environ) {
        mpd_process_set_up();
        if (mpd_recorder.process)
            mpd_process_begin(mpd_recorder.process);
        mpd_has_started = true;
    }
    leave();
}

__attribute__((constructor)) static void start_at_the_latest(void) {
    mpd_ensure_started();
    mpd_has_started = true;
}

__attribute__((destructor)) static void note_exit(void) {
    mpd_process *process = enter();
    if (!process)
        return;
    __atomic_store_n(&process->dump.header->now_us, mpd_process_now(process), __ATOMIC_RELAXED);
    mpd_dump_flag(&process->dump, MPD_REC_EXITED);
    leave();
}

/* As `enter`, for a new block. */
static inline mpd_process *enter_to_add(size_t size) {
    mpd_process *process = mpd_recorder.process;
    if (process && process->phase == MPD_NOT_BEGUN && !thread.is_busy) {
        become_busy();
        thread.lane = NULL;
        mpd_process_begin(process);
        leave();
    }
    if (process && process->phase == MPD_RECORDING && thread.is_busy)
        mpd_dump_lose(&process->dump, size);
    return enter();
}

static uint64_t accesses_of(const mpd_process *process, const mpd_live_block *block) {
    const mpd_counts *counts = &process->contexts.counts;
    return counts->base ? mpd_counts_sum(counts, block->address, block->size) : 0;
}

static void clear_counts(const mpd_process *process, uintptr_t address, size_t size) {
    if (process->contexts.counts.base)
        mpd_counts_clear(&process->contexts.counts, address, size);
}

static void lose(mpd_process *process, uint64_t size) {
    mpd_dump_lose(&process->dump, size);
    mpd_dump_flag(&process->dump, MPD_REC_OUT_OF_ROOM);
}

static void remember(mpd_process *process, const mpd_live_block *block, uint64_t now_us) {
    mpd_live_block stale;
    if (!mpd_blocks_add(&process->blocks, block, &stale)) {
        /* We would not see it freed, and it must not pass for a leak. */
        mpd_contexts_forget_block(&process->contexts, block, now_us);
        lose(process, block->size);
    } else if (stale.context) {
        mpd_contexts_end_block(&process->contexts, &stale, accesses_of(process, &stale), now_us);
    }
}

void *mpd_track_new(void *block, size_t size, const mpd_call *call) {
    size += !size;
    mpd_process *process = block ? enter_to_add(size) : NULL;
    if (!process)
        return block;
    if (!thread.lane) {
        thread.lane = mpd_contexts_next_lane(&process->contexts);
        thread.walker.shortcuts =
            &process->unwinder.shortcuts[thread.lane - process->contexts.lanes];
    }
    const uint64_t now_us = mpd_process_now(process);
    mpd_live_block added = {(uintptr_t)block, size, 0, (uint32_t)(now_us / 1000)};
    mpd_call_stack stack;
    stack.allocator = (uint8_t)call->allocator;
    if (mpd_unwind(&process->unwinder, call->caller, &thread.walker, &stack))
        added.context =
            mpd_contexts_begin_block(&process->contexts, thread.lane, &stack, size, now_us);
    if (added.context) {
        remember(process, &added, now_us);
        clear_counts(process, added.address, size);
    } else {
        lose(process, size);
    }
    leave();
    return block;
}

void mpd_track_free(void *block, const void *caller) {
    mpd_process *process = block ? enter() : NULL;
    if (!process)
        return;
    mpd_live_block ended;
    if (mpd_blocks_find(&process->blocks, (uintptr_t)block, MPD_BLOCK_REMOVE, &ended)) {
        mpd_contexts_end_block(&process->contexts, &ended, accesses_of(process, &ended),
                               mpd_process_now(process));
        /* What a forked child leaves in its counts is taken for accesses to inherited blocks. */
        if (process->dump.header->flags & MPD_REC_FORKED)
            clear_counts(process, ended.address, ended.size);
    }
    if ((uintptr_t)caller - mpd_next.loader_start < mpd_next.loader_size)
        mpd_unwinder_loader_frees(&process->unwinder, block);
    leave();
}

void mpd_track_resize_begin(mpd_resizing *resizing, void *block) {
    mpd_process *process = block ? enter() : NULL;
    resizing->old.context = 0;
    if (!process)
        return;
    if (mpd_blocks_find(&process->blocks, (uintptr_t)block, MPD_BLOCK_BEGIN_MOVE, &resizing->old))
        resizing->accesses = accesses_of(process, &resizing->old);
    leave();
}

static void carry_counts(const mpd_process *process, const mpd_resizing *resizing,
                         const mpd_live_block *grown) {
    const mpd_counts *counts = &process->contexts.counts;
    const mpd_live_block *old = &resizing->old;
    if (!counts->base)
        return;
    uint8_t *first = mpd_counts_at(counts, grown->address);
    if (!counts->has_histograms) {
        mpd_counts_clear(counts, grown->address, grown->size);
        *(uint64_t *)first = resizing->accesses;
        return;
    }
    const uint8_t *from = mpd_counts_at(counts, old->address);
    const size_t kept = (size_t)(mpd_counts_end(counts, old->address, old->size) - from);
    for (size_t i = 0; i < kept; i++)
        first[i] = from[i];
    if (grown->size > kept * MPD_COUNTED_WORD)
        mpd_counts_clear(counts, grown->address + kept * MPD_COUNTED_WORD,
                         grown->size - kept * MPD_COUNTED_WORD);
}

void *mpd_track_resize_end(const mpd_resizing *resizing, void *block, size_t size,
                           const mpd_call *call) {
    const mpd_live_block *old = &resizing->old;
    if (!old->context)
        return mpd_track_new(block, size, call);
    mpd_process *process = enter();
    if (!process)
        return block;
    const uint64_t now_us = mpd_process_now(process);
    mpd_live_block resized = {(uintptr_t)block, size + !size, old->context, old->birth_ms};
    if (!block) {
        resized = *old;
    } else if (resized.size >= old->size) {
        carry_counts(process, resizing, &resized);
        mpd_contexts_grow_block(&process->contexts, &resized, resized.size - old->size, now_us);
    } else {
        mpd_contexts_end_block(&process->contexts, old, resizing->accesses, now_us);
        clear_counts(process, resized.address, resized.size);
        resized.birth_ms = (uint32_t)(now_us / 1000);
        mpd_contexts_begin_again(&process->contexts, &resized, now_us);
    }
    remember(process, &resized, now_us);
    if (resized.address != old->address)
        mpd_blocks_find(&process->blocks, old->address, MPD_BLOCK_END_MOVE, &resized);
    leave();
    return block;
}

size_t mpd_tracked_size(const void *block) {
    mpd_process *process = block ? enter() : NULL;
    if (!process)
        return 0;
    mpd_live_block found;
    const bool is_known =
        mpd_blocks_find(&process->blocks, (uintptr_t)block, MPD_BLOCK_KEEP, &found);
    leave();
    return is_known ? found.size : 0;
}
