#include "tools/cli/command.h"

#include "tools/cli/console.h"
#include "tools/cli/help.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

typedef struct parser {
    const command *chosen;
    char *settings;
    const option *found;
    void *field; /* of the option found */
} parser;

/* The option with this spelling. For a NULL name, it is the one at `size` in the order of help. */
static bool find_option(parser *self, const char *name, size_t size) {
    const option_group *group;
    for (size_t i = 0; (group = group_at(self->chosen, i)); i++) {
        char *base = group == &general_options ? (char *)&console
                                               : self->settings + self->chosen->uses[i].offset;
        for (const option *known = group->options; known < group->options + group->count; known++) {
            if (name ? find_word(known->names, name, size) >= 0 : size-- == 0) {
                self->found = known;
                self->field = base + known->offset;
                return true;
            }
        }
    }
    return false;
}

static int unknown_option(parser *self, const char *argument, const char *name, size_t size) {
    enum {
        MOST_OPTIONS = 128
    };
    const char *names[MOST_OPTIONS];
    const char *short_names[MOST_OPTIONS];
    size_t count = 0;
    for (; count < MOST_OPTIONS && find_option(self, NULL, count); count++) {
        names[count] = short_names[count] = long_name(self->found);
        if (self->found->kind == OPTION_CHOICE && find_word(self->found->value, name, size) >= 0)
            return fail_usage("unknown option '%.*s'; did you mean --%s %.*s?",
                              (int)strcspn(argument, "="), argument, names[count], (int)size, name);
        if (strncmp(names[count], OPTIONAL_PREFIX, strlen(OPTIONAL_PREFIX)) == 0 &&
            strncmp(name, "mem", 3) != 0)
            short_names[count] += strlen(OPTIONAL_PREFIX);
    }
    char typed[80];
    snprintf(typed, sizeof typed, "%.*s", (int)size, name);
    return fail_usage("unknown option '%.*s'; did you mean --%s?", (int)strcspn(argument, "="),
                      argument, names[mpd_nearest_word(typed, short_names, count)]);
}

/* Odd for true, even for false, and -1 for neither. */
static int find_truth(const char *value) {
    if (!*value && console.is_llvm_profdata)
        return 1;
    return find_word("false|true|0|1|False|True|FALSE|TRUE", value, strlen(value));
}

/* LLVM's --color is a flag. */
static const char *as_color_choice(const char *value) {
    int truth = value ? find_truth(value) : 1;
    return truth < 0 ? value : truth % 2 ? "always" : "never";
}

/* What the value should have been, or NULL if it is good. */
static const char *store(const option *known, void *field, const char *value) {
    uint64_t number = 0;
    char *end = NULL;
    switch (known->kind) {
    case OPTION_FLAG: {
        int word = find_truth(value);
        *(bool *)field = word % 2;
        return word < 0 ? "true or false" : NULL;
    }
    case OPTION_NUMBER:
        if (!parse_option_number(value, &number) || number > UINT32_MAX)
            return "a whole number from 0 to 4294967295";
        *(uint32_t *)field = (uint32_t)number;
        return NULL;
    case OPTION_WIDE:
        return parse_option_number(value, field) ? NULL : "a whole number of at most 64 bits";
    case OPTION_REAL: {
        double real = strtod(value, &end);
        if (!*value || *end || !(real >= 0 && real <= FLT_MAX))
            return "a number that is not negative";
        *(float *)field = (float)real;
        return NULL;
    }
    case OPTION_CHOICE:
        *(int *)field = find_word(known->value, value, strlen(value));
        return *(int *)field < 0 ? known->value : NULL;
    default:
        *(const char **)field = value;
        return NULL;
    }
}

/* A script passes an empty name where it has no file, and LLVM takes that as no option. */
static bool names_no_file(const option *known, const char *value) {
    return console.is_llvm_profdata && !*value && known->value &&
           (strcmp(known->value, "FILE") == 0 || strcmp(known->value, "DIR") == 0) &&
           strcmp(long_name(known), "output") != 0;
}

static int parse_option(parser *self, const text_list *arguments, size_t *index) {
    const char *argument = arguments->items[*index];
    const char *name = argument + 1 + (argument[1] == '-');
    size_t size = strcspn(name, "=");
    const char *value = name[size] ? name + size + 1 : NULL;
    /* Under mpdata's own name, this is short for merge's --memprof-version. */
    if (console.is_llvm_profdata && strcmp(name, "version") == 0) {
        console.version = true;
        return EXIT_OK;
    }
    if (!find_option(self, name, size)) {
        /* As in -j4. Other values must stand apart, or a mistyped -option would name a file. */
        if (argument[1] == '-' || !find_option(self, name, 1) ||
            self->found->kind != OPTION_NUMBER || name[1] < '0' || name[1] > '9')
            return unknown_option(self, argument, name, size);
        value = name + 1;
        size = 1;
    }
    int shown = (int)(name + size - argument);
    if (self->field == &console.color && console.is_llvm_profdata)
        value = as_color_choice(value);
    if (!value && self->found->kind == OPTION_FLAG)
        value = "true";
    if (!value && ++*index == arguments->count)
        return fail_usage("%.*s needs a value: %s", shown, argument, self->found->value);
    value = value ? value : arguments->items[*index];
    if (names_no_file(self->found, value))
        return EXIT_OK;
    if (!remember_given(self->found))
        return EXIT_FAILED;
    if (self->found->kind == OPTION_LIST)
        return text_list_add(self->field, value) ? EXIT_OK : EXIT_FAILED;
    const char *wanted = store(self->found, self->field, value);
    return wanted ? fail_usage("%.*s takes %s, not '%s'", shown, argument, wanted, value) : EXIT_OK;
}

static int parse_arguments(parser *self, const text_list *arguments, text_list *operands) {
    bool options_ended = false;
    int status = EXIT_OK;
    for (size_t i = 0; status == EXIT_OK && !console.help && i < arguments->count; i++) {
        const char *argument = arguments->items[i];
        if (options_ended || argument[0] != '-' || !argument[1])
            status = text_list_add(operands, argument) ? EXIT_OK : EXIT_FAILED;
        else if (strcmp(argument, "--") == 0)
            options_ended = true;
        else
            status = parse_option(self, arguments, &i);
        options_ended |= self->chosen->passes_arguments_on && operands->count;
    }
    return status;
}

int run_command(const command *chosen, const text_list *arguments) {
    parser self = {.chosen = chosen, .settings = calloc(1, chosen->settings_size + 1)};
    if (!self.settings)
        return fail_out_of_memory();
    if (chosen->defaults)
        memcpy(self.settings, chosen->defaults, chosen->settings_size);
    console.command = chosen->name;
    text_list operands = {0};
    int status = parse_arguments(&self, arguments, &operands);
    if (status == EXIT_OK && console.print_options)
        warn("--print-options and --print-all-options have no effect, as in llvm-profdata");
    if (status == EXIT_OK && (console.help || console.help_hidden))
        print_command_help(chosen);
    else if (status == EXIT_OK && console.version)
        print_version();
    else if (status == EXIT_OK)
        status = chosen->run(self.settings, &operands);
    for (size_t i = 0; find_option(&self, NULL, i); i++) {
        if (self.found->kind == OPTION_LIST)
            free(((text_list *)self.field)->items);
    }
    forget_given();
    free(operands.items);
    free(self.settings);
    return status;
}
