#include "tools/cli/terminal.h"

#include "tools/cli/console.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int guard_terminal(terminal_guard *guard, FILE *destination) {
    *guard = (terminal_guard){.stream = destination};
    if (!isatty(fileno(destination)))
        return EXIT_OK;
    guard->stream = open_memstream(&guard->text, &guard->size);
    if (!guard->stream)
        return fail_out_of_memory();
    guard->terminal = destination;
    return EXIT_OK;
}

int release_terminal(terminal_guard *guard, int status) {
    if (!guard->terminal)
        return status;
    bool is_whole = !ferror(guard->stream);
    is_whole &= fclose(guard->stream) == 0 && guard->text;
    if (status == EXIT_OK && !is_whole)
        status = fail_out_of_memory();
    clear_progress();
    for (char *rest = guard->text; status == EXIT_OK && rest;) {
        print_escaped(guard->terminal, strsep(&rest, "\n"));
        if (rest)
            fputc('\n', guard->terminal);
    }
    free(guard->text);
    return status;
}
