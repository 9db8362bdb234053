/* We export C++'s operators and jemalloc's functions, which many programs lack. A library that such
 * a program loads later, as Python loads a C++ module, must get its own and not ours. */
#ifndef MPD_RECORDER_WITHDRAW_H
#define MPD_RECORDER_WITHDRAW_H

#include <stdbool.h>

/* Hides from the loader those of our functions for which `is_unwanted` is true. What is already
 * bound to them stays so. */
void mpd_withdraw_symbols(bool (*is_unwanted)(const char *symbol));

#endif
