/* A fiber or a signal handler may fork on a stack that is a cold block. If that lay in a file,
 * parent and child would run on the same memory. These need the heap's lock, and no signals. */
#ifndef MPD_ALLOCATOR_COLD_STACK_H
#define MPD_ALLOCATOR_COLD_STACK_H

/* Moves the block that this thread runs on, if any, to private memory at the same address. */
void mpd_cold_stack_make_private(void);

/* Runs work that replaces the mappings of cold blocks, on a stack that is not one of them. */
void mpd_cold_stack_avoid(void (*work)(void));

#endif
