/* What a program says of its counters. An input is pieces: the records and the names for
 * correlation by the binary, then each of the debug sections below. */
#include "fuzz.h"
#include "pgo/read/program.h"
#include "reader/correlate/debug_probes.h"

static const mpd_debug_section filled[] = {MPD_DEBUG_INFO,        MPD_DEBUG_ABBREV, MPD_DEBUG_STR,
                                           MPD_DEBUG_STR_OFFSETS, MPD_DEBUG_ADDR,   MPD_DEBUG_LINE,
                                           MPD_DEBUG_LINE_STR};

/* In a block of its own, so that ASan sees its ends. */
static span next_copy(span *rest) {
    span piece = next_piece(rest);
    return (span){memcpy(malloc(MPD_MAX(piece.size, 1)), piece.data, piece.size), piece.size};
}

static void read_records(span records, span names, size_t choice) {
    const uint64_t header[20] = {choice & 1 ? 0xff6c70726f667281 : 0xff6c70726f665281,
                                 9 + choice % 3};
    mpd_cursor file = mpd_cursor_over(header, sizeof header, "", NULL);
    mpd_pgo_listing listing = {0};
    mpd_pgo_raw_layout layout;
    require(mpd_pgo_read_raw_layout(&listing, &file, &layout) == MPD_OK, "a header", NULL);
    mpd_pgo_program program = {0};
    mpd_pgo_program_sections sections = {.records =
                                             mpd_cursor_over(records.data, records.size, "", NULL),
                                         .names = mpd_cursor_over(names.data, names.size, "", NULL),
                                         .counters_address = 1};
    mpd_pgo_program_read(&program, &sections, layout);
    for (size_t i = 0; i < program.functions.count; i++)
        require(mpd_guid_verbatim(program.functions.items[i].name) ==
                    program.functions.items[i].guid,
                "a function has its own name", NULL);
    mpd_pgo_program_free(&program);
}

static bool check_probe(void *user, const mpd_pgo_probe *probe) {
    *(size_t *)user += strlen(probe->linkage_name ? probe->linkage_name : "") +
                       strlen(probe->file ? probe->file : "");
    require(strlen(probe->name) && probe->counter_count, "a probe is whole", NULL);
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    span rest = {data, size};
    span records = next_copy(&rest);
    span names = next_copy(&rest);
    read_records(records, names, size);
    free((void *)records.data);
    free((void *)names.data);

    mpd_debug_info info = {
        .program.sections.path = "fuzzed",
        .companions = {.neighbours = {"fuzzed", "fuzzed"}, .lock = PTHREAD_MUTEX_INITIALIZER}};
    mpd_debug_sections *sections = &info.program.sections;
    for (size_t i = 0; i < MPD_COUNT_OF(filled); i++) {
        span piece = next_copy(&rest);
        sections->of[filled[i]].data = piece.data;
        sections->of[filled[i]].size = piece.size;
    }
    size_t text_size = 0;
    mpd_error err = {0};
    mpd_probe_walk walk = {
        .counters_size = 1 << 20, .wants_places = true, .visit = check_probe, .user = &text_size};
    mpd_walk_opened_probes(&walk, &info, &err);
    mpd_companions_rest(&info.companions);
    for (size_t i = 0; i < MPD_COUNT_OF(filled); i++)
        free((void *)sections->of[filled[i]].data);
    return 0;
}
