/* libmpdata-access stands in for LLVM's runtime in an instrumented program. It only counts
 * accesses. libmpdata-record, which `mpdata record` preloads, knows the blocks and reads the
 * counts. */
#ifndef MPD_RECORDER_COUNTING_H
#define MPD_RECORDER_COUNTING_H

#include <stdarg.h>
#include <stddef.h>

#define MPD_EXPORT __attribute__((visibility("default")))

/* Counts one access for each 8 bytes, as LLVM's runtime does. */
void mpd_count_range(const void *start, size_t size);

/* Counts the strings that printf reads for this format, and the format itself. */
void mpd_count_format(const char *format, va_list arguments);

#endif
