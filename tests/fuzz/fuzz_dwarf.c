/* Line programs, range lists and packages' indexes. An input is pieces: 8 bytes that say
 * where to look, then each of the sections below. */
#include "fuzz.h"
#include "reader/symbolize/dwarf/lines.h"
#include "reader/symbolize/dwarf/package.h"
#include "reader/symbolize/dwarf/ranges.h"

static const mpd_debug_section filled[] = {MPD_DEBUG_LINE,   MPD_DEBUG_LINE_STR, MPD_DEBUG_ADDR,
                                           MPD_DEBUG_RANGES, MPD_DEBUG_RNGLISTS, MPD_DEBUG_CU_INDEX,
                                           MPD_DEBUG_INFO};

static void read_lines(const mpd_debug_sections *sections) {
    mpd_line_table table;
    mpd_line_walk walk = {0};
    mpd_arena storage = {0};
    const mpd_line_sequence *found = NULL;
    size_t count = 0;
    if (mpd_line_table_open(&table, sections, sections, 0, "/source", NULL) == MPD_OK &&
        mpd_line_table_sequences(&table, UINT64_MAX, &found, &count, NULL) == MPD_OK) {
        for (size_t i = 0; i < table.sequences.count; i++) {
            const mpd_line_sequence *sequence = &table.sequences.items[i];
            const char *path = NULL;
            uint64_t address = sequence->first.address / 2 + sequence->end / 2;
            const mpd_line_row *row = mpd_line_table_row(&table, sequence, address, &walk);
            if (row) {
                require(row->address <= address, "a row starts at or before its address", NULL);
                mpd_line_table_path(&table, row->file, &storage, &path, NULL);
            }
        }
    }
    mpd_arena_free(&storage);
    mpd_line_table_free(&table);
}

static void read_ranges(const mpd_debug_sections *sections, const uint8_t *choice) {
    mpd_addressing unit = {.program = sections,
                           .lists = sections,
                           .version = choice[0] & 1 ? 5 : 4,
                           .address_size = choice[0] & 2 ? 4 : 8,
                           .offset_size = choice[0] & 4 ? 8 : 4,
                           .first_address = choice[1],
                           .list_table = choice[2],
                           .list_shift = choice[3]};
    mpd_code_ranges ranges = {0};
    mpd_ranges_add_list(&ranges, &unit, choice[4], choice[0] & 8, 0, NULL);
    for (size_t i = 0; i < ranges.count; i++)
        require(ranges.items[i].low < ranges.items[i].high, "no range is empty", NULL);
    mpd_ranges_sort(&ranges);
    mpd_ranges_find(&ranges, choice[5], &(size_t){choice[4]});
    free(ranges.items);
}

static void find_unit(const mpd_debug_sections *sections, uint64_t id) {
    mpd_debug_sections unit;
    if (mpd_package_find(sections, MPD_DEBUG_CU_INDEX, id, &unit, NULL) != MPD_OK || !unit.path)
        return;
    for (size_t i = 0; i < MPD_DEBUG_SECTION_COUNT; i++)
        require(!unit.of[i].size || (unit.of[i].data >= sections->of[i].data &&
                                     unit.of[i].data + unit.of[i].size <=
                                         sections->of[i].data + sections->of[i].size),
                "a unit lies inside its package", NULL);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    span rest = {data, size};
    if (next_piece(&rest).size != 8)
        return -1;
    mpd_debug_sections sections = {.path = "fuzzed"};
    for (size_t i = 0; i < sizeof filled / sizeof *filled; i++) {
        span piece = next_piece(&rest);
        sections.of[filled[i]].size = piece.size;
        sections.of[filled[i]].data =
            piece.size ? memcpy(malloc(piece.size), piece.data, piece.size) : NULL;
    }
    read_lines(&sections);
    read_ranges(&sections, data);
    find_unit(&sections, mpd_load(data, 8));
    for (size_t i = 0; i < MPD_DEBUG_SECTION_COUNT; i++)
        free((void *)sections.of[i].data);
    return 0;
}
