#include "tools/cli/text_files.h"

#include "tools/cli/console.h"
#include "tools/cli/overwriting.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define BLANKS " \t\r\n"

enum {
    MAX_FILES_OF_ARGUMENTS = 256
};

bool own(text_list *owned, char *text) {
    if (!text)
        fail_out_of_memory();
    else if (text_list_add(owned, text))
        return true;
    free(text);
    return false;
}

void free_owned(text_list *owned) {
    for (size_t i = 0; i < owned->count; i++)
        free((char *)owned->items[i]);
    free(owned->items);
}

int read_text_file(const char *path, text_list *owned, char **out) {
    if (protect_input(path) != EXIT_OK)
        return EXIT_FAILED;
    FILE *stream = strcmp(path, "-") == 0 ? stdin : fopen(path, "r");
    if (!stream)
        return fail("%s: cannot open: %s", path, strerror(errno));
    char *text = NULL;
    size_t capacity = 0;
    ssize_t size = getdelim(&text, &capacity, '\0', stream);
    int cause = size < 0 && !feof(stream) ? errno : 0;
    if (stream != stdin)
        fclose(stream);
    if (cause) {
        free(text);
        return fail("%s: cannot read: %s", path, strerror(cause));
    }
    if (!own(owned, text))
        return EXIT_FAILED;
    if (size > 0 && text[size - 1] == '\0')
        return fail("%s: byte %zd: this is not a UTF-8 list of names; save it as UTF-8, not UTF-16",
                    path, size - 1);
    if (size < 0)
        *text = '\0';
    *out = strncmp(text, "\xef\xbb\xbf", 3) == 0 ? text + 3 : text;
    return EXIT_OK;
}

char *next_line(char **text) {
    if (!**text)
        return NULL;
    char *line = *text + strspn(*text, " \t");
    char *end = line + strcspn(line, "\r\n");
    *text = end + (*end != 0) + (end[0] == '\r' && end[1] == '\n');
    while (end > line && strchr(BLANKS, end[-1]))
        end--;
    *end = '\0';
    return line;
}

/* Cuts off the next word, which quotes and backslashes may hold together; NULL at the end. */
static char *next_argument(char **text) {
    char *in = *text + strspn(*text, BLANKS);
    while (*in == '#' && !console.is_llvm_profdata) { /* For LLVM, a name may start so. */
        in += strcspn(in, "\r\n");
        in += strspn(in, BLANKS);
    }
    if (!*in)
        return NULL;
    char *word = in;
    char *out = in;
    for (char quote = 0; *in && (quote || !strchr(BLANKS, *in)); in++) {
        if (*in == '\\' && in[1])
            *out++ = *++in;
        else if (quote ? *in == quote : *in == '"' || *in == '\'')
            quote = (char)(quote ? 0 : *in);
        else
            *out++ = *in;
    }
    *text = in + (*in != 0);
    *out = '\0';
    return word;
}

int expand_argument(const char *argument, text_list *arguments, text_list *owned) {
    char *unread[MAX_FILES_OF_ARGUMENTS];
    size_t depth = 0;
    for (size_t files = 0; argument;) {
        /* As in LLVM's tools, a file may itself be called @something. */
        bool is_file = argument[0] == '@' && argument[1] &&
                       (access(argument + 1, F_OK) == 0 || access(argument, F_OK) != 0);
        if (is_file && files++ == MAX_FILES_OF_ARGUMENTS)
            return fail_usage("%s: one argument leads to more than the limit of %d files of "
                              "arguments; do they include each other?",
                              argument, MAX_FILES_OF_ARGUMENTS);
        if (is_file ? read_text_file(argument + 1, owned, &unread[depth++]) != EXIT_OK
                    : !text_list_add(arguments, argument))
            return EXIT_FAILED;
        for (argument = NULL; depth && !(argument = next_argument(&unread[depth - 1]));)
            depth--;
    }
    return EXIT_OK;
}
