#include "reader/correlate/counter_sections.h"

static mpd_status take_content(Elf_Scn *section, const GElf_Shdr *header, const char *path,
                               mpd_cursor *content) {
    if (header->sh_type == SHT_NOBITS || header->sh_size == 0)
        return MPD_OK;
    if (header->sh_flags & SHF_COMPRESSED)
        return mpd_fail(content->err, MPD_E_BINARY,
                        "%s: %s is compressed; link the program without compressing it", path,
                        content->part);
    const Elf_Data *data = elf_rawdata(section, NULL);
    if (!data)
        return mpd_elf_failure(path, "a section cannot be read", content->err);
    content->data = data->d_buf;
    content->end = data->d_size;
    return MPD_OK;
}

mpd_status mpd_find_counter_sections(Elf *elf, const char *path, mpd_pgo_program_sections *out,
                                     mpd_error *err) {
    *out = (mpd_pgo_program_sections){
        .records = mpd_cursor_over("", 0, "the section __llvm_covdata", err),
        .names = mpd_cursor_over("", 0, "the section __llvm_covnames", err)};
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        const char *name = mpd_elf_section_name(elf, section, &header);
        if (!name)
            return mpd_elf_failure(path, "a section has no name", err);
        if (strcmp(name, "__llvm_covdata") == 0) {
            MPD_TRY(take_content(section, &header, path, &out->records));
        } else if (strcmp(name, "__llvm_covnames") == 0) {
            MPD_TRY(take_content(section, &header, path, &out->names));
        } else if (strcmp(name, "__llvm_prf_bits") == 0) {
            out->bitmaps_address = header.sh_addr;
        } else if (strcmp(name, "__llvm_prf_cnts") == 0) {
            out->counters_address = header.sh_addr;
            out->counters_size = header.sh_size;
        }
    }
    return MPD_OK;
}
