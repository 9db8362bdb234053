#include "tools/text/line.h"

#include <stdarg.h>
#include <string.h>

#define ELLIPSIS "..."
#define ELLIPSIS_COLUMNS (sizeof ELLIPSIS - 1)
#define ESCAPED_BYTE_COLUMNS (sizeof "\\xNN" - 1)
#define MIN_NAME_COLUMNS 12
/* Narrower terminals wrap our lines, which is better than losing the names. */
#define MIN_LINE_COLUMNS 72

line_printer line_printer_for(FILE *stream) {
    size_t width = stream_width(stream);
    if (width < MIN_LINE_COLUMNS)
        width = width ? MIN_LINE_COLUMNS : SIZE_MAX;
    return (line_printer){.stream = stream, .width = width, .color = wants_color(stream)};
}

/* Steps over a character. Without a locale we cannot ask for its width; from the CJK blocks on,
 * two columns is right or leaves room to spare. */
static size_t step_columns(const char **text) {
    const char *start = *text;
    int32_t character = mpd_next_character(text);
    if (!mpd_is_displayable(character))
        return (size_t)(*text - start) * ESCAPED_BYTE_COLUMNS;
    return character >= 0x2e80 ? 2 : 1;
}

size_t text_columns(const char *text) {
    size_t columns = 0;
    while (*text)
        columns += step_columns(&text);
    return columns;
}

size_t line_room(const line_printer *line) {
    return line->width - line->column;
}

static void put_columns(line_printer *line, const char *text, size_t columns) {
    while (*text) {
        const char *start = text;
        size_t taken = step_columns(&text);
        if (taken > columns)
            return;
        char character[8] = "";
        memcpy(character, start, (size_t)(text - start));
        print_escaped(line->stream, character);
        columns -= taken;
        line->column += taken;
    }
}

void line_put(line_printer *line, text_style style, const char *text) {
    static const char *const codes[] = {
        [STYLE_BOLD] = "1", [STYLE_FAINT] = "2", [STYLE_BLUE] = "36", [STYLE_RED] = "31"};
    size_t room = line_room(line);
    bool styled = line->color && style != STYLE_PLAIN;
    if (styled)
        fprintf(line->stream, "\033[%sm", codes[style]);
    if (text_columns(text) <= room) {
        put_columns(line, text, room);
    } else {
        put_columns(line, text, room > ELLIPSIS_COLUMNS ? room - ELLIPSIS_COLUMNS : 0);
        put_columns(line, ELLIPSIS, line_room(line));
        line->column = line->width;
    }
    if (styled)
        fputs("\033[0m", line->stream);
}

void line_format(line_printer *line, text_style style, const char *format, ...) {
    char text[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    line_put(line, style, text);
}

void line_put_name(line_printer *line, text_style style, const char *name, size_t reserved) {
    size_t room = line_room(line);
    room = room > reserved + MIN_NAME_COLUMNS ? room - reserved : MIN_NAME_COLUMNS;
    size_t columns = text_columns(name);
    if (columns > room) {
        line_put(line, style, ELLIPSIS);
        while (columns > room - ELLIPSIS_COLUMNS)
            columns -= step_columns(&name);
        const char *scope = strstr(name, "::");
        name = scope ? scope : name;
    }
    line_put(line, style, name);
}

void line_end(line_printer *line) {
    fputc('\n', line->stream);
    line->column = 0;
}
