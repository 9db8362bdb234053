/* The program that `record` runs. To whoever started us, we should look like that program. */
#ifndef MPDATA_TOOLS_RECORD_PROGRAM_H
#define MPDATA_TOOLS_RECORD_PROGRAM_H

#include "tools/cli/options.h"
#include "tools/commands/record/witness.h"

#include <sys/types.h>

typedef struct started_program {
    pid_t pid;
    int signals; /* a signalfd, on which all our signals arrive from now on */
    witness witness;
} started_program;

/* Starts the program, with the library preloaded. Returns an exit status: 126 or 127, as in a
 * shell, if it cannot be run. */
int start_program(const text_list *arguments, const char *library, const char *directory,
                  started_program *program);

/* Stops us as the program was stopped, so that a shell sees its job stop. */
void stop_like_program(int number);

/* Ends us with the signal that ended the program, or else returns its exit status. */
int end_like_program(int wait_status);

#endif
