#include "tools/cli/options.h"

#include "tools/cli/console.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const option general[] = {
    {"q|quiet", OPTION_FLAG, offsetof(console_settings, quiet), NULL, "print no notes or progress"},
    {"color", OPTION_CHOICE, offsetof(console_settings, color), "auto|always|never",
     "when to use colour (auto: on a terminal, unless NO_COLOR is set)"},
    {"h|help", OPTION_FLAG, offsetof(console_settings, help), NULL, "print this help"},
    /* For scripts written for llvm-profdata. */
    {"help-list", OPTION_FLAG, offsetof(console_settings, help), NULL, NULL},
    {"help-hidden|help-list-hidden", OPTION_FLAG, offsetof(console_settings, help_hidden), NULL,
     NULL},
    {"version", OPTION_FLAG, offsetof(console_settings, version), NULL, NULL},
    {"print-options|print-all-options", OPTION_FLAG, offsetof(console_settings, print_options),
     NULL, NULL},
};

const option_group general_options = {"General options", general, COUNT_OF(general)};

bool text_list_add(text_list *list, const char *text) {
    if (mpd_vec_push(list, text))
        return true;
    fail_out_of_memory();
    return false;
}

const option_group *group_at(const command *chosen, size_t index) {
    if (index < chosen->use_count)
        return chosen->uses[index].group;
    return index == chosen->use_count ? &general_options : NULL;
}

size_t next_word(const char **words) {
    size_t size = strcspn(*words, "|");
    *words = (*words)[size] ? *words + size + 1 : NULL;
    return size;
}

int find_word(const char *words, const char *text, size_t size) {
    const size_t prefix_size = strlen(OPTIONAL_PREFIX);
    for (int index = 0; words; index++) {
        const char *word = words;
        size_t word_size = next_word(&words);
        if (word_size == size + prefix_size && strncmp(word, OPTIONAL_PREFIX, prefix_size) == 0) {
            word += prefix_size;
            word_size = size;
        }
        if (word_size == size && strncmp(word, text, size) == 0)
            return index;
    }
    return -1;
}

const char *long_name(const option *known) {
    const char *bar = strrchr(known->names, '|');
    return bar ? bar + 1 : known->names;
}

/* Each once, in the order of their last mentions. */
static MPD_VEC(const option *) given;

bool remember_given(const option *known) {
    size_t kept = 0;
    for (size_t i = 0; i < given.count; i++) {
        if (given.items[i] != known)
            given.items[kept++] = given.items[i];
    }
    given.count = kept;
    if (mpd_vec_push(&given, known))
        return true;
    fail_out_of_memory();
    return false;
}

void forget_given(void) {
    free(given.items);
}

bool is_last_given(const char *name, const char *rivals) {
    for (size_t i = given.count; i-- > 0;) {
        const char *other = long_name(given.items[i]);
        if (find_word(given.items[i]->names, name, strlen(name)) >= 0)
            return true;
        if (find_word(rivals, other, strlen(other)) >= 0)
            break;
    }
    return false;
}

bool was_given(const char *name) {
    return is_last_given(name, NULL);
}

static bool is_given_unless(const option *known, const char *except) {
    const char *name = long_name(known);
    return was_given(name) && find_word(except, name, strlen(name)) < 0;
}

bool was_any_given(const option_group *group, const char *except) {
    for (size_t i = 0; i < group->count; i++) {
        if (is_given_unless(&group->options[i], except))
            return true;
    }
    return false;
}

void warn_of_idle_options(const option_group *group, const char *except, const char *what) {
    for (size_t i = 0; i < group->count; i++) {
        if (is_given_unless(&group->options[i], except))
            warn("--%s has no effect on %s", long_name(&group->options[i]), what);
    }
}

int compile_regex(regex_t *regex, const char *text, const char *what) {
    int problem = regcomp(regex, text, REG_EXTENDED | REG_NOSUB);
    if (problem == 0 || problem == REG_ESPACE)
        return problem ? fail_out_of_memory() : EXIT_OK;
    char reason[128];
    regerror(problem, regex, reason, sizeof reason);
    return fail_usage("%s '%s' is not a regular expression: %s", what, text, reason);
}

/* glibc reports running out of memory as a failure to match. An allocation that succeeds may leave
 * the same errno, but then a second try allocates nothing. */
bool regex_matches(const regex_t *regex, const char *text, bool *out_of_memory) {
    for (int attempt = 0; attempt < 2; attempt++) {
        errno = 0;
        bool matches = regexec(regex, text, 0, NULL, 0) == 0;
        if (matches || errno != ENOMEM)
            return matches;
    }
    *out_of_memory = true;
    return false;
}

static bool parse_digits(const char *digits, const char *allowed, int base, uint64_t *out) {
    if (!*digits || digits[strspn(digits, allowed)])
        return false;
    errno = 0;
    *out = strtoull(digits, NULL, base);
    return errno == 0;
}

bool parse_number(const char *text, uint64_t *out) {
    if (strncasecmp(text, "0x", 2) == 0)
        return parse_digits(text + 2, "0123456789abcdefABCDEF", 16, out);
    return parse_digits(text, "0123456789", 10, out);
}

bool parse_option_number(const char *text, uint64_t *out) {
    if (!console.is_llvm_profdata || text[0] != '0' || strncasecmp(text, "0x", 2) == 0)
        return parse_number(text, out);
    if (strncasecmp(text, "0b", 2) == 0)
        return parse_digits(text + 2, "01", 2, out);
    return parse_digits(text[1] == 'o' ? text + 2 : text, "01234567", 8, out);
}
