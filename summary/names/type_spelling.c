/* A name is copied from left to right, and each template is rewritten when its list closes. Rules
 * therefore see arguments that have been rewritten already. */
#include "base/arithmetic.h"
#include "summary/names/type_text.h"

/* In a pattern, $1 to $4 each match one template argument, and the same text wherever they recur.
 * @1 matches $1 with a const before or after it. A * after a variable is not part of its text. */
typedef struct rule {
    const char *pattern, *replacement;
} rule;

/* A last argument that matches one of these, given the first two, is the template's default. */
static const char *const default_arguments[] = {
    "std::allocator<$1>",   "std::allocator<std::pair<@1, $2>>",
    "std::char_traits<$1>", "std::less<$1>",
    "std::equal_to<$1>",    "std::default_delete<$1>",
    "std::hash<$1>",        "std::regex_traits<$1>",
    "boost::hash<$1>",
};
static const char *const templates_without_defaults[] = {"std::pair<", "std::tuple<",
                                                         "std::variant<"};

static const rule aliases[] = {
    {"std::basic_string<char>", "std::string"},
    {"std::basic_string<wchar_t>", "std::wstring"},
    {"std::basic_string<char8_t>", "std::u8string"},
    {"std::basic_string<char16_t>", "std::u16string"},
    {"std::basic_string<char32_t>", "std::u32string"},
    {"std::basic_string<char, std::char_traits<char>, std::pmr::polymorphic_allocator<char>>",
     "std::pmr::string"},
    {"std::basic_string_view<char>", "std::string_view"},
    {"std::basic_string_view<wchar_t>", "std::wstring_view"},
    {"std::basic_istream<char>", "std::istream"},
    {"std::basic_ostream<char>", "std::ostream"},
    {"std::basic_ifstream<char>", "std::ifstream"},
    {"std::basic_ofstream<char>", "std::ofstream"},
    {"std::basic_fstream<char>", "std::fstream"},
    {"std::basic_istringstream<char>", "std::istringstream"},
    {"std::basic_ostringstream<char>", "std::ostringstream"},
    {"std::basic_stringstream<char>", "std::stringstream"},
    {"std::basic_regex<char>", "std::regex"},
    {"std::queue<$1, std::deque<$1>>", "std::queue<$1>"},
    {"std::stack<$1, std::deque<$1>>", "std::stack<$1>"},
    {"std::priority_queue<$1, std::vector<$1>>", "std::priority_queue<$1>"},
    {"std::span<$1, 18446744073709551615>", "std::span<$1>"},
    {"__gnu_cxx::__normal_iterator<@1*, $2>", "$2::const_iterator"},
    {"__gnu_cxx::__normal_iterator<$1*, $2>", "$2::iterator"},
    {"std::_List_iterator<$1>", "std::list<$1>::iterator"},
    {"boost::property_tree::basic_ptree<std::string, std::string>", "boost::property_tree::ptree"},
#define JSON_ARGUMENTS "std::vector, std::string, bool, long, unsigned long, double, std::allocator"
    {"nlohmann::basic_json<std::map, " JSON_ARGUMENTS ", $1, $2>", "json"},
    {"nlohmann::basic_json<std::map, " JSON_ARGUMENTS ", $1, $2, void>", "json"},
    {"nlohmann::basic_json<nlohmann::ordered_map, " JSON_ARGUMENTS ", $1, $2>", "ordered_json"},
    {"nlohmann::basic_json<nlohmann::ordered_map, " JSON_ARGUMENTS ", $1, $2, void>",
     "ordered_json"},
};

/* These apply to a whole name only. A multimap has the same nodes as a map. */
static const rule roles[] = {
    /* libstdc++ */
    {"std::_Rb_tree_node<std::pair<@1, $2>>", "node of std::map<$1, $2>"},
    {"std::_Rb_tree_node<$1>", "node of std::set<$1>"},
    {"std::__detail::_Hash_node<std::pair<@1, $2>, $3>", "node of std::unordered_map<$1, $2>"},
    {"std::__detail::_Hash_node<$1, $2>", "node of std::unordered_set<$1>"},
    {"std::__detail::_Hash_node_base *", "bucket of std::unordered_map or std::unordered_set"},
    {"std::_List_node<$1>", "node of std::list<$1>"},
    {"std::_Fwd_list_node<$1>", "node of std::forward_list<$1>"},
    {"std::_Sp_counted_ptr_inplace<$1, $2, $3>", "block of std::make_shared<$1>"},
    {"std::_Sp_counted_ptr<$1*, $2>", "control block of std::shared_ptr<$1>"},
    {"std::_Sp_counted_deleter<$1*, $2, $3, $4>", "control block of std::shared_ptr<$1>"},
    /* libc++ */
    {"std::__tree_node<std::__value_type<$1, $2>, $3>", "node of std::map<$1, $2>"},
    {"std::__tree_node<$1, $2>", "node of std::set<$1>"},
    {"std::__hash_node<std::__hash_value_type<$1, $2>, $3>", "node of std::unordered_map<$1, $2>"},
    {"std::__hash_node<$1, $2>", "node of std::unordered_set<$1>"},
    {"std::__hash_node_base<std::__hash_node<std::__hash_value_type<$1, $2>, $3> *> *",
     "bucket of std::unordered_map<$1, $2>"},
    {"std::__hash_node_base<std::__hash_node<$1, $2> *> *", "bucket of std::unordered_set<$1>"},
    {"std::__list_node<$1, $2>", "node of std::list<$1>"},
    {"std::__forward_list_node<$1, $2>", "node of std::forward_list<$1>"},
    {"std::__shared_ptr_emplace<$1>", "block of std::make_shared<$1>"},
    {"std::__shared_ptr_pointer<$1*, $2, $3>", "control block of std::shared_ptr<$1>"},
    {"std::__function::__func<$1, $2>", "target of std::function<$2>"},
    {"std::__function::__func<$1, $2, $3>", "target of std::function<$3>"},
    /* Boost. Each index wraps the node of the next. */
    {"boost::detail::sp_counted_impl_p<$1>", "control block of boost::shared_ptr<$1>"},
    {"boost::multi_index::detail::sequenced_index_node<$1>", "$1"},
    {"boost::multi_index::detail::hashed_index_node<$1>", "$1"},
    {"boost::multi_index::detail::random_access_index_node<$1>", "$1"},
    {"boost::multi_index::detail::ordered_index_node<$1, $2>", "$2"},
    {"boost::multi_index::detail::index_node_base<$1>", "node of boost::multi_index_container<$1>"},
};

/* Scopes that nobody writes. A name that ends in an underscore goes on with a version. */
static const char *const unwritten_scopes[] = {
    "__cxx11", "__1", "__2", "__ndk1", "__fs", "_V2", "json_abi_", "lts_", "(anonymous namespace)"};

/* GCC's names for integers. */
static const rule integers[] = {{"long long unsigned int", "unsigned long long"},
                                {"long unsigned int", "unsigned long"},
                                {"short unsigned int", "unsigned short"},
                                {"long int", "long"},
                                {"short int", "short"}};

typedef struct piece {
    const char *start; /* NULL for a variable that has not matched yet */
    size_t size;
} piece;

typedef struct variables {
    piece of[4];
} variables;

static bool take_prefix(piece *text, const char *prefix) {
    size_t size = strlen(prefix);
    if (text->size < size || memcmp(text->start, prefix, size) != 0)
        return false;
    *text = (piece){text->start + size, text->size - size};
    return true;
}

static bool take_suffix(piece *text, const char *suffix) {
    size_t size = strlen(suffix);
    if (text->size < size || memcmp(text->start + text->size - size, suffix, size) != 0)
        return false;
    text->size -= size;
    while (text->size && text->start[text->size - 1] == ' ')
        text->size--;
    return true;
}

static piece argument_at(const char *at) {
    return (piece){at, (size_t)(mpd_type_argument_end(at) - at)};
}

/* In "const char *", the const is not the type's own. */
static bool take_const(piece *text) {
    piece rest = *text;
    if (take_suffix(&rest, " const") ||
        (take_suffix(&(piece){text->start, text->size}, "*const") && take_suffix(&rest, "const"))) {
        *text = rest;
        return true;
    }
    return !take_suffix(&rest, "*") && take_prefix(text, "const ");
}

static bool take_variable(piece *variable, piece text) {
    if (!variable->start)
        *variable = text;
    return variable->size == text.size && memcmp(variable->start, text.start, text.size) == 0;
}

/* Gives the end of the text that the pattern matches at `at`, or NULL. */
static const char *match(const char *pattern, const char *at, variables *bound) {
    while (*pattern) {
        if (*pattern != '$' && *pattern != '@') {
            if (*pattern++ != *at++)
                return NULL;
            continue;
        }
        piece argument = argument_at(at);
        at += argument.size;
        bool is_pointer = pattern[2] == '*';
        if ((is_pointer && !take_suffix(&argument, "*")) ||
            (*pattern == '@' && !take_const(&argument)) ||
            !take_variable(&bound->of[pattern[1] - '1'], argument))
            return NULL;
        pattern += 2 + is_pointer;
    }
    return at;
}

/* The text from `start` on. The NUL after it is not counted, so the next put overwrites it. */
static const char *tail_of(mpd_buffer *out, size_t start) {
    if (out->failed || !mpd_buffer_reserve(out, 1))
        return "";
    out->items[out->count] = '\0';
    return (const char *)out->items + start;
}

static void replace_tail(mpd_buffer *out, size_t start, const char *replacement,
                         const variables *bound) {
    mpd_buffer made = {0};
    for (const char *at = replacement; *at; at++) {
        piece next = *at == '$' ? bound->of[*++at - '1'] : (piece){at, 1};
        mpd_put(&made, next.start, next.size);
    }
    out->count = start;
    mpd_put(out, made.items, made.count);
    out->failed |= made.failed;
    free(made.items);
}

static bool apply_first_rule(mpd_buffer *out, size_t start, const rule *rules, size_t count) {
    const char *text = tail_of(out, start);
    for (size_t i = 0; i < count; i++) {
        variables bound = {0};
        const char *end = match(rules[i].pattern, text, &bound);
        if (end && !*end) {
            replace_tail(out, start, rules[i].replacement, &bound);
            return true;
        }
    }
    return false;
}

static bool is_default(piece argument, variables leading) {
    for (size_t i = 0; i < MPD_COUNT_OF(default_arguments); i++) {
        variables bound = leading;
        if (match(default_arguments[i], argument.start, &bound) == argument.start + argument.size)
            return true;
    }
    return false;
}

/* The list at the end of `out` lacks its closing bracket. */
static void drop_default_arguments(mpd_buffer *out, size_t name_start, size_t list_start) {
    const char *name = tail_of(out, name_start), *list = tail_of(out, list_start);
    for (size_t i = 0; i < MPD_COUNT_OF(templates_without_defaults); i++) {
        if (match(templates_without_defaults[i], name, &(variables){0}))
            return;
    }
    variables leading = {{argument_at(list)}};
    const char *at = list + leading.of[0].size, *kept_end = at;
    while (*at) {
        piece argument = argument_at(at + strspn(at, ", "));
        at = argument.start + argument.size;
        kept_end = is_default(argument, leading) ? kept_end : at;
        leading.of[1] = leading.of[1].start ? leading.of[1] : argument;
    }
    out->count = MPD_MIN(out->count, list_start + (size_t)(kept_end - list));
}

static void close_template(mpd_buffer *out, size_t list_start) {
    size_t name_start = list_start - 1;
    while (name_start && mpd_is_in_qualified_name((char)out->items[name_start - 1]))
        name_start--;
    drop_default_arguments(out, name_start, list_start);
    mpd_put_text(out, ">");
    apply_first_rule(out, name_start, aliases, MPD_COUNT_OF(aliases));
}

static size_t word_size(const char *at) {
    size_t size = 0;
    while (at[size] != ':' && mpd_is_in_qualified_name(at[size]))
        size++;
    return size;
}

/* The size of such a scope at `at`, with its colons; 0 if there is none. */
static size_t unwritten_scope_size(const char *at) {
    for (size_t i = 0; i < MPD_COUNT_OF(unwritten_scopes); i++) {
        size_t size = strlen(unwritten_scopes[i]);
        if (strncmp(at, unwritten_scopes[i], size) != 0)
            continue;
        size += at[size - 1] == '_' ? word_size(at + size) : 0;
        if (strncmp(at + size, "::", 2) == 0)
            return size + 2;
    }
    return 0;
}

/* Copies a word or one other character, and gives what follows it. */
static const char *copy_token(mpd_buffer *out, const char *at) {
    size_t size = word_size(at), unwritten = unwritten_scope_size(at);
    if (unwritten)
        return at + unwritten;
    for (size_t i = 0; i < MPD_COUNT_OF(integers); i++) {
        const char *end = match(integers[i].pattern, at, &(variables){0});
        if (end && !word_size(end)) {
            mpd_put_text(out, integers[i].replacement);
            return end;
        }
    }
    if (*at == ' ' && at[1] == '>')
        return at + 1;
    if (strncmp(at, " at ", 4) == 0) { /* a lambda is named after its file, with the folders */
        const char *slash = memrchr(at, '/', strcspn(at, "()<>[],"));
        mpd_put_text(out, " at ");
        return slash ? slash + 1 : at + 4;
    }
    size_t digits = strspn(at, "0123456789");
    bool is_number = digits && digits + strspn(at + digits, "UL") == size;
    size = MPD_MAX(size, 1);
    mpd_put(out, at, is_number ? digits : size);
    return at + size;
}

void mpd_type_respell(mpd_buffer *out, const char *name) {
    size_t list_starts[MPD_MAX_TYPE_NESTING], depth = 0;
    out->count = 0;
    for (const char *at = name; *at && !out->failed;) {
        if (*at == '>' && depth) {
            close_template(out, list_starts[--depth]);
            at++;
            continue;
        }
        if (*at == '<')
            list_starts[depth++] = out->count + 1;
        at = copy_token(out, at);
    }
    while (apply_first_rule(out, 0, roles, MPD_COUNT_OF(roles)))
        continue;
    tail_of(out, 0);
}
