/* `mpdata show --debug-info`: the functions whose counters a program's debug info describes. */
#ifndef MPDATA_TOOLS_COMMANDS_SHOW_PROBES_H
#define MPDATA_TOOLS_COMMANDS_SHOW_PROBES_H

#include <stdbool.h>
#include <stdio.h>

typedef struct probe_view {
    bool as_yaml, names, section_size;
} probe_view;

/* Returns an exit status. */
int print_probes(FILE *out, const char *path, probe_view view);

#endif
