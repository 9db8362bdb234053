/* Debug info entries, up to the frames and types that they give. An input is pieces: each of the
 * sections below. They also stand for the common file of dwz. */
#include "fuzz.h"
#include "reader/symbolize/unit.h"

enum {
    MOST_SYMBOLS = 256
};

static const mpd_debug_section filled[] = {
    MPD_DEBUG_INFO,     MPD_DEBUG_TYPES, MPD_DEBUG_ABBREV, MPD_DEBUG_STR,    MPD_DEBUG_STR_OFFSETS,
    MPD_DEBUG_LINE_STR, MPD_DEBUG_LINE,  MPD_DEBUG_ADDR,   MPD_DEBUG_RANGES, MPD_DEBUG_RNGLISTS};

/* A skeleton would start a search of the file system. */
static bool has_skeleton(mpd_dwarf *dwarf) {
    for (size_t i = 0; i < dwarf->units.count; i++) {
        mpd_die root = mpd_die_root(&dwarf->units.items[i]);
        if (mpd_die_text(&root, DW_AT_dwo_name) || mpd_die_text(&root, DW_AT_GNU_dwo_name))
            return true;
    }
    return false;
}

/* Asks for the first bytes of each function. */
static mpd_status resolve(mpd_unit_reader *reader, mpd_type_reader *types, mpd_compile_unit *unit) {
    mpd_symbol symbols[MOST_SYMBOLS], *wanted[MOST_SYMBOLS];
    size_t count = 0;
    MPD_TRY(mpd_unit_list_functions(reader, unit));
    MPD_TRY(mpd_unit_index(reader, unit, true));
    for (size_t i = 0; i < unit->ranges.count; i++) {
        mpd_code_range range = unit->ranges.items[i];
        uint64_t address = MPD_MAX(range.low, count ? symbols[count - 1].address : 0);
        for (; address < range.high && address - range.low < 64 && count < MOST_SYMBOLS; count++) {
            symbols[count] = (mpd_symbol){.address = address++, .detail = MPD_WITH_LAYOUT};
            wanted[count] = &symbols[count];
        }
    }
    MPD_TRY(mpd_unit_resolve(reader, types, unit, wanted, count));
    for (size_t i = 0; i < count; i++) {
        const mpd_type *type = symbols[i].type;
        for (size_t j = 0; type && j < type->member_count; j++)
            require(type->members[j].offset + type->members[j].size <= type->size,
                    "a member lies inside its type", NULL);
    }
    return MPD_OK;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    span rest = {data, size};
    mpd_debug_info info = {.program.sections.path = "fuzzed",
                           .companions = {.lock = PTHREAD_MUTEX_INITIALIZER,
                                          .has_listed_files = true,
                                          .has_opened_packages = true}};
    mpd_debug_sections *sections = &info.program.sections;
    for (size_t i = 0; i < sizeof filled / sizeof *filled; i++) {
        span piece = next_piece(&rest);
        sections->of[filled[i]].size = piece.size;
        sections->of[filled[i]].data =
            piece.size ? memcpy(malloc(piece.size), piece.data, piece.size) : NULL;
    }
    info.common = info.program;
    mpd_error err = {0};
    mpd_unit_reader reader = {.info = &info, .err = &err};
    mpd_type_reader types = {.units = &reader};
    mpd_status status = mpd_unit_reader_open(&reader);
    size_t count =
        status == MPD_OK && !has_skeleton(&reader.program) ? reader.program.units.count : 0;
    for (size_t i = 0; i < count && status == MPD_OK; i++) {
        mpd_compile_unit unit = {.number = i};
        status = mpd_unit_outcome(&reader, resolve(&reader, &types, &unit));
        mpd_unit_close(&unit);
    }
    require(status == MPD_OK || strncmp(err.message, "fuzzed: ", 8) == 0, "an error names the file",
            &err);
    mpd_type_reader_free(&types);
    mpd_unit_reader_close(&reader);
    mpd_arena_free(&reader.results);
    for (size_t i = 0; i < MPD_DEBUG_SECTION_COUNT; i++)
        free((void *)sections->of[i].data);
    return 0;
}
