/* What mpdata changes at its start about the streams and signals that it inherits. */
#ifndef MPDATA_TOOLS_CLI_INHERITED_H
#define MPDATA_TOOLS_CLI_INHERITED_H

#include <stdbool.h>

/* False, with errno, if a standard stream is closed and nothing can stand in for it. */
bool adjust_inherited_state(void);

/* Undoes that, in a child that is about to run the user's program. */
void restore_inherited_state(void);

#endif
