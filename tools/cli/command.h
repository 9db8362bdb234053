/* Running a command on its arguments. */
#ifndef MPDATA_TOOLS_CLI_COMMAND_H
#define MPDATA_TOOLS_CLI_COMMAND_H

#include "tools/cli/options.h"

/* Parses the arguments after the command's name, runs it and returns the exit status. */
int run_command(const command *chosen, const text_list *arguments);

#endif
