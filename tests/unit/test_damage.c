/* Damaged copies of a small .mpd file. */
#include "base/endian.h"
#include "format/mpd_layout.h"
#include "tests/support/support.h"

enum {
    MAX_FUNCTIONS = 64
};

/* A digest of everything that the lookup of each function gives. */
typedef struct answers {
    const mpd_profile *profile;
    size_t count;
    uint64_t guids[MAX_FUNCTIONS], records[MAX_FUNCTIONS], names[MAX_FUNCTIONS];
} answers;

static const uint64_t refused = 0;

static uint64_t mix(uint64_t digest, const void *data, size_t size) {
    return digest * 31 + mpd_checksum(size ? data : "", size);
}

static uint64_t digest_of_record(const mpd_profile *profile, uint64_t guid) {
    mpd_record *record;
    mpd_status status = mpd_profile_lookup(profile, guid, &record, NULL);
    if (status != MPD_OK)
        return status == MPD_E_NOT_FOUND ? 1 : refused;
    uint64_t digest = 2;
    const mpd_context *context;
    for (size_t i = 0; (context = mpd_record_context(record, i)); i++) {
        digest += mpd_context_id(context->frames, context->frame_count) + context->present;
        digest = mix(digest, context->counters, 8 * (size_t)MPD_COUNTER_COUNT);
    }
    const mpd_call_site *site;
    for (size_t i = 0; (site = mpd_record_call_site(record, i)); i++) {
        digest += mpd_context_id(site->frames, site->frame_count);
        digest = mix(digest, site->callees, 8 * site->callee_count);
    }
    mpd_record_free(record);
    return digest;
}

static uint64_t digest_of_name(const mpd_profile *profile, uint64_t guid) {
    const mpd_function *function;
    mpd_status status = mpd_profile_function(profile, guid, &function, NULL);
    if (status != MPD_OK)
        return status == MPD_E_NOT_FOUND ? 1 : refused;
    return mix(2, function->name, function->name ? strlen(function->name) : 0);
}

static bool learn(void *user, const mpd_function *function) {
    answers *known = user;
    ck_assert_uint_lt(known->count, MAX_FUNCTIONS);
    known->guids[known->count] = function->guid;
    known->records[known->count] = digest_of_record(known->profile, function->guid);
    known->names[known->count++] = digest_of_name(known->profile, function->guid);
    return true;
}

static bytes small_file(answers *known) {
    bytes text = read_file(SOURCE_DIR "/examples/store.yaml");
    mpd_profile *profile = open_text(text.data);
    bytes file = write_profile(profile, MPD_FORMAT_MPD);
    *known = (answers){.profile = profile};
    ASSERT_OK(mpd_profile_each_function(profile, learn, known, &err));
    mpd_profile_free(profile);
    free(text.data);
    return file;
}

/* Says which promise a damaged file breaks. Check's assertions are too slow for this many. */
static const char *broken_promise(const char *data, size_t size, const answers *known) {
    mpd_profile *profile;
    mpd_input input = {NULL, data, size, 1};
    if (mpd_merge(&profile, &input, 1, NULL, NULL) == MPD_OK)
        return "merge accepts it";
    if (mpd_profile_open_memory(&profile, data, size, NULL, NULL) != MPD_OK)
        return NULL;
    for (size_t i = 0; i < known->count; i++) {
        uint64_t record = digest_of_record(profile, known->guids[i]);
        uint64_t name = digest_of_name(profile, known->guids[i]);
        if ((record != refused && record != known->records[i]) ||
            (name != refused && name != known->names[i]))
            return "a lookup is wrong";
    }
    mpd_error err;
    if (mpd_profile_verify(profile, &err) == MPD_OK)
        return "verify accepts it";
    mpd_profile_free(profile);
    return strstr(err.message, "byte ") ? NULL : "verify does not say where";
}

/* With MPDATA_THOROUGH every byte takes all 255 other values; otherwise each bit is flipped. */
START_TEST(every_changed_byte_is_caught) {
    answers known;
    bytes file = small_file(&known);
    bool thorough = getenv("MPDATA_THOROUGH") != NULL;
    for (size_t at = 0; at < file.size; at++) {
        for (int change = 1; change < 256; change += thorough ? 1 : change) {
            file.data[at] = (char)(file.data[at] ^ change);
            const char *broken = broken_promise(file.data, file.size, &known);
            if (broken)
                ck_abort_msg("byte %zu ^ %d: %s", at, change, broken);
            file.data[at] = (char)(file.data[at] ^ change);
        }
    }
    free(file.data);
}
END_TEST

START_TEST(every_other_length_is_caught) {
    answers known;
    bytes file = small_file(&known);
    for (size_t size = 0; size <= file.size + 1; size++) {
        char *exact = memcpy(malloc(size + !size), file.data, size);
        const char *broken = size == file.size ? NULL : broken_promise(exact, size, &known);
        ck_assert_msg(!broken, "%zu bytes: %s", size, broken);
        free(exact);
    }
    free(file.data);
}
END_TEST

START_TEST(a_wrong_summary_with_good_checksums_is_caught) {
    answers known;
    bytes file = small_file(&known);
    uint8_t *data = (uint8_t *)file.data;
    size_t header_size =
        MPD_FIXED_HEADER_SIZE + mpd_load(data + MPD_MAGIC_SIZE + 4, 4) * MPD_SECTION_ROW_SIZE;
    uint8_t *row = data + MPD_FIXED_HEADER_SIZE + MPD_SECTION_NAME_SIZE;
    uint8_t *summary = data + header_size + 8;
    summary[8 + 8 * _i] ^= 1;
    mpd_store(row + 24, mpd_checksum(summary, mpd_load(row + 16, 8)), 8);
    mpd_store(data + header_size, mpd_checksum(data, header_size), 8);
    mpd_profile *profile;
    ASSERT_OK(mpd_profile_open_memory(&profile, file.data, file.size, NULL, &err));
    mpd_error err;
    ck_assert_int_eq(mpd_profile_verify(profile, &err), MPD_E_CORRUPT);
    ASSERT_CONTAINS(err.message, mpd_summary_field_label((mpd_summary_field)_i));
    mpd_profile_free(profile);
    free(file.data);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, every_changed_byte_is_caught);
    tcase_add_test(tests, every_other_length_is_caught);
    tcase_add_loop_test(tests, a_wrong_summary_with_good_checksums_is_caught, 0,
                        MPD_SUMMARY_COLD_DENSITY_BITS);
}
