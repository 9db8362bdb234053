/* The indexes of a .dwp package. */
#ifndef MPD_READER_SYMBOLIZE_DWARF_PACKAGE_H
#define MPD_READER_SYMBOLIZE_DWARF_PACKAGE_H

#include "reader/symbolize/dwarf/sections.h"

/* Sets `unit` to the parts of the package that belong to one compile or type unit, as `index`
 * says. Its path is NULL if the package lacks that unit. */
mpd_status mpd_package_find(const mpd_debug_sections *package, mpd_debug_section index, uint64_t id,
                            mpd_debug_sections *unit, mpd_error *err);

#endif
