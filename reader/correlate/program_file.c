#include "reader/correlate/program_file.h"

#include "reader/correlate/counter_sections.h"
#include "reader/correlate/debug_probes.h"

static bool add_probe(void *program, const mpd_pgo_probe *probe) {
    return mpd_pgo_program_add(
        program, (mpd_pgo_raw_function){.name = probe->name,
                                        .guid = mpd_guid_verbatim(probe->name),
                                        .hash = probe->hash,
                                        .counter_offset = probe->counter_offset,
                                        .counter_count = (uint32_t)probe->counter_count});
}

static mpd_status read_opened(const mpd_elf *elf, const char *path, const mpd_read_options *options,
                              const mpd_pgo_raw_layout *layout, mpd_pgo_program *program,
                              mpd_error *err) {
    mpd_pgo_program_sections sections;
    MPD_TRY(mpd_find_counter_sections(elf, path, &sections, err));
    program->counter_section_size = sections.counters_size;
    if (mpd_cursor_left(&sections.records) == 0) {
        mpd_probe_walk walk = {.directories = options->binary_dirs,
                               .directory_count = options->binary_dir_count,
                               .counters_address = sections.counters_address,
                               .counters_size = sections.counters_size,
                               .visit = add_probe,
                               .user = program};
        return mpd_walk_probes(&walk, path, err);
    }
    mpd_status status = mpd_pgo_program_read(program, &sections, *layout);
    if (status == MPD_E_CORRUPT) {
        mpd_error_prefix(err, "%s: ", path);
        status = err->status = MPD_E_BINARY;
    }
    return status;
}

mpd_status mpd_read_program_file(const char *path, const mpd_read_options *options,
                                 const mpd_pgo_raw_layout *layout, mpd_pgo_program *program,
                                 mpd_error *err) {
    mpd_elf elf;
    mpd_status status = mpd_elf_open(path, &elf, err);
    if (status == MPD_OK)
        status = read_opened(&elf, path, options, layout, program, err);
    mpd_elf_close(&elf);
    return status;
}
