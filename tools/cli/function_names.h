/* Choosing and renaming the functions of a merge. An int is an exit status. */
#ifndef MPDATA_TOOLS_CLI_FUNCTION_NAMES_H
#define MPDATA_TOOLS_CLI_FUNCTION_NAMES_H

#include "tools/cli/options.h"

#include <regex.h>

typedef struct renaming {
    const char *from, *to;
} renaming;

typedef struct function_names {
    regex_t wanted, unwanted;
    bool has_wanted, has_unwanted, out_of_memory;
    MPD_VEC(renaming) renamings; /* by `from` */
    text_list owned;
} function_names;

/* Takes the values of --function, --no-function and --remapping-file, which may be NULL. Free it
 * whether or not this succeeds. */
int function_names_open(function_names *self, const char *wanted, const char *unwanted,
                        const char *remapping_file);
void function_names_free(function_names *self);

const char *remapped_name(const function_names *self, const char *name);

/* Check `out_of_memory` after the last call. */
bool is_wanted_name(function_names *self, const char *name);

#endif
