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

/* The next operator calls the new handler and throws. If the handler finds memory, the operator
 * may or may not take it from our malloc. */
__attribute__((cold)) static void *fail(unsigned form, size_t size, size_t second, size_t third,
                                        const mpd_call *call) {
    any_new *next = (any_new *)mpd_next.operators[form].function;
    if (!next && !(form & MPD_OPERATOR_NOTHROW))
        abort();
    void *block = next ? next(mpd_padded(size), second, third) : NULL;
    return mpd_tracked_size(block) ? block : mpd_track_new(block, size, call);
}

/* There is no next operator only if the system did not let us withdraw ours. */
static bool passes_on(unsigned form) {
    mpd_ensure_started();
    return !mpd_next.operators[form].is_plain && mpd_next.operators[form].function;
}

/* What is passed on stays a tail call, which leaves no frame of ours on the stack. */
#define DEFINE_NEW(form, symbol)                                                                   \
    MPD_EXPORT any_new operator_##form __asm__(symbol);                                            \
    void *operator_##form(size_t size, size_t second, size_t third) {                              \
        if (passes_on(form))                                                                       \
            return ((any_new *)mpd_next.operators[form].function)(size, second, third);            \
        const mpd_call *call = MPD_THIS_CALL(MPD_REC_NEW + (form));                                \
        void *block = allocate(form, size, second);                                                \
        return block ? mpd_track_new(block, size, call) : fail(form, size, second, third, call);   \
    }

#define DEFINE_DELETE(form, symbol)                                                                \
    MPD_EXPORT any_delete operator_##form __asm__(symbol);                                         \
    void operator_##form(void *block, size_t second, size_t third) {                               \
        if (passes_on(form)) {                                                                     \
            ((any_delete *)mpd_next.operators[form].function)(block, second, third);               \
        } else {                                                                                   \
            mpd_track_free(block, NULL);                                                           \
            mpd_next.free(block);                                                                  \
        }                                                                                          \
    }

MPD_EACH_OPERATOR(DEFINE_NEW, DEFINE_DELETE)
