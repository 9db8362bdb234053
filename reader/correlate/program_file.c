#include "reader/correlate/program_file.h"

#include "reader/correlate/counter_sections.h"

static mpd_status read_opened(Elf *elf, const char *path, const mpd_pgo_raw_layout *layout,
                              mpd_pgo_program *program, mpd_error *err) {
    mpd_pgo_program_sections sections;
    MPD_TRY(mpd_find_counter_sections(elf, path, &sections, err));
    program->counter_section_size = sections.counters_size;
    if (mpd_cursor_left(&sections.records) == 0)
        return MPD_OK;
    mpd_status status = mpd_pgo_program_read(program, &sections, *layout);
    if (status == MPD_E_CORRUPT) {
        mpd_error_prefix(err, "%s: ", path);
        status = err->status = MPD_E_BINARY;
    }
    return status;
}

mpd_status mpd_read_program_file(const char *path, const mpd_pgo_raw_layout *layout,
                                 mpd_pgo_program *program, mpd_error *err) {
    Elf *elf = NULL;
    mpd_status status = mpd_elf_open(path, &elf, err);
    if (status == MPD_OK)
        status = read_opened(elf, path, layout, program, err);
    elf_end(elf);
    return status;
}

void mpd_report_undescribed(const char *path, uint64_t count, const mpd_diagnostics *diagnostics) {
    if (count)
        mpd_report(diagnostics, MPD_WARNING,
                   "%s: the debug info describes the counters of %" PRIu64 " function%s only in "
                   "part, so they are left out; compile all with -g, or correlate by the binary",
                   path, count, mpd_plural(count));
}
