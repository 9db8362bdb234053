#include "ir.h"

#include <mpdata/text.h>

#include <stdio.h>
#include <string.h>

static bool is_plain(char byte) {
    return byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\';
}

/* Prints one character as an escape, and returns its size. YAML cannot hold a NUL or a byte that is
 * not UTF-8, so they become the replacement character. */
static size_t print_escape(const char *text, size_t size) {
    char bytes[5] = {0};
    memcpy(bytes, text, size < 4 ? size : 4);
    const char *next = bytes;
    int32_t character = mpd_next_character(&next);
    printf("\\U%08x", character > 0 ? (unsigned)character : 0xfffdU);
    return character ? (size_t)(next - bytes) : 1;
}

void print_quoted(const char *text, size_t size) {
    putchar('"');
    for (size_t done = 0; done < size;) {
        size_t end = done;
        while (end < size && is_plain(text[end]))
            end++;
        fwrite(text + done, 1, end - done, stdout);
        done = end < size ? end + print_escape(text + end, size - end) : end;
    }
    putchar('"');
}
