/* new is here only to be consistent: whoever gets our delete must get the new that goes with it. */
#include "allocator/entry/operators.h"

#include "allocator/entry/hinted_new.h"
#include "allocator/heap/heap.h"
#include "allocator/heap/region.h"

#include <stdlib.h>

/* All forms are defined and called with three words. Linux's calling conventions pass those in
 * registers, so a word that a form lacks is ignored, and passing a call on is one jump. */
typedef void *any_new(size_t size, size_t second, size_t third);
typedef void any_delete(void *block, size_t second, size_t third);

/* All of these are set at start-up only. */
static any_new *new_routes[MPD_NEW_FORMS];
static any_delete *delete_routes[MPD_DELETE_FORMS];
static mpd_operators global_operators;
static uintptr_t end_of_cold_blocks; /* 0 while delete leaves them to free */

void *mpd_call_new(mpd_function *function, unsigned form, size_t size, size_t alignment) {
    const size_t tag = (size_t)&global_operators; /* any address serves as a nothrow_t */
    return ((any_new *)function)(size, form & MPD_FORM_ALIGNED ? alignment : tag, tag);
}

/* Where the program has no C++ runtime, or hides it, ours do as the standard says. */
static void *make_up_new(unsigned form, size_t size, size_t alignment) {
    const unsigned basic = form & MPD_FORM_ALIGNED;
    mpd_function *function = global_operators.news[basic];
    if (form == basic || !function || function == mpd_our_operators.news[basic])
        return mpd_alloc_basic_new(form, size, alignment);
    return form & MPD_FORM_NOTHROW ? mpd_call_new_or_null(function, basic, size, alignment)
                                   : mpd_call_new(function, basic, size, alignment);
}

static void make_up_delete(unsigned form, void *block, size_t second, size_t third) {
    const unsigned basic = form & MPD_FORM_ALIGNED;
    mpd_function *function = global_operators.deletes[basic];
    if (form == basic || !function || function == mpd_our_operators.deletes[basic])
        free(block);
    else
        ((any_delete *)function)(block, form & MPD_FORM_SIZED ? third : second, 0);
}

#define PUBLISHED(name) __attribute__((visibility("default"), alias(#name)))

/* A route starts at `unrouted`, and stays there if there is no next operator. */
#define DEFINE_NEW(form, symbol)                                                                   \
    static void *unrouted_new_##form(size_t size, size_t second, size_t third) {                   \
        mpd_alloc_ensure_started();                                                                \
        return new_routes[form] == unrouted_new_##form ? make_up_new(form, size, second)           \
                                                       : new_routes[form](size, second, third);    \
    }                                                                                              \
    static void *our_new_##form(size_t size, size_t second, size_t third) {                        \
        return new_routes[form](size, second, third);                                              \
    }                                                                                              \
    extern any_new published_new_##form __asm__(symbol) PUBLISHED(our_new_##form);

#define DEFINE_DELETE(form, symbol)                                                                \
    static void unrouted_delete_##form(void *block, size_t second, size_t third) {                 \
        mpd_alloc_ensure_started();                                                                \
        if (delete_routes[form] == unrouted_delete_##form)                                         \
            make_up_delete(form, block, second, third);                                            \
        else                                                                                       \
            delete_routes[form](block, second, third);                                             \
    }                                                                                              \
    static void our_delete_##form(void *block, size_t second, size_t third) {                      \
        if (__builtin_expect((uintptr_t)block < end_of_cold_blocks, 0) && mpd_region_holds(block)) \
            mpd_heap_free(block);                                                                  \
        else                                                                                       \
            delete_routes[form](block, second, third);                                             \
    }                                                                                              \
    extern any_delete published_delete_##form __asm__(symbol) PUBLISHED(our_delete_##form);

MPD_EACH_NEW(DEFINE_NEW)
MPD_EACH_DELETE(DEFINE_DELETE)

#define UNROUTED_NEW(form, symbol) unrouted_new_##form,
#define UNROUTED_DELETE(form, symbol) unrouted_delete_##form,
static any_new *new_routes[MPD_NEW_FORMS] = {MPD_EACH_NEW(UNROUTED_NEW)};
static any_delete *delete_routes[MPD_DELETE_FORMS] = {MPD_EACH_DELETE(UNROUTED_DELETE)};

#define OUR_NEW(form, symbol) (mpd_function *)our_new_##form,
#define OUR_DELETE(form, symbol) (mpd_function *)our_delete_##form,
const mpd_operators mpd_our_operators = {{MPD_EACH_NEW(OUR_NEW)}, {MPD_EACH_DELETE(OUR_DELETE)}};

void mpd_operators_pass_to(const mpd_operators *next, const mpd_operators *global) {
    global_operators = *global;
    for (unsigned form = 0; form < MPD_NEW_FORMS; form++) {
        if (next->news[form])
            new_routes[form] = (any_new *)next->news[form];
    }
    for (unsigned form = 0; form < MPD_DELETE_FORMS; form++) {
        if (next->deletes[form])
            delete_routes[form] = (any_delete *)next->deletes[form];
    }
}

void mpd_operators_take_cold_blocks(void (*shortcut)(void *)) {
    end_of_cold_blocks = mpd_region.end;
    for (unsigned form = 0; shortcut && form < MPD_DELETE_FORMS; form++)
        delete_routes[form] = (any_delete *)(mpd_function *)shortcut;
}
