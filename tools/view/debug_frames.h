/* What the reports of `match` and `audit` share. An int is an exit status. */
#ifndef MPDATA_TOOLS_VIEW_DEBUG_FRAMES_H
#define MPDATA_TOOLS_VIEW_DEBUG_FRAMES_H

#include "tools/cli/console.h"
#include "tools/text/json.h"

int print_function(FILE *stream, const char *name, uint64_t guid);

/* "make (store.cpp:12:5)", or with the line offset if the source is unknown: "make (+2:5)". */
int print_debug_frame(FILE *stream, const mpd_debug_frame *frame, uint64_t guid);

/* A line of a funnel. */
void print_share(FILE *stream, int indent, const char *label, uint64_t part, uint64_t whole);

void write_function(json_writer *json, const char *name, uint64_t guid);
void write_frame_keys(json_writer *json, const mpd_debug_frame *frame, uint64_t guid);
void write_user_frame(json_writer *json, const char *key, const mpd_user_frame *site);

#endif
