/* How the library stands to the program's own functions. dynamic.c and static.c each answer it. */
#ifndef MPD_ALLOCATOR_LINKAGE_H
#define MPD_ALLOCATOR_LINKAGE_H

#include "allocator/link/module.h"

#include <stdbool.h>

typedef struct mpd_c_functions {
    void *(*malloc)(size_t size);
    void *(*aligned_alloc)(size_t alignment, size_t size);
    int (*posix_memalign)(void **block, size_t alignment, size_t size);
    void (*free)(void *block);
    void *(*realloc)(void *block, size_t size);
    size_t (*malloc_usable_size)(void *block);
} mpd_c_functions;

/* How a module's cold blocks are made. */
typedef enum mpd_route {
    MPD_ROUTE_UNKNOWN,
    /* From the cold heap: all its operators are ours, and stand for ones that only allocate. */
    MPD_ROUTE_DIRECT,
    /* By its own new, whose call of malloc gets the block. Its delete must then end in free. */
    MPD_ROUTE_THROUGH_MALLOC,
    /* Not at all: a cold block could reach a function that does not know it. */
    MPD_ROUTE_NONE
} mpd_route;

/* The functions that the program would have without us. Calls no malloc. */
void mpd_linkage_find_next(mpd_c_functions *next);

/* Returns once no other thread is in dlopen. */
void mpd_linkage_wait_for_loader(void);

/* Call once, before the two below. */
void mpd_linkage_start(void);

mpd_route mpd_linkage_route(const mpd_alloc_module *module);

/* Whether the module did not link this form of new. */
bool mpd_linkage_is_missing(const mpd_alloc_module *module, unsigned form);

/* Why a route is none. */
const char *mpd_linkage_obstacle(void);

/* Does what this form of new does when malloc has failed. */
void *mpd_linkage_fail_new(unsigned form, size_t size, size_t alignment);

#endif
