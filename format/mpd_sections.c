#include "format/mpd_sections.h"

#include <string.h>

#define TABLE(KIND, name, flags) {#name, "section '" #name "'", (flags) == MPD_REQUIRED, true},
#define OTHER(KIND, name, flags) {#name, "section '" #name "'", (flags) == MPD_REQUIRED, false},

const mpd_section_info mpd_sections[MPD_SECTION_KINDS] = {MPD_SECTIONS(OTHER, TABLE, OTHER)};

mpd_section_kind mpd_section_named(const char *name) {
    int kind = 0;
    while (kind < MPD_SECTION_KINDS && strcmp(name, mpd_sections[kind].name) != 0)
        kind++;
    return (mpd_section_kind)kind;
}
