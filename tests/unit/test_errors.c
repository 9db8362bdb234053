/* Functions that take a path: what they do with a good one, a missing one and a very long one. */
#include "tests/support/support.h"

#include <unistd.h>

static mpd_status use_path(int which, const char *path, mpd_error *err) {
    mpd_profile *profile = NULL;
    mpd_module *module = NULL;
    mpd_output *output = NULL;
    mpd_read_options options = MPD_READ_OPTIONS_INIT;
    switch (which) {
    case 0:
        return mpd_profile_open(&profile, path, NULL, err);
    case 1:
        return mpd_merge(&profile, &(mpd_input){.path = path, .weight = 1}, 1, NULL, err);
    case 2:
        return mpd_module_open(&module, path, err);
    case 3:
        return mpd_output_open(&output, path, err);
    case 4:
        options.binaries = &path;
        options.binary_count = 1;
        return mpd_merge(&profile, NULL, 0, &options, err);
    case 5:
        options.binary_dirs = &path;
        options.binary_dir_count = 1;
        return mpd_merge(&profile, NULL, 0, &options, err);
    default:
        profile = open_text("HeapProfileRecords: []");
        mpd_status status = mpd_profile_save(profile, path, NULL, err);
        mpd_profile_free(profile);
        return status;
    }
}

enum {
    WAYS_TO_USE_A_PATH = 7
};

START_TEST(a_null_path_is_misuse) {
    mpd_error err;
    ck_assert_int_eq(use_path(_i, NULL, &err), MPD_E_MISUSE);
    ASSERT_CONTAINS(err.message, "path");
}
END_TEST

START_TEST(a_long_path_leaves_room_for_the_cause) {
    char path[3000] = "";
    for (size_t i = 0; i + 1 < sizeof path; i++)
        path[i] = i % 100 ? 'x' : '/';
    mpd_error err;
    ck_assert_int_eq(use_path(_i, path, &err), MPD_E_IO);
    ASSERT_CONTAINS(err.message, "/xxxx");
    ASSERT_CONTAINS(err.message, "No such file or directory");
}
END_TEST

START_TEST(saving_writes_the_streams_bytes_or_keeps_the_old_file) {
    char path[] = "/tmp/mpdata-test-XXXXXX";
    close(mkstemp(path));
    bytes text = random_yaml(1, 20);
    mpd_profile *profile = open_text(text.data);
    bytes expected = write_profile(profile, MPD_FORMAT_MPD);
    ASSERT_OK(mpd_profile_save(profile, path, NULL, &err));

    mpd_write_options impossible = MPD_WRITE_OPTIONS_INIT;
    impossible.format = MPD_FORMAT_RAW;
    ck_assert_int_eq(mpd_profile_save(profile, path, &impossible, NULL), MPD_E_MISUSE);
    bytes saved = read_file(path);
    ck_assert_uint_eq(saved.size, expected.size);
    ck_assert_mem_eq(saved.data, expected.data, saved.size);
    unlink(path);
    mpd_profile_free(profile);
    free(saved.data);
    free(expected.data);
    free(text.data);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_null_path_is_misuse, 0, WAYS_TO_USE_A_PATH);
    tcase_add_loop_test(tests, a_long_path_leaves_room_for_the_cause, 0, WAYS_TO_USE_A_PATH);
    tcase_add_test(tests, saving_writes_the_streams_bytes_or_keeps_the_old_file);
}
