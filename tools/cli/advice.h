/* The library says what to do without naming options, which only the command has. */
#ifndef MPDATA_TOOLS_CLI_ADVICE_H
#define MPDATA_TOOLS_CLI_ADVICE_H

/* What to append to a message of the library; often nothing. */
const char *advice_for(const char *message);

#endif
