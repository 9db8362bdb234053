#ifndef MPD_ALLOCATOR_CHILD_COPY_H
#define MPD_ALLOCATOR_CHILD_COPY_H

/* Replaces each of the parent's files by a copy at the same address: a new file, or else anonymous
 * memory. For a forked child that holds the heap's lock, undisturbed. */
void mpd_copy_files_for_child(void);

#endif
