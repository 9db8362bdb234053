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

bool parse_number(const char *text, uint64_t *out) {
    bool is_hex = strncasecmp(text, "0x", 2) == 0;
    const char *digits = is_hex ? text + 2 : text;
    if (!*digits || digits[strspn(digits, is_hex ? "0123456789abcdefABCDEF" : "0123456789")])
        return false;
    errno = 0;
    *out = strtoull(digits, NULL, is_hex ? 16 : 10);
    return errno == 0;
}
