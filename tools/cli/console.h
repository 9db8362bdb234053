/* Messages on standard error, and exit statuses. Every message is escaped for the terminal. */
#ifndef MPDATA_TOOLS_CLI_CONSOLE_H
#define MPDATA_TOOLS_CLI_CONSOLE_H

#include <mpdata/mpdata.h>

#define PRINTF_LIKE(index) __attribute__((format(printf, index, (index) + 1)))

enum {
    EXIT_OK = 0,
    EXIT_FAILED = 1,
    EXIT_USAGE = 2,
    EXIT_GATE = 3 /* the command worked, but a gate such as --min-matched was not met */
};

/* The options that every command takes. */
typedef struct console_settings {
    bool quiet;
    int color; /* auto, always, never */
    bool help, help_hidden, version, print_options;
    const char *command;   /* for the hint after a usage error */
    bool is_llvm_profdata; /* the program was called by that name, and takes LLVM's defaults */
    uint32_t llvm_release; /* the N of llvm-profdata-N, or 0 */
} console_settings;

extern console_settings console;

/* These return the exit status to end with. */
int fail(const char *format, ...) PRINTF_LIKE(1);
int fail_with(const mpd_error *err);
int fail_out_of_memory(void);
int fail_usage(const char *format, ...) PRINTF_LIKE(1);

void warn(const char *format, ...) PRINTF_LIKE(1);
/* -q, and LLVM's name, silence these two. */
void note(const char *format, ...) PRINTF_LIKE(1);
void tell(const char *format, ...) PRINTF_LIKE(1);

/* A line that the next message or progress line replaces; shown only on a terminal. */
void show_progress(const char *format, ...) PRINTF_LIKE(1);
void clear_progress(void);

/* Prints the library's diagnostics. */
mpd_diagnostics console_diagnostics(void);

/* By --color, NO_COLOR, TERM and whether the stream is a terminal. */
bool wants_color(FILE *stream);

/* The terminal's columns, or COLUMNS; 0 if the stream is no terminal and COLUMNS is not set. */
size_t stream_width(FILE *stream);

/* Prints text from a profile, with whatever is not displayable escaped. */
void print_escaped(FILE *stream, const char *text);

#endif
