/* The sections that instrumentation adds to an ELF file. */
#ifndef MPD_READER_CORRELATE_COUNTER_SECTIONS_H
#define MPD_READER_CORRELATE_COUNTER_SECTIONS_H

#include "pgo/read/program.h"
#include "reader/symbolize/elf_file.h"

/* An absent section is empty. The cursors point into `elf`, and report to `err`. */
mpd_status mpd_find_counter_sections(const mpd_elf *elf, const char *path,
                                     mpd_pgo_program_sections *out, mpd_error *err);

#endif
