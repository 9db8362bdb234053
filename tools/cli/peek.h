/* Looking at an input before it is read. */
#ifndef MPDATA_TOOLS_CLI_PEEK_H
#define MPDATA_TOOLS_CLI_PEEK_H

#include <mpdata/read.h>

typedef bool input_test(const mpd_input *input);

/* Applies the test to a file, or to the start of a pipe, which loses nothing by it. False for
 * anything else. */
bool peek_at(const char *path, input_test *test);

#endif
