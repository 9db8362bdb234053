#include "summary/names/shorten.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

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

void mpd_shorten_cxx(char *out, const char *text) {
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
void mpd_shorten_rust(char *out, const char *text) {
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
