/* malloc, free and their kin. They serve cold blocks, and pass all others to the program's own. */
#ifndef MPD_ALLOCATOR_C_FUNCTIONS_H
#define MPD_ALLOCATOR_C_FUNCTIONS_H

#include "allocator/entry/linkage.h"

extern const mpd_c_functions mpd_our_c_functions;

const mpd_c_functions *mpd_next_c_functions(void);

/* Whether a call of this function arrives in our free. Only for start-up. */
bool mpd_leads_to_our_free(void (*function)(void *));

/* Call once. False if there can be no requests. */
bool mpd_requests_start(void);

/* Has this thread's next malloc, or aligned form of it, give a cold block, if it asks for about
 * this size. That call ends the request, so an exception need not. */
void mpd_request_cold_block(size_t size);
void mpd_end_request(void);

#endif
