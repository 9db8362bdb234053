/* Sample profiles through the library's interface. */
#include "tests/support/support.h"

static const char nested[] = "main:900:2\n"
                             " 1: 500 b:20 a:20 c:30\n"
                             " 1: vtables V:3\n"
                             " 2.7: z:300\n"
                             "  1: 200\n"
                             "  2: y:100\n"
                             "   0: 100\n"
                             " 2.7: a:100\n"
                             "  1: 100\n"
                             "a:1000:0\n"
                             " 0: 100\n";

static const char contexts[] = "[main:3.1 @ f]:9:1\n 1: 9 g:2\n !CFGChecksum: 7\n !Attributes: 2\n"
                               "[f]:5:4\n 1: 5\n !CFGChecksum: 7\n";

static mpd_sample_profile *open_samples(const void *data, size_t size) {
    mpd_sample_profile *profile;
    ASSERT_OK(mpd_sample_merge(&profile, &(mpd_input){NULL, data, size, 1}, 1, NULL, &err));
    return profile;
}

static bytes written(const mpd_sample_profile *profile, mpd_sample_format format, uint32_t flags) {
    mpd_sample_write_options options = MPD_SAMPLE_WRITE_OPTIONS_INIT;
    options.format = format;
    options.flags = flags;
    bytes file;
    FILE *stream = open_memstream(&file.data, &file.size);
    ASSERT_OK(mpd_sample_write(profile, stream, &options, &err));
    fclose(stream);
    return file;
}

START_TEST(the_model_is_in_the_promised_order) {
    mpd_sample_profile *profile = open_samples(nested, strlen(nested));
    ck_assert(profile->kinds == 0 && profile->inputs_used == 1 && profile->function_count == 2);
    ck_assert(profile->file->format == MPD_SAMPLE_TEXT && !profile->file->summary);
    const char *const names[] = {"V", "a", "b", "c", "main", "y", "z"};
    ck_assert_uint_eq(profile->name_count, 7);
    for (size_t i = 0; i < 7; i++) {
        ck_assert_str_eq(profile->names[i]->text, names[i]);
        ck_assert(profile->names[i]->rank == i);
        ck_assert(profile->names[i]->guid == mpd_guid_verbatim(names[i]));
    }
    const mpd_sample_function *root = profile->functions[1];
    ck_assert(root->total == 900 && root->head == 2 && root->vtables->count == 3);
    ck_assert(root->inlinees->name == profile->functions[0]->name);
    ck_assert(root->inlinees->location.line_offset == 2);
    ck_assert(root->inlinees->location.discriminator == 7);
    char order[16] = "";
    size_t size = 0;
    for (size_t i = 0; i < root->lines->target_count; i++)
        order[size++] = *root->lines->targets[i].name->text;
    for (const mpd_sample_function *at = root; at; at = mpd_sample_next(root, at))
        order[size++] = *at->name->text;
    ck_assert_str_eq(order, "cabmazy");
    ck_assert_ptr_null(mpd_sample_next(root->inlinees, root->inlinees));
    mpd_sample_free(profile);
}

START_TEST(a_summary_has_llvms_cutoffs) {
    mpd_sample_profile *profile = open_samples(nested, strlen(nested));
    mpd_sample_summary *summary;
    ASSERT_OK(mpd_sample_summarize(&summary, profile, &err));
    ck_assert(summary->functions == 2 && summary->lines == 5 && summary->total_count == 1000);
    ck_assert(summary->max_count == 500 && summary->max_head == 2);
    const mpd_sample_cutoff expected[] = {
        {500000, 500, 1}, {600000, 200, 2}, {700000, 200, 2}, {800000, 100, 5}};
    ck_assert_uint_eq(summary->cutoff_count, 16);
    ck_assert_int_eq(memcmp(summary->cutoffs + 5, expected, sizeof expected), 0);
    mpd_sample_summary_free(summary);
    mpd_sample_free(profile);
}

START_TEST(a_weight_outdates_the_stored_summary) {
    mpd_sample_profile *profile = open_samples(nested, strlen(nested));
    bytes file = written(profile, MPD_SAMPLE_EXTENSIBLE, 0);
    mpd_sample_free(profile);
    ASSERT_OK(
        mpd_sample_merge(&profile, &(mpd_input){NULL, file.data, file.size, 3}, 1, NULL, &err));
    uint64_t threshold;
    ASSERT_OK(mpd_sample_threshold(profile, MPD_SAMPLE_HOT_CUTOFF, &threshold, &err));
    ck_assert_uint_eq(threshold, 300);
    mpd_sample_free(profile);
    free(file.data);
}

START_TEST(misuse_is_refused) {
    mpd_sample_profile *profile;
    mpd_input input = {NULL, nested, strlen(nested), 0};
    ck_assert(mpd_sample_merge(&profile, &input, 1, NULL, NULL) == MPD_E_MISUSE && !profile);
    input.weight = 1;
    mpd_sample_read_options reading = MPD_SAMPLE_READ_OPTIONS_INIT;
    reading.assumed_kinds = MPD_SAMPLE_CONTEXTS;
    ck_assert(mpd_sample_merge(&profile, &input, 1, &reading, NULL) == MPD_E_MISUSE);
    ASSERT_OK(mpd_sample_merge(&profile, NULL, 0, NULL, &err));
    mpd_sample_write_options writing = MPD_SAMPLE_WRITE_OPTIONS_INIT;
    writing.format = MPD_SAMPLE_GCC;
    ck_assert(mpd_sample_write(profile, stdout, &writing, NULL) == MPD_E_UNSUPPORTED);
    mpd_sample_free(profile);
}

START_TEST(the_calls_for_heap_profiles_say_what_the_file_is) {
    mpd_sample_profile *samples = open_samples(nested, strlen(nested));
    for (mpd_sample_format format = 0; format <= MPD_SAMPLE_TEXT; format++) {
        bytes file = written(samples, format, 0);
        ck_assert(mpd_sample_recognize(&(mpd_input){NULL, file.data, file.size, 1}));
        mpd_profile *profile;
        mpd_error err;
        ck_assert(mpd_profile_open_memory(&profile, file.data, file.size, NULL, &err) ==
                  MPD_E_UNSUPPORTED);
        ASSERT_CONTAINS(err.message, "sample profile");
        free(file.data);
    }
    mpd_sample_free(samples);
}

/* The copy has the exact size, so that a sanitizer sees a read past its end. */
static bool is_read(const char *data, size_t size) {
    void *copy = memcpy(malloc(size), data, size);
    mpd_sample_read_options options = MPD_SAMPLE_READ_OPTIONS_INIT;
    options.threads = 1;
    mpd_sample_profile *profile;
    mpd_error err;
    mpd_status status =
        mpd_sample_merge(&profile, &(mpd_input){"in", copy, size, 1}, 1, &options, &err);
    free(copy);
    if (status == MPD_OK)
        free(written(profile, MPD_SAMPLE_EXTENSIBLE, MPD_SAMPLE_WRITE_VTABLES).data);
    else if (strncmp(err.message, "in: byte ", 9) != 0 && strncmp(err.message, "in: line ", 9) != 0)
        ck_abort_msg("no position in: %s", err.message);
    mpd_sample_free(profile);
    return status == MPD_OK;
}

static const struct {
    const char *text;
    mpd_sample_format format;
    uint32_t flags;
} forms[] = {{nested, MPD_SAMPLE_TEXT, 0},
             {contexts, MPD_SAMPLE_TEXT, 0},
             {nested, MPD_SAMPLE_BINARY, 0},
             {nested, MPD_SAMPLE_EXTENSIBLE, MPD_SAMPLE_WRITE_VTABLES | MPD_SAMPLE_SPLIT},
             {contexts, MPD_SAMPLE_EXTENSIBLE, MPD_SAMPLE_HASH_NAMES},
             {contexts, MPD_SAMPLE_EXTENSIBLE, MPD_SAMPLE_COMPRESS}};

START_TEST(damage_to_any_byte_gets_an_answer) {
    mpd_sample_profile *profile = open_samples(forms[_i].text, strlen(forms[_i].text));
    bytes file = written(profile, forms[_i].format, forms[_i].flags);
    for (size_t at = 1; at < file.size; at++) {
        ck_assert_msg(!is_read(file.data, at) || forms[_i].format == MPD_SAMPLE_TEXT,
                      "a cut at %zu went unnoticed", at);
        for (const char *flip = "\x01\x20\x80\xff"; *flip; flip++) {
            file.data[at] = (char)(file.data[at] ^ *flip);
            is_read(file.data, file.size);
            file.data[at] = (char)(file.data[at] ^ *flip);
        }
    }
    ck_assert(is_read(file.data, file.size));
    free(file.data);
    mpd_sample_free(profile);
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, the_model_is_in_the_promised_order);
    tcase_add_test(tests, a_summary_has_llvms_cutoffs);
    tcase_add_test(tests, a_weight_outdates_the_stored_summary);
    tcase_add_test(tests, misuse_is_refused);
    tcase_add_test(tests, the_calls_for_heap_profiles_say_what_the_file_is);
    tcase_add_loop_test(tests, damage_to_any_byte_gets_an_answer, 0, sizeof forms / sizeof *forms);
}
