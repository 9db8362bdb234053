/* Files of arguments and of input names. Functions that return an int return an exit status. */
#ifndef MPDATA_TOOLS_CLI_TEXT_FILES_H
#define MPDATA_TOOLS_CLI_TEXT_FILES_H

#include "tools/cli/options.h"

/* Adds an allocation, which may be NULL for want of memory, to those that free_owned frees. */
bool own(text_list *owned, char *text);
void free_owned(text_list *owned);

/* The whole file without a byte order mark. "-" is standard input. */
int read_text_file(const char *path, text_list *owned, char **out);

/* Cuts the next line off `*text` and trims it; NULL at the end. */
char *next_line(char **text);

/* Appends the argument or, for @FILE, the arguments in FILE. */
int expand_argument(const char *argument, text_list *arguments, text_list *owned);

#endif
