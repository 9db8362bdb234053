/* Text formats hold names byte for byte, which a terminal could take for commands. Functions return
 * an exit status. */
#ifndef MPDATA_TOOLS_CLI_TERMINAL_H
#define MPDATA_TOOLS_CLI_TERMINAL_H

#include <stdio.h>

typedef struct terminal_guard {
    FILE *stream;   /* to write to */
    FILE *terminal; /* NULL if `stream` is the destination itself */
    char *text;
    size_t size;
} terminal_guard;

/* If the destination is a terminal, what is written is held back. The guard must not move. */
int guard_terminal(terminal_guard *guard, FILE *destination);

/* Prints what was held back, escaped. Returns `status`, unless that fails. */
int release_terminal(terminal_guard *guard, int status);

#endif
