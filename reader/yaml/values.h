/* Typed values from a YAML stream. Each function takes the node that starts at the current event,
 * and leaves the stream at that node's last event. */
#ifndef MPD_READER_YAML_VALUES_H
#define MPD_READER_YAML_VALUES_H

#include "reader/yaml/stream.h"

typedef struct mpd_yaml_shape {
    const char *what; /* such as "a frame" */
    const char *const *keys;
    size_t key_count;  /* at most 32 */
    uint32_t required; /* bit N stands for key N */
    mpd_status (*read_value)(void *user, size_t key);
} mpd_yaml_shape;

#define MPD_YAML_SHAPE(what, keys, required, read_value)                                           \
    { what, keys, MPD_COUNT_OF(keys), required, read_value }

typedef mpd_status mpd_yaml_node_fn(void *user);

/* Reads every document of a new stream that is not empty; at least one must be there. */
mpd_status mpd_yaml_documents(mpd_yaml *yaml, mpd_yaml_node_fn *read_document, void *user);

/* Merge keys (<<) are applied. */
mpd_status mpd_yaml_mapping(mpd_yaml *yaml, const mpd_yaml_shape *shape, void *user);

/* `key` names the value in messages, here and below. Null counts as an empty list. */
mpd_status mpd_yaml_list(mpd_yaml *yaml, const char *key, mpd_yaml_node_fn *read_item, void *user);

mpd_status mpd_yaml_u64(mpd_yaml *yaml, const char *key, uint64_t *out);
mpd_status mpd_yaml_u32(mpd_yaml *yaml, const char *key, uint32_t *out);
mpd_status mpd_yaml_bool(mpd_yaml *yaml, const char *key, bool *out);

/* The text is valid until the next event. */
mpd_status mpd_yaml_text(mpd_yaml *yaml, const char *key, const char **out);

/* A function is a GUID, in hex or decimal, or else a name, which is left in `name` unhashed. */
mpd_status mpd_yaml_function(mpd_yaml *yaml, const char *key, uint64_t *guid, const char **name);

bool mpd_yaml_is_null(const mpd_yaml *yaml);

#endif
