#include "tests/support/support.h"

#include "base/blake3.h"

#include <unistd.h>

START_TEST(guids_are_llvms) {
    ck_assert_uint_eq(mpd_guid("main"), 0xdb956436e78dd5faU);
    ck_assert_uint_eq(mpd_guid("_Z3foov"), 0x7f8d88fcc70a347bU);
    ck_assert_uint_eq(mpd_guid("foo.llvm.123"), 0x5cf8c24cdb18bdacU);
    ck_assert_uint_eq(mpd_guid("f.part.0.llvm.7"), mpd_guid_verbatim("f"));
    ck_assert_uint_eq(mpd_guid("f.llvm.7.part.0"), mpd_guid_verbatim("f.llvm.7"));
    ck_assert_uint_eq(mpd_guid("f.__uniq.1.cold"), mpd_guid_verbatim("f.__uniq.1.cold"));
}
END_TEST

START_TEST(context_ids_are_llvms) {
    mpd_frame frames[200] = {{mpd_guid("_Z3foov"), 1, 10, true}};
    for (uint32_t i = 1; i < 200; i++)
        frames[i] = (mpd_frame){mpd_guid("main"), i, 7, false};
    ck_assert_uint_eq(mpd_context_id(frames, 0), 0xa6a1f9f5b94913afU);
    ck_assert_uint_eq(mpd_context_id(frames, 1), 0x25ebc19fc3f7d9a0U);
    ck_assert_uint_eq(mpd_context_id(frames, 2), 0x05258df58f450fffU);
    ck_assert_uint_eq(mpd_context_id(frames, 200), 0x6822e0852ddef804U);
}
END_TEST

static const size_t sizes[] = {0, 1, 63, 64, 65, 1023, 1024, 1025, 2048, 2049, 3072, 7169, 102400};

START_TEST(blake3_agrees_with_b3sum) {
    char path[] = "/tmp/mpdata-blake3-XXXXXX";
    FILE *file = fdopen(mkstemp(path), "wb");
    mpd_blake3 hash;
    mpd_blake3_start(&hash);
    uint64_t state = sizes[_i];
    for (size_t i = 0; i < sizes[_i]; i++) {
        uint8_t byte = random_below(&state, 256);
        putc(byte, file);
        mpd_blake3_add(&hash, &byte, 1);
    }
    fclose(file);
    char line[128];
    snprintf(line, sizeof line, "b3sum --length 8 %s", path);
    FILE *peer = popen(line, "r"); /* NOLINT(cert-env33-c) */
    ck_assert_ptr_nonnull(fgets(line, sizeof line, peer));
    pclose(peer);
    unlink(path);
    ck_assert_uint_eq(mpd_blake3_finish(&hash), __builtin_bswap64(strtoull(line, NULL, 16)));
}
END_TEST

START_TEST(escaping_keeps_text_and_defuses_the_rest) {
    char out[64];
    ck_assert_uint_eq(mpd_escape(out, sizeof out, "é\033[1m\xff\xc0\x80\n"), 25);
    ck_assert_str_eq(out, "é\\x1b[1m\\xff\\xc0\\x80\\x0a");
    ck_assert_uint_eq(mpd_escape(out, 4, "ab\033c"), 7);
    ck_assert_str_eq(out, "ab");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, guids_are_llvms);
    tcase_add_test(tests, context_ids_are_llvms);
    tcase_add_loop_test(tests, blake3_agrees_with_b3sum, 0, sizeof sizes / sizeof *sizes);
    tcase_add_test(tests, escaping_keeps_text_and_defuses_the_rest);
}
