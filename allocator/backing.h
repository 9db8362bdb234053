/* The files that hold cold blocks. */
#ifndef MPD_ALLOCATOR_BACKING_H
#define MPD_ALLOCATOR_BACKING_H

#include <stddef.h>

/* Opens a file without a name, whose space on the disk is set aside, so that writing to a mapping
 * of it cannot fail. -1, with errno set, if that cannot be had. */
int mpd_backing_file(const char *directory, size_t size);

#endif
