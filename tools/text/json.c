#include "tools/text/json.h"

#include <mpdata/text.h>

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

static void put_string(FILE *stream, const char *text) {
    putc('"', stream);
    const char *unwritten = text;
    while (*text) {
        const char *start = text;
        int32_t character = mpd_next_character(&text);
        bool needs_backslash = character == '"' || character == '\\';
        if (!needs_backslash && character != '<' && mpd_is_displayable(character))
            continue;
        fwrite(unwritten, 1, (size_t)(start - unwritten), stream);
        unwritten = text;
        if (needs_backslash)
            fprintf(stream, "\\%c", character);
        else if (character < 0)
            fprintf(stream, "\\\\x%02x", (unsigned)-character);
        else
            fprintf(stream, "\\u%04x", (unsigned)character);
    }
    fputs(unwritten, stream);
    putc('"', stream);
}

static void start_value(json_writer *json, const char *key) {
    if (json->needs_comma)
        putc(',', json->stream);
    json->needs_comma = true;
    if (key) {
        put_string(json->stream, key);
        putc(':', json->stream);
    }
}

static void put_bracket(json_writer *json, char bracket, bool closes) {
    putc(bracket, json->stream);
    json->needs_comma = closes;
}

void json_open_object(json_writer *json, const char *key) {
    start_value(json, key);
    put_bracket(json, '{', false);
}

void json_close_object(json_writer *json) {
    put_bracket(json, '}', true);
}

void json_open_array(json_writer *json, const char *key) {
    start_value(json, key);
    put_bracket(json, '[', false);
}

void json_close_array(json_writer *json) {
    put_bracket(json, ']', true);
}

void json_text(json_writer *json, const char *key, const char *text) {
    start_value(json, key);
    if (text)
        put_string(json->stream, text);
    else
        fputs("null", json->stream);
}

void json_number(json_writer *json, const char *key, uint64_t value) {
    start_value(json, key);
    fprintf(json->stream, "%" PRIu64, value);
}

void json_real(json_writer *json, const char *key, double value) {
    start_value(json, key);
    if (!isfinite(value)) {
        fputs("null", json->stream);
        return;
    }
    /* The fewest digits that read back the same, in single precision if that is what it is. */
    char text[32];
    for (int digits = 6; digits <= 17; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, value);
        if (strtod(text, NULL) == value || (value < 1e6 && strtof(text, NULL) == value))
            break;
    }
    fputs(text, json->stream);
}

void json_bool(json_writer *json, const char *key, bool value) {
    start_value(json, key);
    fputs(value ? "true" : "false", json->stream);
}

void json_id(json_writer *json, const char *key, uint64_t id) {
    start_value(json, key);
    fprintf(json->stream, "\"0x%016" PRIx64 "\"", id);
}
