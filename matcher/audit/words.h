/* Reading a line of a log. Each function moves `text` past what it takes. */
#ifndef MPD_MATCHER_AUDIT_WORDS_H
#define MPD_MATCHER_AUDIT_WORDS_H

#include <ctype.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

static inline bool mpd_take_words(const char **text, const char *words) {
    bool is_there = strncmp(*text, words, strlen(words)) == 0;
    *text += is_there ? strlen(words) : 0;
    return is_there;
}

static inline bool mpd_take_digit(const char **text, uint64_t *number) {
    return isdigit((unsigned char)**text) && !__builtin_mul_overflow(*number, 10, number) &&
           !__builtin_add_overflow(*number, *(*text)++ - '0', number);
}

static inline bool mpd_take_number(const char **text, uint64_t *number) {
    *number = 0;
    do {
        if (!mpd_take_digit(text, number))
            return false;
    } while (isdigit((unsigned char)**text));
    return true;
}

#endif
