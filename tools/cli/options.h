/* Option tables. Parsing, --help, the man page and the completions all come from them. */
#ifndef MPDATA_TOOLS_CLI_OPTIONS_H
#define MPDATA_TOOLS_CLI_OPTIONS_H

#include "base/vec.h"

#include <regex.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

typedef MPD_VEC(const char *) text_list;

/* Each kind sets a field of the type named. */
typedef enum option_kind {
    OPTION_FLAG,   /* bool; also takes =true and =false */
    OPTION_NUMBER, /* uint32_t */
    OPTION_WIDE,   /* uint64_t */
    OPTION_REAL,   /* float; not negative */
    OPTION_CHOICE, /* int: the index of the word in `value`, which is "a|b|c" */
    OPTION_TEXT,   /* const char *; completed as a file if `value` is FILE or DIR */
    OPTION_LIST    /* text_list; may be repeated */
} option_kind;

typedef struct option {
    /* Spellings without dashes, "o|output"; one dash or two is accepted for each. Names with the
     * prefix "memprof-" work without it too. */
    const char *names;
    option_kind kind;
    size_t offset;     /* of the field in the group's struct */
    const char *value; /* what help shows for the value; NULL for a flag */
    const char *help;  /* NULL hides the option */
} option;

typedef struct option_group {
    const char *title;
    const option *options;
    size_t count;
} option_group;

/* A group, and where its struct lies in a command's settings. */
typedef struct option_use {
    const option_group *group;
    size_t offset;
} option_use;

typedef struct command {
    const char *name;
    const char *alias;    /* or NULL */
    const char *operands; /* "INPUT... -o OUT" */
    const char *summary;  /* one line */
    const char *details;  /* paragraphs, each on one line */
    const char *examples; /* one command on each line */
    const option_use *uses;
    size_t use_count;
    size_t settings_size;
    const void *defaults; /* the settings before any option */
    /* Returns the exit status. */
    int (*run)(void *settings, const text_list *operands);
    bool passes_arguments_on; /* its options end at the first operand */
} command;

/* Whether the command line had the option with this spelling. */
bool was_given(const char *name);

/* Whether it came after all that were given of `rivals`, "a|b|c", which may include it. */
bool is_last_given(const char *name, const char *rivals);

/* Whether it had any of the group's, but for those in `except`, "a|b" or NULL. */
bool was_any_given(const option_group *group, const char *except);

/* Warns of each option of the group that was given, but for those in `except`, "a|b" or NULL, that
 * it has no effect on `what`. */
void warn_of_idle_options(const option_group *group, const char *except, const char *what);

/* For the parser. False, after saying so, if memory ran out. */
bool remember_given(const option *known);
void forget_given(void);

/* The index of the text in "a|b|c", or -1. The prefix "memprof-" may be left out. */
int find_word(const char *words, const char *text, size_t size);
#define OPTIONAL_PREFIX "memprof-"

/* The last of the option's spellings. */
const char *long_name(const option *known);

/* False, after saying so, if memory ran out. */
bool text_list_add(text_list *list, const char *text);

/* The options of every command: -q, --color and --help. */
extern const option_group general_options;

/* The command's groups, then the general one; NULL after that. */
const option_group *group_at(const command *chosen, size_t index);

/* Steps through "a|b|c": gives the size of the first word, and moves `*words` to the next or NULL.
 */
size_t next_word(const char **words);

/* Compiles the value of the option `what`, and returns an exit status. */
int compile_regex(regex_t *regex, const char *text, const char *what);

/* Sets `*out_of_memory` if the answer is not to be trusted. */
bool regex_matches(const regex_t *regex, const char *text, bool *out_of_memory);

/* Decimal, or hex after 0x. */
bool parse_number(const char *text, uint64_t *out);

/* The same, but under LLVM's name also binary after 0b, and octal after 0 or 0o. */
bool parse_option_number(const char *text, uint64_t *out);

#endif
