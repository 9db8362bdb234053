#include "reader/yaml/values.h"

#include "format/ids.h"

#include <mpdata/text.h>

#include <strings.h>

enum {
    MAX_MERGE_DEPTH = 16
};

bool mpd_yaml_is_null(const mpd_yaml *yaml) {
    const mpd_yaml_event *event = &yaml->event;
    return event->type == YAML_SCALAR_EVENT && event->is_plain &&
           (event->size == 0 || strcmp(event->text, "~") == 0 ||
            strcasecmp(event->text, "null") == 0);
}

static mpd_status unexpected(mpd_yaml *yaml, const char *subject, const char *wanted) {
    if (yaml->event.type == YAML_SCALAR_EVENT)
        return mpd_yaml_fail(yaml, MPD_E_CORRUPT, "%s must be %s, not '%.80s'", subject, wanted,
                             yaml->event.text);
    return mpd_yaml_fail(yaml, MPD_E_CORRUPT, "%s must be %s, not a %s", subject, wanted,
                         yaml->event.type == YAML_MAPPING_START_EVENT ? "mapping" : "list");
}

mpd_status mpd_yaml_documents(mpd_yaml *yaml, mpd_yaml_node_fn *read_document, void *user) {
    bool has_data = false;
    do {
        bool starts_document = yaml->event.type == YAML_DOCUMENT_START_EVENT;
        MPD_TRY(mpd_yaml_next(yaml));
        if (starts_document && !mpd_yaml_is_null(yaml)) {
            MPD_TRY(read_document(user));
            has_data = true;
        }
    } while (yaml->event.type != YAML_STREAM_END_EVENT);
    if (!has_data)
        return mpd_yaml_fail(yaml, MPD_E_CORRUPT,
                             "the file ends without any data; if it was cut short, make it again");
    return MPD_OK;
}

mpd_status mpd_yaml_list(mpd_yaml *yaml, const char *key, mpd_yaml_node_fn *read_item, void *user) {
    if (yaml->event.type != YAML_SEQUENCE_START_EVENT)
        return mpd_yaml_is_null(yaml) ? MPD_OK : unexpected(yaml, key, "a list");
    for (;;) {
        MPD_TRY(mpd_yaml_next(yaml));
        if (yaml->event.type == YAML_SEQUENCE_END_EVENT)
            return MPD_OK;
        MPD_TRY(read_item(user));
    }
}

/* Only a quoted scalar can hold a NUL, which would end the comparison early. */
static inline bool is_word(const mpd_yaml_event *scalar, const char *word,
                           int (*compare)(const char *, const char *)) {
    return compare(scalar->text, word) == 0 && (scalar->is_plain || strlen(word) == scalar->size);
}

/* The index of the current key; key_count if it is unknown. Keys mostly come in their usual order,
 * so the search starts after the previous one. */
static size_t find_key(const mpd_yaml *yaml, const mpd_yaml_shape *shape, size_t likely) {
    for (size_t i = 0; i < shape->key_count; i++, likely++) {
        if (likely >= shape->key_count)
            likely = 0;
        if (is_word(&yaml->event, shape->keys[likely], strcmp))
            return likely;
    }
    return shape->key_count;
}

typedef struct mapping {
    const mpd_yaml_shape *shape;
    void *user;
    uint32_t seen;
} mapping;

static mpd_status read_pair(mpd_yaml *yaml, mapping *map, size_t key, bool is_merged) {
    const mpd_yaml_shape *shape = map->shape;
    if (key == shape->key_count)
        return mpd_yaml_fail(yaml, MPD_E_CORRUPT, "unknown key '%.80s' in %s; did you mean '%s'?",
                             yaml->event.text, shape->what,
                             shape->keys[mpd_nearest_word(yaml->event.text, shape->keys, key)]);
    bool is_repeat = map->seen >> key & 1;
    if (is_repeat && !is_merged)
        return mpd_yaml_fail(yaml, MPD_E_CORRUPT, "'%s' is given twice in %s; remove one",
                             shape->keys[key], shape->what);
    map->seen |= (uint32_t)1 << key;
    MPD_TRY(mpd_yaml_next(yaml));
    return is_repeat ? mpd_yaml_capture(yaml, NULL) : shape->read_value(map->user, key);
}

/* Reads the mapping's own pairs, and keeps the values of its merge keys in `merged`. */
static mpd_status read_own_pairs(mpd_yaml *yaml, mapping *map, bool is_merged,
                                 mpd_yaml_tape *merged) {
    for (size_t likely = 0;;) {
        MPD_TRY(mpd_yaml_next(yaml));
        if (yaml->event.type == YAML_MAPPING_END_EVENT)
            return MPD_OK;
        if (yaml->event.type != YAML_SCALAR_EVENT)
            return unexpected(yaml, "a key", "a word");
        if (yaml->event.text[0] == '<' && strcmp(yaml->event.text, "<<") == 0) {
            MPD_TRY(mpd_yaml_next(yaml));
            MPD_TRY(mpd_yaml_capture(yaml, merged));
        } else {
            size_t key = find_key(yaml, map->shape, likely);
            MPD_TRY(read_pair(yaml, map, key, is_merged));
            likely = key + 1;
        }
    }
}

static mpd_status read_pairs(mpd_yaml *yaml, mapping *map, int depth);

/* A mapping's own keys win over merged ones wherever they stand, so merged ones are read last. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static mpd_status read_merged(mpd_yaml *yaml, mapping *map, int depth, mpd_yaml_tape *merged) {
    if (depth == MAX_MERGE_DEPTH)
        return mpd_yaml_fail(yaml, MPD_E_LIMIT, "'<<' keys nest deeper than the limit of %d",
                             depth);
    /* The mapping's end goes last again, and marks where to stop. */
    MPD_TRY_ALLOC(mpd_vec_push(merged, yaml->event), yaml->err);
    MPD_TRY(mpd_yaml_insert(yaml, merged));
    for (;;) {
        MPD_TRY(mpd_yaml_next(yaml));
        if (yaml->event.type == YAML_MAPPING_END_EVENT) {
            yaml->replays.count--; /* the tape is about to be freed */
            return MPD_OK;
        }
        if (yaml->event.type == YAML_SCALAR_EVENT)
            return unexpected(yaml, "the value of '<<'", "a mapping or a list of mappings");
        if (yaml->event.type == YAML_MAPPING_START_EVENT)
            MPD_TRY(read_pairs(yaml, map, depth + 1));
    }
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static mpd_status read_pairs(mpd_yaml *yaml, mapping *map, int depth) {
    mpd_yaml_tape merged = {0};
    mpd_status status = read_own_pairs(yaml, map, depth > 0, &merged);
    if (merged.items) {
        if (status == MPD_OK)
            status = read_merged(yaml, map, depth, &merged);
        free(merged.items);
    }
    return status;
}

mpd_status mpd_yaml_mapping(mpd_yaml *yaml, const mpd_yaml_shape *shape, void *user) {
    size_t line = yaml->event.line;
    size_t column = yaml->event.column;
    mapping map = {shape, user, 0};
    if (yaml->event.type == YAML_MAPPING_START_EVENT)
        MPD_TRY(read_pairs(yaml, &map, 0));
    else if (!mpd_yaml_is_null(yaml))
        return unexpected(yaml, shape->what, "a mapping of keys to values");
    uint32_t missing = shape->required & ~map.seen;
    if (!missing)
        return MPD_OK;
    yaml->event.line = line;
    yaml->event.column = column;
    return mpd_yaml_fail(yaml, MPD_E_CORRUPT, "%s lacks '%s'; add it", shape->what,
                         shape->keys[__builtin_ctz(missing)]);
}

typedef enum parsed_number {
    NUMBER,
    NOT_A_NUMBER,
    TOO_LARGE
} parsed_number;

/* By table: hex digits are random, and mispredicted branches would dominate. */
static inline unsigned digit_value(unsigned char character) {
    static const uint8_t value_plus_1[UINT8_MAX + 1] = {
        ['0'] = 1, 2,  3,  4,  5,  6,          7,  8,  9,  10, ['A'] = 11,
        12,        13, 14, 15, 16, ['a'] = 11, 12, 13, 14, 15, 16};
    return value_plus_1[character] - 1U;
}

static inline parsed_number parse_digits(const char *digits, size_t size, unsigned base,
                                         uint64_t *out) {
    bool overflowed = false;
    uint64_t value = 0;
    for (size_t i = 0; i < size; i++) {
        unsigned digit = digit_value((unsigned char)digits[i]);
        if (digit >= base)
            return NOT_A_NUMBER;
        overflowed |= value > UINT64_MAX / base;
        value *= base;
        overflowed |= __builtin_add_overflow(value, digit, &value);
    }
    *out = value;
    if (size == 0)
        return NOT_A_NUMBER;
    return overflowed ? TOO_LARGE : NUMBER;
}

/* LLVM's spellings: 0x, 0b, 0o, or a leading 0 for `zero_base`. */
static parsed_number parse_number(const mpd_yaml_event *event, unsigned zero_base, uint64_t *out) {
    if (event->type != YAML_SCALAR_EVENT)
        return NOT_A_NUMBER;
    if (event->text[0] != '0' || event->size == 1)
        return parse_digits(event->text, event->size, 10, out);
    switch (event->text[1] | 0x20) {
    case 'x':
        return parse_digits(event->text + 2, event->size - 2, 16, out);
    case 'b':
        return parse_digits(event->text + 2, event->size - 2, 2, out);
    case 'o':
        return parse_digits(event->text + 2, event->size - 2, 8, out);
    default:
        return parse_digits(event->text, event->size, zero_base, out);
    }
}

mpd_status mpd_yaml_u64(mpd_yaml *yaml, const char *key, uint64_t *out) {
    parsed_number result = parse_number(&yaml->event, 8, out);
    if (result == NUMBER)
        return MPD_OK;
    return unexpected(yaml, key,
                      result == TOO_LARGE ? "at most 18446744073709551615"
                                          : "a whole number, in digits without a sign or a point");
}

mpd_status mpd_yaml_u32(mpd_yaml *yaml, const char *key, uint32_t *out) {
    uint64_t value = 0;
    MPD_TRY(mpd_yaml_u64(yaml, key, &value));
    *out = (uint32_t)value;
    return value <= UINT32_MAX ? MPD_OK : unexpected(yaml, key, "at most 4294967295");
}

mpd_status mpd_yaml_bool(mpd_yaml *yaml, const char *key, bool *out) {
    static const char *const words[] = {"false", "true", "no", "yes", "off",
                                        "on",    "n",    "y",  "0",   "1"};
    for (size_t i = 0; yaml->event.type == YAML_SCALAR_EVENT && i < MPD_COUNT_OF(words); i++) {
        if ((yaml->event.text[0] | 0x20) == words[i][0] &&
            is_word(&yaml->event, words[i], strcasecmp)) {
            *out = i % 2;
            return MPD_OK;
        }
    }
    return unexpected(yaml, key, "true or false");
}

mpd_status mpd_yaml_text(mpd_yaml *yaml, const char *key, const char **out) {
    if (yaml->event.type != YAML_SCALAR_EVENT)
        return unexpected(yaml, key, "text");
    if (yaml->event.size > MPD_MAX_NAME_SIZE)
        return mpd_yaml_fail(yaml, MPD_E_LIMIT, "%s is longer than the limit of 1 MiB", key);
    if (strlen(yaml->event.text) != yaml->event.size)
        return mpd_yaml_fail(yaml, MPD_E_CORRUPT, "%s holds a NUL character; remove it", key);
    *out = yaml->event.text;
    return MPD_OK;
}

mpd_status mpd_yaml_function(mpd_yaml *yaml, const char *key, uint64_t *guid, const char **name) {
    *name = NULL;
    if (parse_number(&yaml->event, 10, guid) == NUMBER)
        return MPD_OK;
    if (yaml->event.type != YAML_SCALAR_EVENT || yaml->event.size == 0 ||
        mpd_starts_like_number(yaml->event.text))
        return unexpected(yaml, key, "a function's name, or a 64-bit GUID in hex or decimal");
    return mpd_yaml_text(yaml, key, name);
}
