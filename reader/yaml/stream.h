/* libyaml's events with aliases expanded, within bounds. */
#ifndef MPD_READER_YAML_STREAM_H
#define MPD_READER_YAML_STREAM_H

#include "base/intern.h"
#include "reader/source.h"

#include <yaml.h>

typedef struct mpd_yaml_event {
    yaml_event_type_t type;
    bool is_plain; /* a scalar without quotes */
    /* `line` and `column` count from 1. Side by side they would be copied with one wide load, which
     * stalls on libyaml's two narrow stores. */
    size_t line;
    const char *text; /* of a scalar; NUL-terminated, and valid until the next event */
    size_t size;
    size_t column;
    size_t first, end; /* of a recorded alias: what it stands for */
} mpd_yaml_event;

typedef MPD_VEC(mpd_yaml_event) mpd_yaml_tape;

typedef struct mpd_yaml_replay {
    const mpd_yaml_tape *tape;
    size_t next, end;
} mpd_yaml_replay;

typedef struct mpd_yaml_anchor {
    size_t first, end; /* on the tape; `end` is 0 while the node is still open */
    size_t depth;
    uint32_t name;
} mpd_yaml_anchor;

typedef struct mpd_yaml {
    mpd_yaml_event event; /* the current one; never an alias */
    mpd_error *err;

    mpd_source *source;
    mpd_status read_status;
    size_t bytes_since_event;
    bool in_indentation, has_tab_indentation;
    bool has_references; /* anchors or merge keys */
    yaml_parser_t parser;
    yaml_event_t parsed;
    size_t depth;

    mpd_yaml_tape anchored; /* the events of all anchored nodes */
    mpd_intern anchor_names;
    MPD_VEC(mpd_yaml_anchor) anchors, open_anchors;
    MPD_VEC(mpd_yaml_replay) replays;
    uint64_t parsed_count, replay_cost, kept_bytes;
    mpd_arena texts;
} mpd_yaml;

/* Close the stream whether or not opening succeeds. */
mpd_status mpd_yaml_open(mpd_yaml *yaml, mpd_source *source, mpd_error *err);
void mpd_yaml_close(mpd_yaml *yaml);

mpd_status mpd_yaml_next(mpd_yaml *yaml);

/* Accounts for memory that grows even when the text only repeats itself, which aliases and
 * compression make cheap. */
mpd_status mpd_yaml_keep(mpd_yaml *yaml, size_t size);

/* Reads to the last event of the node that starts at the current one, and appends its events to
 * `tape` unless that is NULL. */
mpd_status mpd_yaml_capture(mpd_yaml *yaml, mpd_yaml_tape *tape);

/* Makes the tape's events the next ones. The tape must outlive them. */
mpd_status mpd_yaml_insert(mpd_yaml *yaml, const mpd_yaml_tape *tape);

/* Fails at the position of the current event. */
#define mpd_yaml_fail(yaml, status, ...)                                                           \
    (mpd_error_set((yaml)->err, status, __VA_ARGS__), mpd_yaml_locate_error(yaml),                 \
     (mpd_status)(status))
void mpd_yaml_locate_error(const mpd_yaml *yaml);

#endif
