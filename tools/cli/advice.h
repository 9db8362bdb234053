/* The library says what to do without naming options, which only the command has. */
#ifndef MPDATA_TOOLS_CLI_ADVICE_H
#define MPDATA_TOOLS_CLI_ADVICE_H

/* What to append to a message of the library; often nothing. */
const char *advice_for(const char *message);

/* The library's readers cannot demangle. If the message tells the user to look for a function, this
 * returns a copy with that name demangled, to be freed. Otherwise, or without memory, it is NULL.
 */
char *with_readable_name(const char *message);

#endif
