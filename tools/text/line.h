/* Prints lines that fit the terminal. All text is escaped. */
#ifndef MPDATA_TOOLS_TEXT_LINE_H
#define MPDATA_TOOLS_TEXT_LINE_H

#include "tools/cli/console.h"

typedef enum text_style {
    STYLE_PLAIN,
    STYLE_BOLD,
    STYLE_FAINT,
    STYLE_BLUE,
    STYLE_RED
} text_style;

typedef struct line_printer {
    FILE *stream;
    size_t width; /* SIZE_MAX never cuts */
    size_t column;
    bool color;
} line_printer;

line_printer line_printer_for(FILE *stream);

/* The columns that the text takes once escaped. */
size_t text_columns(const char *text);
size_t line_room(const line_printer *line);

/* These two cut the end off what does not fit. The format is for short text of our own. */
void line_put(line_printer *line, text_style style, const char *text);
void line_format(line_printer *line, text_style style, const char *format, ...) PRINTF_LIKE(3);

/* Leaves `reserved` columns free by cutting the start off the name, which says the least. */
void line_put_name(line_printer *line, text_style style, const char *name, size_t reserved);

void line_end(line_printer *line);

#endif
