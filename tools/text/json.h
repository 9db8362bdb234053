/* Streams compact JSON. `key` is NULL outside an object. Text is always valid JSON, also inside a
 * <script> element: bytes that are not UTF-8 become the four characters \xNN. */
#ifndef MPDATA_TOOLS_TEXT_JSON_H
#define MPDATA_TOOLS_TEXT_JSON_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

typedef struct json_writer {
    FILE *stream;
    bool needs_comma;
} json_writer;

void json_open_object(json_writer *json, const char *key);
void json_close_object(json_writer *json);
void json_open_array(json_writer *json, const char *key);
void json_close_array(json_writer *json);

void json_text(json_writer *json, const char *key, const char *text); /* NULL gives null */
void json_number(json_writer *json, const char *key, uint64_t value);
void json_real(json_writer *json, const char *key, double value); /* null unless finite */
void json_bool(json_writer *json, const char *key, bool value);

/* "0x" and 16 hex digits: many JSON readers cannot hold a 64-bit number. */
void json_id(json_writer *json, const char *key, uint64_t id);

#endif
