/* Opening and writing files without the program noticing. Call both undisturbed (lock.h). */
#ifndef MPD_ALLOCATOR_FILES_H
#define MPD_ALLOCATOR_FILES_H

#include <stddef.h>
#include <sys/types.h>

/* As open with O_CLOEXEC, but the file never has descriptor 0, 1 or 2, not even for a moment. */
int mpd_open_above_standard(const char *path, int flags, mode_t mode);

/* Returns an errno. A closed pipe or a limit on file size leaves no signal behind. */
int mpd_write_quietly(int file, const char *text, size_t size);

#endif
