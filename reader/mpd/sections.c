#include "reader/mpd/sections.h"

#include "reader/mpd/decoding.h"

#define DECODER(KIND, name, flags) [MPD_SECTION_##KIND] = mpd_decode_##name,

static mpd_status (*const decoders[MPD_SECTION_KINDS])(mpd_decoding *self) = {
    MPD_SECTIONS(MPD_SECTION_SKIPPED, DECODER, MPD_SECTION_SKIPPED)};

static mpd_status read_table(mpd_file *file, mpd_section_kind kind, mpd_profile *profile,
                             mpd_error *err) {
    mpd_decoding self = {.file = file, .profile = profile, .tables = &profile->tables};
    const char *part = mpd_sections[kind].part;
    uint64_t size = 0;
    MPD_TRY(mpd_file_unpacked_size(file, file->sections[kind], part, &size, err));
    MPD_TRY(mpd_file_add_load(file, kind, mpd_file_load(size, 0, 0), err));
    mpd_arena *storage = kind == MPD_SECTION_UNATTRIBUTED ? &self.tables->unattributed.storage
                                                          : &self.tables->storage;
    MPD_TRY(mpd_file_unpack(file, file->sections[kind], size, part, storage, &self.in, err));
    /* NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): every table has a decoder */
    MPD_TRY(decoders[kind](&self));
    return mpd_cursor_finish(&self.in);
}

mpd_status mpd_file_read_index(mpd_file *file, mpd_profile *profile, mpd_error *err) {
    file->load = 0;
    for (int kind = 0; kind < MPD_SECTION_KINDS; kind++) {
        if (mpd_sections[kind].is_table && mpd_sections[kind].is_required)
            MPD_TRY(read_table(file, (mpd_section_kind)kind, profile, err));
    }
    mpd_profile_take_inventory(profile);
    return MPD_OK;
}

mpd_status mpd_file_read_optional(mpd_file *file, mpd_section_kind kind, mpd_profile *profile,
                                  mpd_error *err) {
    const mpd_section_info *section = &mpd_sections[kind];
    if (!section->is_table || section->is_required || !file->sections[kind].offset)
        return MPD_OK;
    return read_table(file, kind, profile, err);
}
