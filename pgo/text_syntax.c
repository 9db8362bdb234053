#include "pgo/text_syntax.h"

#include <string.h>

mpd_pgo_text mpd_pgo_next_line(mpd_pgo_text *rest, size_t *number) {
    while (rest->size) {
        const char *end = memchr(rest->start, '\n', rest->size);
        mpd_pgo_text line = {rest->start, end ? (size_t)(end - rest->start) : rest->size};
        size_t taken = line.size + (end != NULL);
        *rest = (mpd_pgo_text){rest->start + taken, rest->size - taken};
        ++*number;
        line.size -= line.size && line.start[line.size - 1] == '\r';
        if (mpd_pgo_trim(line).size && line.start[0] != '#')
            return line;
    }
    return *rest;
}

static bool is_blank(char character) {
    return character == ' ' || character == '\t';
}

mpd_pgo_text mpd_pgo_trim(mpd_pgo_text text) {
    while (text.size && is_blank(text.start[text.size - 1]))
        text.size--;
    for (; text.size && is_blank(text.start[0]); text.size--)
        text.start++;
    return text;
}

bool mpd_pgo_is_plain_name(mpd_pgo_text name) {
    return name.size > 0 && name.start[0] != '{' && name.start[0] != '[' &&
           name.start[name.size - 1] != ':' && !memmem(name.start, name.size, ": ", 2) &&
           !(name.size >= 3 && memcmp(name.start, "---", 3) == 0);
}

static unsigned take_base(mpd_pgo_text *text) {
    if (text->size < 2 || text->start[0] != '0')
        return 10;
    int letter = text->start[1] | 0x20;
    if (letter != 'x' && letter != 'b' && letter != 'o')
        return 8;
    *text = (mpd_pgo_text){text->start + 2, text->size - 2};
    return letter == 'x' ? 16 : letter == 'b' ? 2 : 8;
}

unsigned mpd_pgo_digit_value(char character) {
    if (character >= '0' && character <= '9')
        return (unsigned)(character - '0');
    int letter = character | 0x20;
    return letter >= 'a' && letter <= 'f' ? (unsigned)(letter - 'a' + 10) : 16;
}

bool mpd_pgo_parse_number(mpd_pgo_text text, bool with_prefix, uint64_t *out) {
    text = mpd_pgo_trim(text);
    unsigned base = with_prefix ? take_base(&text) : 10;
    uint64_t value = 0;
    for (size_t i = 0; i < text.size; i++) {
        unsigned digit = mpd_pgo_digit_value(text.start[i]);
        if (digit >= base || __builtin_mul_overflow(value, base, &value) ||
            __builtin_add_overflow(value, digit, &value))
            return false;
    }
    *out = value;
    return text.size > 0;
}

bool mpd_pgo_parse_bitmap_size(mpd_pgo_text line, uint64_t *out) {
    return line.size && line.start[0] == '$' &&
           mpd_pgo_parse_number((mpd_pgo_text){line.start + 1, line.size - 1}, true, out);
}
