/* The subcommands, each in a file of its name. */
#ifndef MPDATA_TOOLS_COMMANDS_COMMANDS_H
#define MPDATA_TOOLS_COMMANDS_COMMANDS_H

#include "tools/cli/options.h"

extern const command record_command;
extern const command flags_command;
extern const command merge_command;
extern const command show_command;
extern const command match_command;
extern const command audit_command;
extern const command top_command;
extern const command list_command;
extern const command peek_command;
extern const command fields_command;
extern const command diff_command;
extern const command order_command;
extern const command export_command;
extern const command verify_command;
extern const command generate_command;

/* In the order of the help; ends with NULL. */
extern const command *const all_commands[];

#endif
