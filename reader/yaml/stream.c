#include "reader/yaml/stream.h"

enum {
    MAX_NESTING = 64,
    MAX_BYTES_PER_EVENT = 16 << 20,
    MAX_CAPTURED = 1 << 18,
    /* Aliases may stand for this many events, and this many more for each one that is written. */
    FREE_REPLAYS = 16 << 20,
    REPLAYS_PER_EVENT = 256,
    BYTES_PER_REPLAY = 32,
    /* For mpd_yaml_keep. Text without aliases or compression never gets there. */
    FREE_KEPT_BYTES = 128 << 20,
    KEPT_PER_BYTE = 64,
    MAX_TAG_DIRECTIVES = 64,
    DEFAULT_TAG_DIRECTIVES = 2, /* which libyaml adds */
    MAX_TAG_PREFIX_SIZE = 1024
};

void mpd_yaml_locate_error(const mpd_yaml *yaml) {
    mpd_error_prefix(yaml->err, "line %zu, column %zu: ", yaml->event.line, yaml->event.column);
}

/* LLVM accepts tabs in front of a comment, and its own test profiles have them. YAML does not.
 * libyaml decodes the text afterwards, and reads UTF-16 in whole units. */
static void untab_indentation(mpd_yaml *yaml, unsigned char *text, size_t size) {
    bool is_big = memcmp(yaml->source->head, "\xfe\xff", 2) == 0;
    size_t width = is_big || memcmp(yaml->source->head, "\xff\xfe", 2) == 0 ? 2 : 1, start = 0;
    if (width == 1 && !memchr(text, '\t', size)) { /* only the state at the end is needed */
        for (start = size; start > 0 && text[start - 1] == ' ';)
            start--;
        start -= start > 0;
    }
    for (size_t i = start; i + width <= size; i += width) {
        unsigned char *low = &text[i + is_big];
        int character = width == 2 && text[i + !is_big] ? -1 : *low;
        if (character == '\t' && yaml->in_indentation) {
            *low = ' ';
            yaml->has_tab_indentation = true;
        } else if (character != ' ') {
            yaml->in_indentation = character == '\n' || character == '\r';
        }
    }
}

/* libyaml compares each %TAG with all before it, and copies its prefix for each use. */
static mpd_status check_directives(mpd_yaml *yaml) {
    const yaml_tag_directive_t *first = yaml->parser.tag_directives.start;
    for (const yaml_tag_directive_t *each = first; each != yaml->parser.tag_directives.top;
         each++) {
        if (each - first == MAX_TAG_DIRECTIVES + DEFAULT_TAG_DIRECTIVES ||
            strlen((const char *)each->prefix) > MAX_TAG_PREFIX_SIZE)
            return mpd_yaml_fail(yaml, MPD_E_LIMIT,
                                 "%%TAG directives pass the limit of %d, of %d bytes each; remove "
                                 "them, since tags are ignored",
                                 MAX_TAG_DIRECTIVES, MAX_TAG_PREFIX_SIZE);
    }
    return MPD_OK;
}

/* The bounds on what libyaml does between two events, where reading is our only say. */
static mpd_status check_progress(mpd_yaml *yaml) {
    if (yaml->bytes_since_event > MAX_BYTES_PER_EVENT)
        return mpd_yaml_fail(yaml, MPD_E_LIMIT,
                             "the next value, comment or gap is longer than the limit of 16 MiB");
    return check_directives(yaml);
}

static int read_more(void *user, unsigned char *out, size_t size, size_t *got) {
    mpd_yaml *yaml = user;
    yaml->read_status = check_progress(yaml);
    if (yaml->read_status == MPD_OK)
        yaml->read_status = mpd_source_read(yaml->source, out, size, got, yaml->err);
    if (yaml->read_status != MPD_OK)
        return 0;
    yaml->bytes_since_event += *got;
    untab_indentation(yaml, out, *got);
    return 1;
}

mpd_status mpd_yaml_open(mpd_yaml *yaml, mpd_source *source, mpd_error *err) {
    *yaml = (mpd_yaml){
        .event = {.line = 1, .column = 1}, .err = err, .source = source, .in_indentation = true};
    MPD_TRY_ALLOC(yaml_parser_initialize(&yaml->parser), err);
    yaml_parser_set_input(&yaml->parser, read_more, yaml);
    return MPD_OK;
}

void mpd_yaml_close(mpd_yaml *yaml) {
    yaml_event_delete(&yaml->parsed);
    yaml_parser_delete(&yaml->parser);
    free(yaml->anchored.items);
    mpd_intern_free(&yaml->anchor_names);
    free(yaml->anchors.items);
    free(yaml->open_anchors.items);
    free(yaml->replays.items);
    mpd_arena_free(&yaml->texts);
}

static mpd_status parser_failed(mpd_yaml *yaml) {
    const yaml_parser_t *parser = &yaml->parser;
    if (yaml->read_status != MPD_OK)
        return yaml->read_status;
    if (parser->error == YAML_MEMORY_ERROR || !parser->problem)
        return mpd_out_of_memory(yaml->err);
    if (parser->error == YAML_READER_ERROR)
        return mpd_fail(
            yaml->err, MPD_E_CORRUPT,
            "byte %zu: %s; a YAML file must be UTF-8 or UTF-16 text, so save it as such",
            parser->problem_offset, parser->problem);
    yaml->event.line = parser->problem_mark.line + 1;
    yaml->event.column = parser->problem_mark.column + 1;
    return mpd_yaml_fail(yaml, MPD_E_CORRUPT, "not valid YAML: %s%s%s; %s", parser->problem,
                         parser->context ? " " : "", parser->context ? parser->context : "",
                         yaml->has_tab_indentation ? "indent with spaces, not tabs"
                                                   : "check the indentation, brackets and quotes");
}

static int nesting_step(yaml_event_type_t type) {
    if (type == YAML_MAPPING_START_EVENT || type == YAML_SEQUENCE_START_EVENT)
        return 1;
    return type == YAML_MAPPING_END_EVENT || type == YAML_SEQUENCE_END_EVENT ? -1 : 0;
}

static const char *anchor_of(const yaml_event_t *event) {
    switch (event->type) {
    case YAML_SCALAR_EVENT:
        return (const char *)event->data.scalar.anchor;
    case YAML_SEQUENCE_START_EVENT:
        return (const char *)event->data.sequence_start.anchor;
    case YAML_MAPPING_START_EVENT:
        return (const char *)event->data.mapping_start.anchor;
    default:
        return NULL;
    }
}

mpd_status mpd_yaml_keep(mpd_yaml *yaml, size_t size) {
    yaml->kept_bytes += size;
    if (yaml->kept_bytes <= FREE_KEPT_BYTES + yaml->source->fetched * KEPT_PER_BYTE)
        return MPD_OK;
    return mpd_yaml_fail(yaml, MPD_E_LIMIT,
                         "its lists and anchors take more memory than the limit of 128 MiB plus %d "
                         "times its size; if it is genuine, unpack it and write its aliases out",
                         KEPT_PER_BYTE);
}

/* Appends the current event. Its text is copied unless it is from a tape already. */
static mpd_status record(mpd_yaml *yaml, mpd_yaml_tape *tape) {
    mpd_yaml_event event = yaml->event;
    yaml->has_references = true;
    if (event.type == YAML_SCALAR_EVENT && yaml->replays.count == 0) {
        event.text = mpd_arena_copy(&yaml->texts, event.text, event.size);
        MPD_TRY_ALLOC(event.text, yaml->err);
        MPD_TRY(mpd_yaml_keep(yaml, event.size + 1));
    }
    MPD_TRY(mpd_yaml_keep(yaml, tape == &yaml->anchored ? sizeof event : 0));
    MPD_TRY_ALLOC(mpd_vec_push(tape, event), yaml->err);
    return MPD_OK;
}

static mpd_status open_anchor(mpd_yaml *yaml, const char *name) {
    mpd_yaml_anchor anchor = {.first = yaml->anchored.count,
                              .depth = yaml->depth,
                              .name = mpd_intern_add(&yaml->anchor_names, name, strlen(name))};
    MPD_TRY_ALLOC(anchor.name != MPD_NONE && mpd_vec_push(&yaml->open_anchors, anchor) &&
                      (anchor.name < yaml->anchors.count || mpd_vec_push(&yaml->anchors, anchor)),
                  yaml->err);
    yaml->anchors.items[anchor.name] = anchor;
    return MPD_OK;
}

static mpd_status record_anchored(mpd_yaml *yaml) {
    MPD_TRY(record(yaml, &yaml->anchored));
    const mpd_yaml_anchor *innermost = &yaml->open_anchors.items[yaml->open_anchors.count - 1];
    if (innermost->depth == yaml->depth) {
        mpd_yaml_anchor *latest = &yaml->anchors.items[innermost->name];
        if (latest->first == innermost->first)
            latest->end = yaml->anchored.count;
        yaml->open_anchors.count--;
    }
    return MPD_OK;
}

static mpd_status resolve_alias(mpd_yaml *yaml) {
    const char *name = (const char *)yaml->parsed.data.alias.anchor;
    uint32_t anchor = mpd_intern_find(&yaml->anchor_names, name, strlen(name));
    if (anchor == MPD_NONE || yaml->anchors.items[anchor].end == 0)
        return mpd_yaml_fail(yaml, MPD_E_CORRUPT,
                             "the alias *%.80s must come after the end of a node marked &%.80s",
                             name, name);
    yaml->event.first = yaml->anchors.items[anchor].first;
    yaml->event.end = yaml->anchors.items[anchor].end;
    return MPD_OK;
}

static mpd_status parse_next(mpd_yaml *yaml) {
    yaml_event_t *parsed = &yaml->parsed;
    mpd_yaml_event *event = &yaml->event;
    yaml_event_delete(parsed);
    if (!yaml_parser_parse(&yaml->parser, parsed))
        return parser_failed(yaml);
    yaml->bytes_since_event = 0;
    yaml->parsed_count++;
    event->type = parsed->type;
    event->line = parsed->start_mark.line + 1;
    event->column = parsed->start_mark.column + 1;
    if (parsed->type == YAML_SCALAR_EVENT) {
        event->text = (const char *)parsed->data.scalar.value;
        event->size = parsed->data.scalar.length;
        event->is_plain = parsed->data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
    } else if (parsed->type == YAML_ALIAS_EVENT) {
        MPD_TRY(resolve_alias(yaml));
    } else if (parsed->type == YAML_DOCUMENT_START_EVENT) {
        MPD_TRY(check_directives(yaml));
    }
    const char *anchor = anchor_of(parsed);
    if (anchor)
        MPD_TRY(open_anchor(yaml, anchor));
    yaml->depth += (size_t)nesting_step(parsed->type);
    if (yaml->depth > MAX_NESTING)
        return mpd_yaml_fail(yaml, MPD_E_LIMIT, "nested deeper than the limit of %d", MAX_NESTING);
    return yaml->open_anchors.count ? record_anchored(yaml) : MPD_OK;
}

static mpd_status replay_next(mpd_yaml *yaml) {
    mpd_yaml_replay *replay = &yaml->replays.items[yaml->replays.count - 1];
    yaml->event = replay->tape->items[replay->next++];
    yaml->replay_cost +=
        1 + (yaml->event.type == YAML_SCALAR_EVENT ? yaml->event.size / BYTES_PER_REPLAY : 0);
    if (yaml->replay_cost > FREE_REPLAYS + yaml->parsed_count * REPLAYS_PER_EVENT)
        return mpd_yaml_fail(yaml, MPD_E_LIMIT,
                             "aliases expand to more than the limit of %d times the text; write "
                             "the data out in full",
                             REPLAYS_PER_EVENT);
    return MPD_OK;
}

mpd_status mpd_yaml_next(mpd_yaml *yaml) {
    for (;;) {
        while (yaml->replays.count && yaml->replays.items[yaml->replays.count - 1].next ==
                                          yaml->replays.items[yaml->replays.count - 1].end)
            yaml->replays.count--;
        MPD_TRY(yaml->replays.count ? replay_next(yaml) : parse_next(yaml));
        if (yaml->event.type != YAML_ALIAS_EVENT)
            return MPD_OK;
        mpd_yaml_replay replay = {&yaml->anchored, yaml->event.first, yaml->event.end};
        MPD_TRY_ALLOC(mpd_vec_push(&yaml->replays, replay), yaml->err);
    }
}

mpd_status mpd_yaml_capture(mpd_yaml *yaml, mpd_yaml_tape *tape) {
    for (long depth = 0;;) {
        if (tape && tape->count >= MAX_CAPTURED)
            return mpd_yaml_fail(yaml, MPD_E_LIMIT,
                                 "a '<<' key merges more than the limit of %d values",
                                 MAX_CAPTURED);
        if (tape)
            MPD_TRY(record(yaml, tape));
        depth += nesting_step(yaml->event.type);
        if (depth == 0)
            return MPD_OK;
        MPD_TRY(mpd_yaml_next(yaml));
    }
}

mpd_status mpd_yaml_insert(mpd_yaml *yaml, const mpd_yaml_tape *tape) {
    MPD_TRY_ALLOC(mpd_vec_push(&yaml->replays, (mpd_yaml_replay){tape, 0, tape->count}), yaml->err);
    return MPD_OK;
}
