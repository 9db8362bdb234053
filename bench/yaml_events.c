/* The least that any reader on libyaml must do: take each event and drop it. */
#include <stdbool.h>
#include <stdio.h>
#include <yaml.h>

static bool drop_events(yaml_parser_t *parser) {
    for (yaml_event_t event; yaml_parser_parse(parser, &event);) {
        bool is_last = event.type == YAML_STREAM_END_EVENT;
        yaml_event_delete(&event);
        if (is_last)
            return true;
    }
    return false;
}

int main(int argc, char **argv) {
    FILE *file = argc == 2 ? fopen(argv[1], "rb") : NULL;
    if (!file) {
        fputs("usage: bench_yaml_events READABLE_FILE\n", stderr);
        return 2;
    }
    yaml_parser_t parser;
    bool done = yaml_parser_initialize(&parser);
    if (done) {
        yaml_parser_set_input_file(&parser, file);
        done = drop_events(&parser);
        yaml_parser_delete(&parser);
    }
    fclose(file);
    if (!done)
        fprintf(stderr, "%s: cannot be parsed\n", argv[1]);
    return !done;
}
