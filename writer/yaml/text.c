#include "writer/yaml/text.h"

#include "base/arithmetic.h"

#include <mpdata/text.h>

#include <strings.h>

enum {
    KEY_WIDTH = 16,
    LINE_WIDTH = 80
};

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"

void mpd_yaml_put_key(mpd_buffer *out, const char *lead, const char *key) {
    size_t size = strlen(key);
    mpd_put_text(out, lead);
    mpd_put(out, key, size);
    mpd_put(out, ":                ", 1 + (size < KEY_WIDTH ? KEY_WIDTH - size : 1));
}

void mpd_yaml_put_number(mpd_buffer *out, const char *lead, const char *key, uint64_t value) {
    mpd_yaml_put_key(out, lead, key);
    mpd_put_decimal(out, value);
    mpd_put_text(out, "\n");
}

static bool can_be_bare(const char *text) {
    static const char *const keywords[] = {"null", "true", "false", "yes", "no",
                                           "on",   "off",  ".inf",  ".nan"};
    for (size_t i = 0; i < MPD_COUNT_OF(keywords); i++) {
        if (strcasecmp(text, keywords[i]) == 0)
            return false;
    }
    return strspn(text + (*text == '.'), LETTERS) > 0 &&
           !text[strspn(text, LETTERS "0123456789.-")];
}

static bool is_printable_ascii(const char *text) {
    while (*text >= ' ' && *text <= '~')
        text++;
    return !*text;
}

static bool put_double_quoted(mpd_buffer *out, const char *text) {
    bool is_utf8 = true;
    mpd_put_text(out, "\"");
    while (*text) {
        const char *start = text;
        int32_t character = mpd_next_character(&text);
        is_utf8 &= character > 0;
        if (character == '"' || character == '\\')
            mpd_put_text(out, "\\");
        if (mpd_is_displayable(character))
            mpd_put(out, start, (size_t)(text - start));
        else if (character < 0x100)
            mpd_put_format(out, "\\x%02X", (unsigned)abs(character));
        else
            mpd_put_format(out, "\\u%04X", (unsigned)character);
    }
    mpd_put_text(out, "\"");
    return is_utf8;
}

bool mpd_yaml_put_string(mpd_buffer *out, const char *text) {
    if (!is_printable_ascii(text))
        return put_double_quoted(out, text);
    if (can_be_bare(text)) {
        mpd_put_text(out, text);
        return true;
    }
    mpd_put_text(out, "'");
    for (; *text; text++)
        mpd_put_repeated(out, (uint8_t)*text, *text == '\'' ? 2 : 1);
    mpd_put_text(out, "'");
    return true;
}

mpd_yaml_flow mpd_yaml_open_flow(mpd_buffer *out, size_t line_start, const char *bracket) {
    mpd_put_format(out, "%s ", bracket);
    return (mpd_yaml_flow){out, line_start, out->count - line_start, false};
}

void mpd_yaml_next_item(mpd_yaml_flow *flow) {
    if (flow->has_items)
        mpd_put_text(flow->out, ", ");
    flow->has_items = true;
    if (flow->out->count - flow->line_start > LINE_WIDTH) {
        mpd_put_text(flow->out, "\n");
        flow->line_start = flow->out->count;
        mpd_put_repeated(flow->out, ' ', flow->indent);
    }
}
