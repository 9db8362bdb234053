/* The man page and the shell completions, from the same tables that the parser uses. */
#include "tools/cli/console.h"
#include "tools/cli/help.h"
#include "tools/commands/commands.h"

#include <string.h>

typedef void spelling_fn(const command *owner, const option *known, const char *spelling);

static void each_spelling(const command *owner, spelling_fn *visit) {
    const option_group *group;
    for (size_t i = 0; (group = group_at(owner, i)); i++) {
        for (const option *known = group->options; known < group->options + group->count; known++) {
            for (const char *names = known->help ? known->names : NULL; names;) {
                char spelling[128];
                const char *name = names;
                int size = (int)next_word(&names);
                snprintf(spelling, sizeof spelling, "%s%.*s", size == 1 ? "-" : "--", size, name);
                visit(owner, known, spelling);
            }
        }
    }
}

/* Prints text with each character of `from` replaced by its entry in `to`. */
static void print_translated(const char *text, const char *from, const char *const *to) {
    for (; *text; text++) {
        const char *special = strchr(from, *text);
        if (special)
            fputs(to[special - from], stdout);
        else
            putchar(*text);
    }
}

static void print_roff(const char *text, const char *line_break) {
    fputs("\\&", stdout);
    print_translated(text, "\\-'\n", (const char *[]){"\\e", "\\-", "\\(aq", line_break});
    putchar('\n');
}

static void print_man_group(const option_group *group) {
    for (const option *known = group->options; known < group->options + group->count; known++) {
        if (!known->help)
            continue;
        char spelling[256];
        spell_option(spelling, sizeof spelling, known);
        fputs(".TP\n.B\n", stdout);
        print_roff(spelling, "");
        print_roff(known->help, " ");
    }
}

static void print_man_page(void) {
    printf(".TH MPDATA 1 \"\" \"mpdata %s\" \"User Commands\"\n.nh\n.ad l\n.SH NAME\nmpdata "
           "\\- " TOOL_SUMMARY
           "\n.SH SYNOPSIS\n.B mpdata\n.I COMMAND\n[OPTION]... [FILE]...\n.SH DESCRIPTION\n",
           mpd_version());
    print_roff(tool_details, "\n.PP\n\\&");
    print_man_group(&general_options);
    fputs(".SH COMMANDS\n", stdout);
    for (const command *const *each = all_commands; *each; each++) {
        printf(".SS %s\n.B mpdata %s\n[OPTION]...\n", (*each)->name, (*each)->name);
        print_roff((*each)->operands, "");
        fputs(".PP\n", stdout);
        print_roff((*each)->details, "\n.PP\n\\&");
        for (size_t i = 0; i < (*each)->use_count; i++)
            print_man_group((*each)->uses[i].group);
        fputs(".PP\nExamples:\n.RS\n", stdout);
        print_roff((*each)->examples, "\n.br\n\\&");
        fputs(".RE\n", stdout);
    }
    fputs(".SH SEE ALSO\n.BR clang (1),\n.BR llvm\\-profdata (1)\n", stdout);
}

static void print_choices(const char *before, const char *choices, const char *after) {
    fputs(before, stdout);
    print_translated(choices, "|", (const char *[]){" "});
    fputs(after, stdout);
}

/* Its operand is one of "a|b|c", not a file. */
static bool takes_choice(const command *owner) {
    return strchr(owner->operands, '|') && !strchr(owner->operands, ' ');
}

static void print_command_names(const char *before, const char *after) {
    for (const command *const *each = all_commands; *each; each++)
        printf("%s%s", each == all_commands ? before : " ", (*each)->name);
    fputs(after, stdout);
}

static bool takes_path(const option *known) {
    return strcmp(known->value, "FILE") == 0 || strcmp(known->value, "DIR") == 0 ||
           strcmp(known->value, "OUT") == 0;
}

static void print_case(const command *owner) {
    printf("    %s%s%s)\n", owner->name, owner->alias ? "|" : "", owner->alias ? owner->alias : "");
}

static void print_bash_word(const command *owner, const option *known, const char *spelling) {
    (void)owner, (void)known;
    printf(" %s", spelling);
}

static void print_bash_choice(const command *owner, const option *known, const char *spelling) {
    (void)owner;
    if (known->kind != OPTION_CHOICE)
        return;
    printf("        [[ $previous == %s ]] && ", spelling);
    print_choices("words='", known->value, "'\n");
}

static void print_bash(void) {
    fputs("_mpdata() {\n"
          "    local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD-1]}\n"
          "    local words=\n"
          "    [[ $current == = ]] && current=\n"
          "    [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD-2]}\n"
          "    case ${COMP_WORDS[1]} in\n",
          stdout);
    for (const command *const *each = all_commands; *each; each++) {
        print_case(*each);
        if (takes_choice(*each))
            print_choices("        words='", (*each)->operands, "'\n");
        fputs("        [[ $current == -* ]] && words='", stdout);
        each_spelling(*each, print_bash_word);
        fputs("'\n", stdout);
        each_spelling(*each, print_bash_choice);
        fputs("        ;;\n", stdout);
    }
    print_command_names("    help) words='", "' ;;\n    esac\n");
    print_command_names("    ((COMP_CWORD == 1)) && words='", " help --help --version'\n");
    fputs("    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$current\")\n"
          "}\n"
          "complete -o default -F _mpdata mpdata\n",
          stdout);
}

static void print_zsh_text(const char *text) {
    print_translated(text, "'[]:\n", (const char *[]){"'\\''", "\\[", "\\]", "\\:", " "});
}

static void print_zsh_option(const command *owner, const option *known, const char *spelling) {
    (void)owner;
    printf(" \\\n            '%s%s%s[", known->kind == OPTION_LIST ? "*" : "", spelling,
           known->value && spelling[1] == '-' ? "=" : "");
    print_zsh_text(known->help);
    putchar(']');
    if (known->value && known->kind == OPTION_CHOICE)
        print_choices(":value:(", known->value, ")");
    else if (known->value)
        printf(":value:%s", takes_path(known) ? "_files" : " ");
    putchar('\'');
}

static void print_zsh(void) {
    fputs("#compdef mpdata\nif ((CURRENT == 2)); then\n    local -a subcommands=(\n", stdout);
    for (const command *const *each = all_commands; *each; each++) {
        printf("        '%s:", (*each)->name);
        print_zsh_text((*each)->summary);
        fputs("'\n", stdout);
    }
    fputs("        'help:describe a command'\n"
          "    )\n"
          "    if [[ $PREFIX == -* ]]; then\n"
          "        compadd -- --help --version\n"
          "    else\n"
          "        _describe command subcommands\n"
          "    fi\n"
          "else\n"
          "    shift words\n"
          "    ((CURRENT--))\n"
          "    case $words[1] in\n",
          stdout);
    for (const command *const *each = all_commands; *each; each++) {
        print_case(*each);
        if (takes_choice(*each))
            print_choices("        _arguments ':value:(", (*each)->operands, ")'");
        else
            fputs("        _arguments '*:file:_files'", stdout);
        each_spelling(*each, print_zsh_option);
        fputs("\n        ;;\n", stdout);
    }
    print_command_names("    help) compadd ", " ;;\n    esac\nfi\n");
}

static void print_fish_description(const char *text) {
    fputs(" -d '", stdout);
    print_translated(text, "'\\\n", (const char *[]){"\\'", "\\\\", " "});
    fputs("'\n", stdout);
}

static void print_fish_option(const command *owner, const option *known, const char *spelling) {
    bool is_long = spelling[1] == '-';
    printf("complete -c mpdata -n '__fish_seen_subcommand_from %s %s' -%c %s", owner->name,
           owner->alias ? owner->alias : "", is_long ? 'l' : 's', spelling + 1 + is_long);
    if (known->value)
        fputs(takes_path(known) ? " -r" : " -x", stdout);
    if (known->value && known->kind == OPTION_CHOICE)
        print_choices(" -a '", known->value, "'");
    print_fish_description(known->help);
}

static void print_fish(void) {
    for (const command *const *each = all_commands; *each; each++) {
        printf("complete -c mpdata -f -n __fish_use_subcommand -a %s", (*each)->name);
        print_fish_description((*each)->summary);
        each_spelling(*each, print_fish_option);
        if (takes_choice(*each)) {
            printf("complete -c mpdata -f -n '__fish_seen_subcommand_from %s'", (*each)->name);
            print_choices(" -a '", (*each)->operands, "'\n");
        }
    }
    print_command_names("complete -c mpdata -f -n '__fish_seen_subcommand_from help' -a '", "'\n");
    fputs("complete -c mpdata -f -n __fish_use_subcommand -a help -d 'describe a command'\n"
          "complete -c mpdata -n __fish_use_subcommand -l help -l version\n",
          stdout);
}

static int run(void *settings, const text_list *operands) {
    static const struct {
        const char *name;
        void (*print)(void);
    } kinds[] = {
        {"man", print_man_page}, {"bash", print_bash}, {"zsh", print_zsh}, {"fish", print_fish}};
    (void)settings;
    for (size_t i = 0; operands->count == 1 && i < COUNT_OF(kinds); i++) {
        if (strcmp(operands->items[0], kinds[i].name) == 0) {
            kinds[i].print();
            return EXIT_OK;
        }
    }
    return fail_usage("name one of man, bash, zsh and fish");
}

const command generate_command = {
    .name = "generate",
    .operands = "man|bash|zsh|fish",
    .summary = "print the man page or a shell's completions",
    .details = "Prints the man page, or the completions for a shell. Installing mpdata puts all "
               "four in place.",
    .examples = "source <(mpdata generate bash)",
    .run = run,
};
