#include "tools/view/names.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef enum language {
    NOT_MANGLED,
    CXX,
    RUST
} language;

#if HAVE_LIBIBERTY

#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/time.h>

/* libiberty's own limit refuses C++ names over 1,024 bytes, which real programs have. These take
 * its place. A name past any of them stays mangled. */
enum {
    MAX_MANGLED_SIZE = 12 << 10,  /* it parses by recursion, into arrays on the stack */
    MAX_TEMPLATE_COPIES = 50000,  /* another array there: see template_copies */
    MAX_DEMANGLED_SIZE = 1 << 18, /* back references can double the result every few bytes */
    MAX_MICROSECONDS = 100000     /* or double the work while printing nothing */
};

/* The demanglers cannot be told to stop, but hold no resources, so we jump out of them. */
static sigjmp_buf give_up;
static char expansion[MAX_DEMANGLED_SIZE];
static size_t expansion_size;

static void collect(const char *piece, size_t size, void *unused) {
    (void)unused;
    if (size < sizeof expansion - expansion_size) {
        memcpy(expansion + expansion_size, piece, size);
        expansion_size += size;
        return;
    }
    siglongjmp(give_up, 1);
}

static void on_timeout(int signal_number) {
    (void)signal_number;
    siglongjmp(give_up, 1);
}

static void limit_cpu_time(long microseconds) {
    struct sigaction action = {.sa_handler = microseconds ? on_timeout : SIG_IGN};
    struct itimerval timer = {.it_value.tv_usec = microseconds};
    sigaction(SIGVTALRM, &action, NULL);
    setitimer(ITIMER_VIRTUAL, &timer, NULL);
}

/* libiberty sets room aside for each pair of a template and a reference to a parameter. */
static size_t template_copies(const char *name) {
    size_t templates = 0, references = 0;
    for (const char *at = name; *at; at++) {
        templates += *at == 'I';
        references += (*at == 'R' || *at == 'O') && (at[1] == 'T' || at[1] == 'S');
    }
    return templates * references;
}

static bool run_cxx_demangler(const char *name, int options) {
    expansion_size = 0;
    return cplus_demangle_v3_callback(name, options | DMGL_NO_RECURSE_LIMIT, collect, NULL);
}

/* Compilers keep inventing ways to mangle template arguments. What comes before the arguments that
 * libiberty does not know, closed with an E, is still the function's qualified name. */
static bool demangle_head(const char *name) {
    static char head[MAX_MANGLED_SIZE + 1];
    size_t size = strlen(name);
    memcpy(head, name, size + 1);
    while (size-- > 0) {
        if (name[size] != 'I')
            continue;
        memcpy(head + size, "E", sizeof "E");
        if (run_cxx_demangler(head, DMGL_NO_OPTS))
            return true;
    }
    return false;
}

static language run_demanglers(const char *name, bool with_types) {
    /* Rust goes first: its older names are also valid, but ugly, as C++. */
    expansion_size = 0;
    if (rust_demangle_callback(name, DMGL_NO_OPTS, collect, NULL))
        return RUST;
    if (name[1] != 'Z' && name[1] != 'G')
        return NOT_MANGLED;
    limit_cpu_time(MAX_MICROSECONDS);
    int options = with_types ? DMGL_PARAMS | DMGL_ANSI : DMGL_NO_OPTS;
    return run_cxx_demangler(name, options) || demangle_head(name) ? CXX : NOT_MANGLED;
}

/* Points `*text` at the result, which lasts until the next call. */
static language expand(const char *name, bool with_types, const char **text) {
    *text = name;
    if (name[0] != '_' || strlen(name) > MAX_MANGLED_SIZE ||
        template_copies(name) > MAX_TEMPLATE_COPIES)
        return NOT_MANGLED;
    if (sigsetjmp(give_up, 1)) {
        limit_cpu_time(0);
        return NOT_MANGLED;
    }
    language found = run_demanglers(name, with_types);
    limit_cpu_time(0);
    expansion[expansion_size] = '\0';
    if (found != NOT_MANGLED)
        *text = expansion;
    return found;
}

#else

static language expand(const char *name, bool with_types, const char **text) {
    (void)with_types;
    *text = name;
    return NOT_MANGLED;
}

#endif

char *demangle(const char *name) {
    const char *text;
    expand(name, true, &text);
    return strdup(text);
}

static size_t prefix_size(const char *text, const char *prefix) {
    size_t size = strlen(prefix);
    return strncmp(text, prefix, size) == 0 ? size : 0;
}

static bool is_word_character(char character) {
    return isalnum((unsigned char)character) || character == '_' || character == '$';
}

/* The size of an operator's name at `at`, if it has brackets that open or close nothing. */
static size_t operator_size(const char *text, const char *at) {
    static const char *const symbols[] = {"()", "<=>", "<<=", ">>=", "->*", "<<",
                                          ">>", "<=",  ">=",  "->",  "<",   ">"};
    size_t word = prefix_size(at, "operator");
    if (!word || (at > text && is_word_character(at[-1])))
        return 0;
    for (size_t i = 0; i < sizeof symbols / sizeof *symbols; i++)
        if (prefix_size(at + word, symbols[i]))
            return word + strlen(symbols[i]);
    return 0;
}

/* Steps over the list that opens at `at`. Inside parentheses, < and > may be comparisons. */
static const char *skip_list(const char *text, const char *at) {
    size_t angles = 0, parentheses = 0;
    do {
        size_t size = operator_size(text, at);
        if (*at == '(')
            parentheses++;
        else if (*at == ')' && parentheses)
            parentheses--;
        else if (*at == '<' && !parentheses)
            angles++;
        else if (*at == '>' && !parentheses && angles && at[-1] != '-')
            angles--;
        at += size ? size : 1;
    } while (*at && (angles || parentheses));
    return at;
}

/* The size of what says nothing to a reader at `at`. */
static size_t noise_size(const char *text, const char *at) {
    static const char *const noise[] = {"(anonymous namespace)::", "__cxx11::", "__1::"};
    if (prefix_size(at, "[abi:") && strchr(at, ']'))
        return (size_t)(strchr(at, ']') - at) + 1;
    if (prefix_size(at, " const::"))
        return strlen(" const");
    if (prefix_size(at, " <"))
        return 1;
    if (at > text && is_word_character(at[-1]))
        return 0;
    for (size_t i = 0; i < sizeof noise / sizeof *noise; i++)
        if (prefix_size(at, noise[i]))
            return strlen(noise[i]);
    return 0;
}

static void shorten_cxx(char *out, const char *text) {
    for (const char *at = text; *at;) {
        size_t kept = operator_size(text, at), dropped = noise_size(text, at);
        if (dropped) {
            at += dropped;
        } else if (*at == '<' || *at == '(') {
            at = skip_list(text, at);
        } else {
            kept = kept ? kept : 1;
            memcpy(out, at, kept);
            out += kept;
            at += kept;
        }
    }
    *out = '\0';
}

/* Keeps the brackets of "<Type as Trait>::method", which are no list. */
static void shorten_rust(char *out, const char *text) {
    for (const char *at = text; *at;) {
        if (prefix_size(at, "::<") && !prefix_size(at, "::<impl "))
            at = skip_list(text, at + 2);
        else if (*at == '<' && at > text && is_word_character(at[-1]))
            at = skip_list(text, at);
        else
            *out++ = *at++;
    }
    *out = '\0';
}

char *short_name(const char *name) {
    const char *text;
    language found = expand(name, false, &text);
    char *result = strdup(text);
    if (!result || found == NOT_MANGLED)
        return result;
    (found == CXX ? shorten_cxx : shorten_rust)(result, text);
    /* Callers keep these, and the lists were most of the size. */
    char *fitted = strdup(result[0] ? result : text);
    free(result);
    return fitted;
}

char *function_label(const mpd_function *function, bool full) {
    if (function->name)
        return full ? demangle(function->name) : short_name(function->name);
    char guid[sizeof "0x0123456789abcdef"];
    snprintf(guid, sizeof guid, "0x%016" PRIx64, function->guid);
    return strdup(guid);
}
