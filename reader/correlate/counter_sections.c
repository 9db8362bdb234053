#include "reader/correlate/counter_sections.h"

static mpd_status take_content(const mpd_elf_section *section, const char *path,
                               mpd_cursor *content) {
    if (section->type == SHT_NOBITS || section->size == 0)
        return MPD_OK;
    if (section->flags & SHF_COMPRESSED)
        return mpd_fail(content->err, MPD_E_BINARY,
                        "%s: %s is compressed; link the program without compressing it", path,
                        content->part);
    if (!section->data)
        return mpd_elf_failure(path, "a section cannot be read", content->err);
    content->data = section->data;
    content->end = section->size;
    return MPD_OK;
}

mpd_status mpd_find_counter_sections(const mpd_elf *elf, const char *path,
                                     mpd_pgo_program_sections *out, mpd_error *err) {
    *out = (mpd_pgo_program_sections){
        .records = mpd_cursor_over("", 0, "the section __llvm_covdata", err),
        .names = mpd_cursor_over("", 0, "the section __llvm_covnames", err)};
    for (size_t i = 0; i < elf->section_count; i++) {
        const mpd_elf_section *section = &elf->sections[i];
        const char *name = section->name;
        if (strcmp(name, "__llvm_covdata") == 0) {
            MPD_TRY(take_content(section, path, &out->records));
        } else if (strcmp(name, "__llvm_covnames") == 0) {
            MPD_TRY(take_content(section, path, &out->names));
        } else if (strcmp(name, "__llvm_prf_bits") == 0) {
            out->bitmaps_address = section->address;
        } else if (strcmp(name, "__llvm_prf_cnts") == 0) {
            out->counters_address = section->address;
            out->counters_size = section->size;
        }
    }
    return MPD_OK;
}
