/* C++'s operators. An exception from the next operator passes through these functions. */
#include "recorder/tracker.h"

#include <stdlib.h>

/* Every form is declared with three words. They arrive in registers, so a form ignores the rest. */
typedef void *any_new(size_t size, size_t second, size_t third);
typedef void any_delete(void *block, size_t second, size_t third);

static void *allocate(unsigned form, size_t size, size_t alignment) {
    const size_t padded = mpd_padded(size + !size);
    void *block = NULL;
    if (!(form & MPD_OPERATOR_ALIGNED))
        return mpd_next.malloc(padded);
    alignment = alignment > sizeof block ? alignment : sizeof block;
    return mpd_next.posix_memalign(&block, alignment, padded) == 0 ? block : NULL;
}

/* When memory has run out, the next operator calls the new handler and throws. If it gives a block,
 * that may or may not have come through our malloc. */
static void *call_next(unsigned form, size_t size, size_t second, size_t third,
                       const mpd_call *call) {
    any_new *next = (any_new *)mpd_next.operators[form].function;
    if (!next && !(form & MPD_OPERATOR_NOTHROW))
        abort();
    const size_t asked = mpd_next.operators[form].is_plain ? mpd_padded(size) : size;
    void *block = next ? next(asked, second, third) : NULL;
    return mpd_tracked_size(block) ? block : mpd_track_new(block, size, call);
}

static void *new_block(unsigned form, size_t size, size_t second, size_t third,
                       const mpd_call *call) {
    void *block = mpd_next.operators[form].is_watched ? NULL : allocate(form, size, second);
    return block ? mpd_track_new(block, size, call) : call_next(form, size, second, third, call);
}

/* There is no next operator only if the system did not let us withdraw ours. */
static bool passes_on(unsigned form) {
    mpd_ensure_started();
    const mpd_next_operator *next = &mpd_next.operators[form];
    return !next->is_plain && !next->is_watched && next->function;
}

static void delete_block(unsigned form, void *block, size_t second, size_t third) {
    if (!passes_on(form))
        mpd_track_free(block, NULL);
    if (mpd_next.operators[form].is_plain || !mpd_next.operators[form].function)
        mpd_next.free(block);
    else
        ((any_delete *)mpd_next.operators[form].function)(block, second, third);
}

/* What is passed on stays a tail call, which leaves no frame of ours on the stack. */
#define DEFINE_NEW(form, symbol)                                                                   \
    MPD_EXPORT any_new operator_##form __asm__(symbol);                                            \
    void *operator_##form(size_t size, size_t second, size_t third) {                              \
        if (passes_on(form))                                                                       \
            return ((any_new *)mpd_next.operators[form].function)(size, second, third);            \
        return new_block(form, size, second, third, MPD_THIS_CALL(MPD_REC_NEW + (form)));          \
    }

#define DEFINE_DELETE(form, symbol)                                                                \
    MPD_EXPORT any_delete operator_##form __asm__(symbol);                                         \
    void operator_##form(void *block, size_t second, size_t third) {                               \
        delete_block(form, block, second, third);                                                  \
    }

MPD_EACH_OPERATOR(DEFINE_NEW, DEFINE_DELETE)
