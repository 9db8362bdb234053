/* --help and --version, on standard output. */
#ifndef MPDATA_TOOLS_CLI_HELP_H
#define MPDATA_TOOLS_CLI_HELP_H

#include "tools/cli/options.h"

#include <stdio.h>

#define TOOL_SUMMARY "record, view and merge heap profiles, and replace llvm-profdata"

extern const char tool_details[];

/* `commands` ends with NULL. */

/* Names the job that a command, and those after it, are for. */
typedef struct help_heading {
    const command *first;
    const char *title;
} help_heading;

/* Both lists end with a null entry, and are in the same order. */
void print_tool_help(FILE *stream, const command *const *commands, const help_heading *headings);
void print_command_help(const command *chosen);
void print_version(void);

/* "-o, --output FILE" */
void spell_option(char *out, size_t size, const option *known);

#endif
