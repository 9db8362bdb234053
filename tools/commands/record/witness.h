/* A signal for our whole process group, such as Ctrl-C, reaches the program by itself. Passing it
 * on would deliver it twice, and many programs take a second one as an order to quit at once. No
 * system call tells whom a signal was sent to, so an idle process in the group bears witness. */
#ifndef MPDATA_TOOLS_RECORD_WITNESS_H
#define MPDATA_TOOLS_RECORD_WITNESS_H

#include <stdbool.h>
#include <sys/types.h>

typedef struct witness {
    pid_t pid; /* 0 if there is none */
    int line;
} witness;

/* Call it with all signals blocked. */
witness start_witness(void);

/* Whether the witness has received this signal since it was last asked about it. */
bool has_witnessed(const witness *self, int number);

void end_witness(witness *self);

#endif
