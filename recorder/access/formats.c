#include "recorder/access/counting.h"

#include <stdbool.h>
#include <stdint.h>

/* The string functions of this library would count, so these loops stand in for them. */
static bool is_one_of(char letter, const char *letters) {
    while (*letters && *letters != letter)
        letters++;
    return *letters != '\0';
}

static void count_string(const char *text, size_t most) {
    size_t size = 0;
    while (text && size < most && text[size++])
        continue;
    mpd_count_range(text, size);
}

/* Reads a width or a precision. A negative one becomes too large to limit anything. */
static size_t read_number(const char **at, va_list *arguments) {
    size_t number = 0;
    for (; **at >= '0' && **at <= '9'; ++*at)
        number = 10 * number + (size_t)(**at - '0');
    /* In %*2$d, the width is not the next argument. */
    if (**at == '*' && !is_one_of((*at)[1], "0123456789")) {
        ++*at;
        number = (size_t)va_arg(*arguments, int);
    }
    return number;
}

/* False at what is unusual, such as a numbered argument, as the types of the rest are then unknown.
 */
static bool read_conversion(const char **at, va_list *arguments) {
    size_t precision = SIZE_MAX;
    bool is_long = false, is_long_double = false;
    while (is_one_of(**at, "-+ #0'"))
        ++*at;
    read_number(at, arguments);
    if (**at == '.') {
        ++*at;
        precision = read_number(at, arguments);
    }
    for (; is_one_of(**at, "hlqLjzt"); ++*at) {
        is_long_double |= is_one_of(**at, "qL") || (is_long && **at == 'l');
        is_long |= **at != 'h';
    }
    const char conversion = *(*at)++;
    /* NOLINTBEGIN(bugprone-branch-clone): the types differ */
    if (conversion == 's' && !is_long)
        count_string(va_arg(*arguments, const char *), precision);
    else if (is_one_of(conversion, "diouxXcspn"))
        (void)va_arg(*arguments, long);
    else if (is_one_of(conversion, "aAeEfFgG") && is_long_double)
        (void)va_arg(*arguments, long double);
    else if (is_one_of(conversion, "aAeEfFgG"))
        (void)va_arg(*arguments, double);
    else
        return is_one_of(conversion, "%m");
    /* NOLINTEND(bugprone-branch-clone) */
    return true;
}

void mpd_count_format(const char *format, va_list arguments) {
    va_list rest;
    va_copy(rest, arguments);
    count_string(format, SIZE_MAX);
    for (const char *at = format; at && *at;) {
        if (*at++ == '%' && !read_conversion(&at, &rest))
            break;
    }
    va_end(rest);
}
