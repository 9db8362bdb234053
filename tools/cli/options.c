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

static MPD_VEC(const option *) given;

bool remember_given(const option *known) {
    for (size_t i = 0; i < given.count; i++) {
        if (given.items[i] == known)
            return true;
    }
    if (mpd_vec_push(&given, known))
        return true;
    fail_out_of_memory();
    return false;
}

void forget_given(void) {
    free(given.items);
}

bool was_given(const char *name) {
    for (size_t i = 0; i < given.count; i++) {
        if (find_word(given.items[i]->names, name, strlen(name)) >= 0)
            return true;
    }
    return false;
}

void warn_of_idle_options(const option_group *group, const char *except, const char *what) {
    for (const option *known = group->options; known < group->options + group->count; known++) {
        const char *name = long_name(known);
        if (was_given(name) && find_word(except, name, strlen(name)) < 0)
            warn("--%s has no effect on %s", name, what);
    }
}

bool parse_number(const char *text, uint64_t *out) {
    bool is_hex = strncasecmp(text, "0x", 2) == 0;
    const char *digits = is_hex ? text + 2 : text;
    if (!*digits || digits[strspn(digits, is_hex ? "0123456789abcdefABCDEF" : "0123456789")])
        return false;
    errno = 0;
    *out = strtoull(digits, NULL, is_hex ? 16 : 10);
    return errno == 0;
}
