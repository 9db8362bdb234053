/* Where a hinted new goes. */
#include "allocator/entry/hinted_new.h"

#include "allocator/cold.h"
#include "allocator/entry/c_functions.h"
#include "allocator/heap/region.h"
#include "allocator/lock.h"
#include "allocator/message.h"
#include "allocator/settings.h"
#include "allocator/tally.h"

#include <errno.h>
#include <stdlib.h>

#define ORDINARY "cold blocks go to ordinary memory"

/* clang gives 1 for cold, 128 for not cold and more for the rest. */
enum {
    FIRST_WARM_HINT = 128
};

static bool has_tally, has_requests;

static void start(void) {
    int saved = errno;
    mpd_message_start();
    /* An allocator that starts on first use must register its fork handlers before our later ones.
     */
    void *volatile first = malloc(1);
    free(first);
    mpd_cold_start();
    mpd_linkage_start();
    has_requests = mpd_requests_start();
    has_tally = *mpd_alloc_get_settings()->report;
    if (has_tally)
        mpd_tally_start();
    errno = saved;
}

bool mpd_alloc_ensure_started(void) {
    static atomic_bool is_started;
    static mpd_lock lock;
    if (is_started)
        return true;
    /* Starting needs the loader, and a dlopen that is loading us will need this lock. */
    mpd_linkage_wait_for_loader();
    if (!mpd_lock_take(&lock))
        return false;
    if (!is_started)
        start();
    is_started = true;
    mpd_lock_release(&lock);
    return true;
}

__attribute__((constructor(101))) static void start_early(void) {
    mpd_alloc_ensure_started();
}

/* Threads that do this at the same time write the same values. */
static mpd_route prepare(mpd_alloc_module *module) {
    const bool is_started = mpd_alloc_ensure_started();
    uint8_t missing = 0;
    for (unsigned form = 0; form < MPD_NEW_FORMS; form++) {
        if (mpd_linkage_is_missing(module, form))
            missing |= (uint8_t)(1U << form);
        else if (is_started && !has_tally)
            __atomic_store_n(&module->plain_hints[form], UINT8_MAX + 1 - FIRST_WARM_HINT,
                             __ATOMIC_RELAXED);
    }
    __atomic_store_n(&module->missing_forms, missing, __ATOMIC_RELAXED);
    if (!is_started)
        return MPD_ROUTE_UNKNOWN;
    mpd_route route = mpd_linkage_route(module);
    if (route == MPD_ROUTE_THROUGH_MALLOC && !has_requests)
        route = MPD_ROUTE_NONE;
    __atomic_store_n(&module->route, (uint8_t)route, __ATOMIC_RELEASE);
    return route;
}

static void *allocate_through_malloc(const mpd_alloc_module *module, unsigned form, size_t size,
                                     size_t alignment) {
    mpd_request_cold_block(size);
    void *block = module->allocate_plainly(form, size, alignment);
    mpd_end_request();
    if (block && !mpd_region_holds(block))
        mpd_alloc_complain(0, ORDINARY,
                           "the program's own operator new does not take each block from malloc");
    return block;
}

/* The plain new also runs when the cold heap fails, and does all that the standard asks for. */
static void *allocate_cold(const mpd_alloc_module *module, mpd_route route, unsigned form,
                           size_t size, size_t alignment) {
    if (route == MPD_ROUTE_THROUGH_MALLOC)
        return allocate_through_malloc(module, form, size, alignment);
    if (route == MPD_ROUTE_NONE)
        mpd_alloc_complain(0, ORDINARY, "%s", mpd_linkage_obstacle());
    void *block = route == MPD_ROUTE_DIRECT ? mpd_cold_allocate(size, alignment) : NULL;
    return block ? block : module->allocate_plainly(form, size, alignment);
}

void *mpd_alloc_new(mpd_alloc_module *module, unsigned form, size_t size, size_t alignment,
                    uint8_t hint) {
    mpd_route route = __atomic_load_n(&module->route, __ATOMIC_ACQUIRE);
    if (route == MPD_ROUTE_UNKNOWN)
        route = prepare(module);
    const bool is_cold = hint < FIRST_WARM_HINT;
    void *block = is_cold ? allocate_cold(module, route, form, size, alignment)
                          : module->allocate_plainly(form, size, alignment);
    if (block && has_tally) {
        mpd_tally_add(hint, size);
        if (is_cold && !mpd_region_holds(block))
            mpd_tally_add_misplaced(size);
    }
    return block;
}

void *mpd_alloc_basic_new(unsigned form, size_t size, size_t alignment) {
    size_t padded = size + !size;
    void *block = NULL;
    if (!(form & MPD_FORM_ALIGNED) || alignment <= sizeof(void *))
        block = malloc(padded);
    else if (!__builtin_add_overflow(padded, alignment - 1, &padded))
        block = aligned_alloc(alignment, padded & ~(alignment - 1));
    return block ? block : mpd_linkage_fail_new(form, size, alignment);
}
