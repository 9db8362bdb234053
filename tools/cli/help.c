#include "tools/cli/help.h"

#include "tools/cli/console.h"

#include <inttypes.h>
#include <string.h>

enum {
    LINE_WIDTH = 80,
    HELP_COLUMN = 30
};

const char tool_details[] =
    "Commands recognise a profile's format by its content, even if it is compressed with zstd. The "
    "file name '-' means standard input, and @FILE stands for the arguments in FILE. An option "
    "takes one dash or two, and its value follows '=' or a space. The prefix 'memprof-' of an "
    "option may be left out. If mpdata is called through a link named llvm-profdata, it takes "
    "that tool's defaults.\n"
    "The exit status is 0 for success, 1 for a failure and 2 for a wrong command line. It is 3 if "
    "diff, match or audit finds that a limit you gave is not met. record exits with the status of "
    "the program that it ran.";

/* Each line of the text is a paragraph. */
static void print_wrapped(FILE *stream, const char *text, size_t indent) {
    for (size_t column = indent; *text; text++) {
        size_t size = strcspn(text, " \n");
        if (column > indent && column + 1 + size > LINE_WIDTH)
            column = (size_t)fprintf(stream, "\n%*s", (int)indent, "") - 1;
        column += (size_t)fprintf(stream, "%s%.*s", column > indent ? " " : "", (int)size, text);
        text += size;
        if (!*text || (*text == '\n' && !text[1]))
            break;
        if (*text == '\n')
            column = (size_t)fprintf(stream, "\n\n%*s", (int)indent, "") - 2;
    }
    putc('\n', stream);
}

void spell_option(char *out, size_t size, const option *known) {
    *out = '\0';
    for (const char *names = known->names; names;) {
        const char *name = names;
        int name_size = (int)next_word(&names);
        size_t used = strlen(out);
        snprintf(out + used, size - used, "%s%s%.*s%s%s", used ? ", " : "",
                 name_size == 1 ? "-" : "--", name_size, name, !names && known->value ? " " : "",
                 !names && known->value ? known->value : "");
    }
}

static void print_group(const option_group *group) {
    bool has_title = false;
    for (const option *known = group->options; known < group->options + group->count; known++) {
        if (!known->help && !console.help_hidden)
            continue;
        if (!has_title)
            printf("\n%s:\n", group->title);
        has_title = true;
        char spelling[256];
        spell_option(spelling, sizeof spelling, known);
        if (strlen(spelling) + 4 > HELP_COLUMN)
            printf("  %s\n%*s", spelling, HELP_COLUMN, "");
        else
            printf("  %-*s", HELP_COLUMN - 2, spelling);
        print_wrapped(stdout, known->help ? known->help : "accepted for compatibility",
                      HELP_COLUMN);
    }
}

void print_command_help(const command *chosen) {
    printf("Usage: mpdata %s [OPTION]... %s\n\n", chosen->name, chosen->operands);
    if (console.is_llvm_profdata)
        puts("Under the name llvm-profdata, mpdata takes that tool's defaults in place of\n"
             "those below. In particular, merge writes LLVM's format whatever the output is\n"
             "called.\n");
    print_wrapped(stdout, chosen->details, 0);
    const option_group *group;
    for (size_t i = 0; (group = group_at(chosen, i)); i++)
        print_group(group);
    printf("\nExamples:\n");
    for (const char *line = chosen->examples; *line;) {
        size_t size = strcspn(line, "\n");
        printf("  %.*s\n", (int)size, line);
        line += size + (line[size] != 0);
    }
}

void print_tool_help(FILE *stream, const command *const *commands, const help_heading *headings) {
    fputs("mpdata: " TOOL_SUMMARY "\n\nUsage: mpdata COMMAND [OPTION]... [FILE]...\n", stream);
    for (const command *const *each = commands; *each; each++) {
        if (*each == headings->first)
            fprintf(stream, "\n%s:\n", headings++->title);
        fprintf(stream, "  %-10s%s%s%s\n", (*each)->name, (*each)->summary,
                (*each)->alias ? "; also called " : "", (*each)->alias ? (*each)->alias : "");
    }
    fputs("\nTo start, record any program and see what it held at its peak:\n"
          "  mpdata record -o sort.mpd sort /etc/passwd\n"
          "  mpdata top sort.mpd --by peak\n",
          stream);
    putc('\n', stream);
    print_wrapped(stream, tool_details, 0);
    fputs("\n'mpdata COMMAND --help' describes a command. 'mpdata --version' lists formats.\n",
          stream);
}

enum {
    RELEASE_IMITATED = 22
};

void print_version(void) {
    /* Build scripts look for these words, or take the first number. */
    if (console.is_llvm_profdata)
        printf("Stand-in for llvm-profdata of LLVM version %" PRIu32 ".0.0\n",
               console.llvm_release ? console.llvm_release : RELEASE_IMITATED);
    printf("mpdata %s\n", mpd_version());
    printf("reads:  .mpd %d; raw 2-5; LLVM indexed 8-14 with MemProf 0-4; YAML\n"
           "        counters: raw 5-11; LLVM indexed 1-14; text\n"
           "        samples: text; binary; extensible binary; GCC\n"
           "writes: .mpd %d; LLVM indexed 9 and 11-14 with MemProf 0 and 2-4; YAML\n"
           "        counters: LLVM indexed 7-14; text\n"
           "        samples: text; binary; extensible binary\n"
           "        views: folded stacks; pprof; HTML; function order\n",
           MPD_FILE_VERSION, MPD_FILE_VERSION);
}
