#include "tools/cli/command.h"
#include "tools/cli/console.h"
#include "tools/cli/help.h"
#include "tools/cli/inherited.h"
#include "tools/cli/overwriting.h"
#include "tools/cli/text_files.h"
#include "tools/commands/commands.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

const command *const all_commands[] = {
    &record_command, &top_command,    &list_command,     &peek_command,
    &fields_command, &export_command, &diff_command,     &flags_command,
    &match_command,  &audit_command,  &merge_command,    &show_command,
    &order_command,  &verify_command, &generate_command, NULL,
};

static const help_heading headings[] = {
    {&record_command, "Find what uses memory"},
    {&diff_command, "Stop regressions in CI"},
    {&flags_command, "Give clang hints about cold data"},
    {&merge_command, "Replace llvm-profdata, for heap profiles, PGO counters and samples"},
    {&verify_command, "Other commands"},
    {NULL, NULL},
};

static bool is_option(const char *argument, const char *names) {
    if (argument[0] != '-')
        return false;
    const char *name = argument + 1 + (argument[1] == '-');
    return find_word(names, name, strlen(name)) >= 0;
}

static const command *find_command(const char *name) {
    const char *names[COUNT_OF(all_commands)];
    size_t count = 0;
    for (; all_commands[count]; count++) {
        const command *each = all_commands[count];
        if (strcmp(name, each->name) == 0 || (each->alias && strcmp(name, each->alias) == 0))
            return each;
        names[count] = each->name;
    }
    fail_usage("unknown command '%s'; did you mean '%s'?", name,
               names[mpd_nearest_word(name, names, count)]);
    return NULL;
}

static int dispatch(const text_list *arguments) {
    if (arguments->count == 0) {
        print_tool_help(stderr, all_commands, headings);
        return EXIT_USAGE;
    }
    const char *first = arguments->items[0];
    if (is_option(first, "version|V")) {
        print_version();
        return EXIT_OK;
    }
    bool wants_help = is_option(first, "help|h|help-hidden|help-list|help-list-hidden") ||
                      strcmp(first, "help") == 0;
    if (wants_help && arguments->count == 1) {
        print_tool_help(stdout, all_commands, headings);
        return EXIT_OK;
    }
    const command *chosen = find_command(arguments->items[wants_help]);
    if (!chosen)
        return EXIT_USAGE;
    console.help = wants_help;
    return run_command(chosen, &(text_list){arguments->items + 1, arguments->count - 1, 0});
}

static void take_name(const char *path) {
    static const char llvm_name[] = "llvm-profdata";
    const char *slash = strrchr(path, '/');
    const char *name = slash ? slash + 1 : path;
    if (strncmp(name, llvm_name, strlen(llvm_name)) != 0)
        return;
    const char *rest = name + strlen(llvm_name);
    console.is_llvm_profdata = true;
    /* Some systems name it llvm-profdata19 or llvm-profdata-19.1. */
    rest += *rest == '-';
    if (strspn(rest, "0123456789") == 2)
        console.llvm_release = (uint32_t)strtoul(rest, NULL, 10);
}

int main(int argc, char **argv) {
    if (!adjust_inherited_state())
        return fail("a standard stream is closed, and /dev/null cannot stand in: %s",
                    strerror(errno));

    take_name(argc ? argv[0] : "");
    text_list arguments = {0};
    text_list owned = {0};
    int status = EXIT_OK;
    /* An @FILE on the command line of a recorded program is that program's to read. */
    const bool is_literal = argc > 1 && strcmp(argv[1], record_command.name) == 0;
    for (int i = 1; status == EXIT_OK && i < argc; i++) {
        if (!is_literal)
            status = expand_argument(argv[i], &arguments, &owned);
        else if (!text_list_add(&arguments, argv[i]))
            status = EXIT_FAILED;
    }
    if (status == EXIT_OK)
        status = dispatch(&arguments);
    if (status == EXIT_OK && (fflush(stdout) != 0 || ferror(stdout)))
        status = fail("<stdout>: cannot write: %s", strerror(errno));
    forget_inputs();
    free(arguments.items);
    free_owned(&owned);
    return status == EXIT_USAGE && console.is_llvm_profdata ? EXIT_FAILED : status;
}
