#include <mpdata/text.h>

#include "base/arithmetic.h"

#include <stdio.h>
#include <string.h>

enum {
    COMPARED_SIZE = 64
};

int32_t mpd_next_character(const char **text) {
    static const int32_t least_of_size[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)*text;
    *text += bytes[0] != 0;
    if (bytes[0] < 0x80)
        return bytes[0];
    if (bytes[0] < 0xc0 || bytes[0] > 0xf4)
        return -bytes[0];
    int size = 2 + (bytes[0] >= 0xe0) + (bytes[0] >= 0xf0);
    int32_t character = bytes[0] & (0x7f >> size);
    for (int i = 1; i < size; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return -bytes[0];
        character = character << 6 | (bytes[i] & 0x3f);
    }
    bool is_surrogate = character >= 0xd800 && character <= 0xdfff;
    if (character < least_of_size[size] || character > 0x10ffff || is_surrogate)
        return -bytes[0];
    *text += size - 1;
    return character;
}

bool mpd_is_displayable(int32_t character) {
    if (character < 0xa0)
        return character >= ' ' && character < 0x7f;
    bool reorders = character == 0x61c || character == 0x200e || character == 0x200f ||
                    (character >= 0x2028 && character <= 0x202e) ||
                    (character >= 0x2066 && character <= 0x2069);
    return !reorders && character != 0xfeff && character != 0xfffe && character != 0xffff;
}

size_t mpd_escape(char *out, size_t size, const char *text) {
    size_t needed = 0;
    size_t written = 0;
    while (*text) {
        const char *start = text;
        char escaped[4 * 4 + 1];
        const char *piece = start;
        size_t piece_size = 0;
        if (mpd_is_displayable(mpd_next_character(&text))) {
            piece_size = (size_t)(text - start);
        } else {
            for (piece = escaped; start < text; piece_size += 4)
                snprintf(escaped + piece_size, 5, "\\x%02x", (unsigned char)*start++);
        }
        needed += piece_size;
        if (needed < size) {
            memcpy(out + written, piece, piece_size);
            written = needed;
        }
    }
    if (size)
        out[written] = '\0';
    return needed;
}

static size_t edit_distance(const char *a, const char *b) {
    size_t b_size = strnlen(b, COMPARED_SIZE);
    size_t row[COMPARED_SIZE + 1];
    for (size_t j = 0; j <= b_size; j++)
        row[j] = j;
    for (size_t i = 0; i < COMPARED_SIZE && a[i]; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= b_size; j++) {
            size_t replaced = diagonal + ((a[i] | 0x20) != (b[j - 1] | 0x20));
            diagonal = row[j];
            row[j] = MPD_MIN(row[j], row[j - 1]) + 1;
            row[j] = MPD_MIN(row[j], replaced);
        }
    }
    return row[b_size];
}

size_t mpd_nearest_word(const char *typed, const char *const *words, size_t count) {
    size_t nearest = 0;
    size_t least = SIZE_MAX;
    for (size_t i = 0; i < count; i++) {
        size_t distance = edit_distance(typed, words[i]);
        if (distance < least) {
            least = distance;
            nearest = i;
        }
    }
    return nearest;
}
