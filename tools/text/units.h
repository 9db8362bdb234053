/* Numbers for people. Each result lives until the end of the statement that made it. */
#ifndef MPDATA_TOOLS_TEXT_UNITS_H
#define MPDATA_TOOLS_TEXT_UNITS_H

#include <stdint.h>

typedef struct short_text {
    char text[32];
} short_text;

short_text human_bytes(uint64_t bytes);                  /* "1.31 MiB" */
short_text human_count(uint64_t count);                  /* "12,420" */
short_text human_duration(double milliseconds);          /* "300 s" */
short_text human_percent(uint64_t part, uint64_t whole); /* "41.5%" */
short_text human_change(uint64_t before, uint64_t after, short_text (*unit)(uint64_t)); /* "+3 B" */

static inline const char *plural(uint64_t count) {
    return count == 1 ? "" : "s";
}

#endif
