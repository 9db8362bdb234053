/* What the linker sees in place of libmpdata-alloc.so.1. It lacks malloc, free, new and delete, so
 * that those are found where they would be without us, such as in a later archive. It never runs.
 */
#include "allocator/link/module.h"

#define STUB(name, symbol)                                                                         \
    __attribute__((visibility("default"))) mpd_function name __asm__(symbol);                      \
    void name(void) {                                                                              \
        __builtin_trap();                                                                          \
    }
#define HINTED_STUB(form, symbol) STUB(hinted_##form, symbol "12__hot_cold_t")

STUB(new_stub, "mpd_alloc_new")
STUB(basic_new_stub, "mpd_alloc_basic_new")
MPD_EACH_NEW(HINTED_STUB)
