#include "summary/names/type_text.h"

static bool opens(const char *at) {
    return *at == '<' || *at == '(' || *at == '[';
}

static bool closes(const char *at) {
    return *at == '>' || *at == ')' || *at == ']';
}

bool mpd_type_is_well_nested(const char *name) {
    char expected[MPD_MAX_TYPE_NESTING];
    size_t depth = 0;
    for (const char *at = name; *at; at++) {
        if (opens(at) && depth == MPD_MAX_TYPE_NESTING)
            return false;
        if (opens(at))
            expected[depth++] = (char)(*at == '<' ? '>' : *at == '(' ? ')' : ']');
        else if (closes(at) && (depth == 0 || expected[--depth] != *at))
            return false;
    }
    return depth == 0;
}

const char *mpd_type_argument_end(const char *at) {
    for (size_t depth = 0; *at && (depth || (*at != ',' && !closes(at))); at++)
        depth = depth + opens(at) - closes(at);
    return at;
}
