/* --help and --version, on standard output. */
#ifndef MPDATA_TOOLS_CLI_HELP_H
#define MPDATA_TOOLS_CLI_HELP_H

#include "tools/cli/options.h"

#include <stdio.h>

#define TOOL_SUMMARY "merge, view and match LLVM MemProf heap profiles"

extern const char tool_details[];

/* `commands` ends with NULL. */
void print_tool_help(FILE *stream, const command *const *commands);
void print_command_help(const command *chosen);
void print_version(void);

/* "-o, --output FILE" */
void spell_option(char *out, size_t size, const option *known);

#endif
