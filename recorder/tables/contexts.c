#include "recorder/tables/contexts.h"

#include "recorder/shared/measure.h"

#include <sys/mman.h>

enum {
    FIRST_CAPACITY = 512,
    /* All lanes together leave at most this fraction of the peak unreported. */
    PEAK_TOLERANCE = 512
};

mpd_lane *mpd_contexts_next_lane(mpd_contexts *contexts) {
    return &contexts->lanes[contexts->threads++ % MPD_LANES];
}

static size_t counters_size(const mpd_contexts *contexts) {
    return sizeof(mpd_rec_context) + (contexts->counts.base ? sizeof(mpd_rec_accesses) : 0);
}

static uint32_t *frames_of(const mpd_contexts *contexts, mpd_rec_context *context) {
    return (uint32_t *)((char *)context + counters_size(contexts));
}

static bool has_stack(const mpd_contexts *contexts, uint32_t reference,
                      const mpd_call_stack *stack) {
    mpd_rec_context *context = mpd_dump_row(contexts->dump, reference);
    if (context->depth != stack->depth || context->allocator != stack->allocator ||
        context->flags != stack->flags)
        return false;
    const uint32_t *frames = frames_of(contexts, context);
    uint32_t difference = 0;
    for (size_t i = 0; i < stack->depth; i++)
        difference |= frames[i] ^ stack->frames[i];
    return !difference;
}

static bool grow_index(mpd_lane *lane) {
    const uint32_t capacity = lane->capacity ? 2 * lane->capacity : FIRST_CAPACITY;
    mpd_context_slot *slots = mpd_private_memory(capacity * sizeof *slots);
    if (!slots)
        return false;
    for (uint32_t i = 0; i < lane->capacity; i++) {
        uint32_t at = lane->slots[i].hash;
        while (lane->slots[i].context && slots[at & (capacity - 1)].context)
            at++;
        if (lane->slots[i].context)
            slots[at & (capacity - 1)] = lane->slots[i];
    }
    if (lane->slots)
        munmap(lane->slots, lane->capacity * sizeof *slots);
    lane->slots = slots;
    lane->capacity = capacity;
    return true;
}

static uint32_t add_context(mpd_contexts *contexts, const mpd_lane *lane,
                            const mpd_call_stack *stack, uint64_t now_us) {
    uint32_t reference;
    mpd_rec_context *context =
        mpd_dump_begin_row(contexts->dump, MPD_REC_CONTEXT,
                           counters_size(contexts) + stack->depth * sizeof(uint32_t), &reference);
    if (!context)
        return 0;
    context->depth = stack->depth;
    context->allocator = stack->allocator;
    context->flags = stack->flags;
    context->lane = (uint32_t)(lane - contexts->lanes);
    context->changed_us = now_us;
    context->first_allocation_ms = (uint32_t)(now_us / 1000);
    context->min_size = context->min_lifetime_ms = UINT32_MAX;
    if (contexts->counts.base) {
        mpd_rec_accesses *accesses = mpd_accesses_of(context);
        accesses->min = UINT64_MAX;
        accesses->min_density = accesses->min_lifetime_density = UINT32_MAX;
    }
    uint32_t *frames = frames_of(contexts, context);
    for (size_t i = 0; i < stack->depth; i++)
        frames[i] = stack->frames[i];
    mpd_dump_end_row(contexts->dump);
    return reference;
}

static uint32_t find_context(mpd_contexts *contexts, mpd_lane *lane, const mpd_call_stack *stack,
                             uint64_t now_us) {
    if (lane->count >= lane->capacity / 4 * 3 && !grow_index(lane))
        return 0;
    const uint32_t hash = (uint32_t)((stack->hash + stack->allocator) * 0x9e3779b97f4a7c15U >> 32);
    for (uint32_t at = hash;; at++) {
        mpd_context_slot *slot = &lane->slots[at & (lane->capacity - 1)];
        if (!slot->context) {
            *slot = (mpd_context_slot){hash, add_context(contexts, lane, stack, now_us)};
            lane->count += slot->context != 0;
            return slot->context;
        }
        if (slot->hash == hash && has_stack(contexts, slot->context, stack))
            return slot->context;
    }
}

static void report(mpd_contexts *contexts, mpd_lane *lane, int64_t change, uint64_t now_us) {
    const int64_t batch = atomic_load_explicit(&contexts->batch, memory_order_relaxed);
    lane->unreported += change;
    if (lane->unreported <= batch && lane->unreported >= -batch)
        return;
    const bool is_peak =
        mpd_level_change(&contexts->level, contexts->dump->header, lane->unreported, now_us);
    lane->unreported = 0;
    const uint32_t threads = atomic_load_explicit(&contexts->threads, memory_order_relaxed);
    if (threads > 1 && (is_peak || !batch)) {
        const int64_t lanes = threads < MPD_LANES ? threads : MPD_LANES;
        const int64_t allowed = contexts->level.peak / PEAK_TOLERANCE / lanes;
        /* Every thread reads this for every block, so it should seldom be written. */
        if (allowed < batch || allowed > batch + batch / 8)
            atomic_store_explicit(&contexts->batch, allowed, memory_order_relaxed);
    }
}

/* Comes before any change to the live blocks. A new peak only advances the epoch, and each context
 * saves what it had then when it next changes. */
static void catch_up(const mpd_contexts *contexts, mpd_rec_context *context, uint64_t now_us) {
    const uint64_t epoch = __atomic_load_n(&contexts->dump->header->peak_epoch, __ATOMIC_RELAXED);
    if (context->peak_epoch != epoch) {
        context->peak_bytes = context->live_bytes;
        __atomic_store_n(&context->peak_epoch, epoch, __ATOMIC_RELEASE);
    }
    if (now_us > context->changed_us) {
        context->block_ms += context->live_blocks * (now_us / 1000 - context->changed_us / 1000);
        context->byte_us +=
            (double)(int64_t)context->live_bytes * (double)(int64_t)(now_us - context->changed_us);
        context->changed_us = now_us;
    }
}

static void count_bytes(mpd_contexts *contexts, mpd_rec_context *context, uint64_t new_blocks,
                        uint64_t new_bytes, uint64_t block_size, uint64_t now_us) {
    catch_up(contexts, context, now_us);
    mpd_widen_range(&context->min_size, &context->max_size, mpd_narrow(block_size));
    context->bytes += new_bytes;
    context->allocations += new_blocks;
    context->live_bytes += new_bytes;
    context->live_blocks += new_blocks;
    report(contexts, &contexts->lanes[context->lane], (int64_t)new_bytes, now_us);
}

uint32_t mpd_contexts_begin_block(mpd_contexts *contexts, mpd_lane *lane,
                                  const mpd_call_stack *stack, uint64_t size, uint64_t now_us) {
    mpd_turn_take(&lane->turn);
    const uint32_t reference = find_context(contexts, lane, stack, now_us);
    if (reference)
        count_bytes(contexts, mpd_dump_row(contexts->dump, reference), 1, size, size, now_us);
    mpd_turn_end(&lane->turn);
    return reference;
}

static void count_in_own_lane(mpd_contexts *contexts, const mpd_live_block *block,
                              uint64_t new_blocks, uint64_t new_bytes, uint64_t now_us) {
    mpd_rec_context *context = mpd_dump_row(contexts->dump, block->context);
    mpd_lane *lane = &contexts->lanes[context->lane];
    mpd_turn_take(&lane->turn);
    count_bytes(contexts, context, new_blocks, new_bytes, block->size, now_us);
    mpd_turn_end(&lane->turn);
}

void mpd_contexts_begin_again(mpd_contexts *contexts, const mpd_live_block *block,
                              uint64_t now_us) {
    count_in_own_lane(contexts, block, 1, block->size, now_us);
}

void mpd_contexts_grow_block(mpd_contexts *contexts, const mpd_live_block *block, uint64_t growth,
                             uint64_t now_us) {
    count_in_own_lane(contexts, block, 0, growth, now_us);
}

static void add_to_histogram(mpd_contexts *contexts, mpd_rec_accesses *accesses,
                             const mpd_live_block *block) {
    mpd_dump_file *dump = contexts->dump;
    mpd_rec_row *row = accesses->histogram ? mpd_dump_row(dump, accesses->histogram) : NULL;
    const uint32_t size = mpd_histogram_row_size(row, mpd_histogram_length(block->size));
    if (size) {
        uint32_t reference;
        mpd_rec_row *longer = mpd_dump_begin_row(dump, MPD_REC_HISTOGRAM, size, &reference);
        if (!longer)
            return;
        for (uint32_t i = 0; row && i < accesses->histogram_size; i++)
            mpd_histogram_counts(longer)[i] = mpd_histogram_counts(row)[i];
        mpd_dump_end_row(dump);
        __atomic_store_n(&accesses->histogram, reference, __ATOMIC_RELEASE);
        row = longer;
    }
    mpd_measure_histogram(accesses, row, &contexts->counts, block);
}

static void take_away(mpd_contexts *contexts, mpd_rec_context *context, const mpd_live_block *block,
                      uint64_t now_us) {
    /* A large block that was freed behind our back may have taken the size of its successor. */
    const uint64_t size = block->size < context->live_bytes ? block->size : context->live_bytes;
    report(contexts, &contexts->lanes[context->lane], -(int64_t)size, now_us);
    catch_up(contexts, context, now_us);
    context->live_bytes -= size;
    context->live_blocks--;
}

void mpd_contexts_end_block(mpd_contexts *contexts, const mpd_live_block *block, uint64_t accesses,
                            uint64_t now_us) {
    mpd_rec_context *context = mpd_dump_row(contexts->dump, block->context);
    mpd_lane *lane = &contexts->lanes[context->lane];
    mpd_turn_take(&lane->turn);
    const uint32_t lifetime =
        mpd_measure_lifetime(context, block->birth_ms, (uint32_t)(now_us / 1000));
    if (contexts->counts.base)
        mpd_measure_accesses(mpd_accesses_of(context), accesses, block->size, lifetime);
    if (contexts->counts.has_histograms)
        add_to_histogram(contexts, mpd_accesses_of(context), block);
    take_away(contexts, context, block, now_us);
    mpd_turn_end(&lane->turn);
}

void mpd_contexts_forget_block(mpd_contexts *contexts, const mpd_live_block *block,
                               uint64_t now_us) {
    mpd_rec_context *context = mpd_dump_row(contexts->dump, block->context);
    mpd_lane *lane = &contexts->lanes[context->lane];
    mpd_turn_take(&lane->turn);
    take_away(contexts, context, block, now_us);
    context->allocations--;
    context->bytes -= block->size;
    mpd_turn_end(&lane->turn);
}
