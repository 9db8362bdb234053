#include "tests/support/support.h"

#include <inttypes.h>

static const char one_cold_context[] =
    "HeapProfileRecords: [{GUID: f, AllocSites: ["
    "{Callstack: [{Function: f, LineOffset: 1, Column: 1, IsInlineFrame: false}],"
    " MemInfoBlock: {AllocCount: 1, TotalSize: 64, TotalLifetime: 300000}}]}]";

START_TEST(logs_can_be_bytes) {
    char line[160];
    int size = snprintf(line, sizeof line,
                        "MemProf hinting: Total size for full allocation context hash %" PRIu64
                        " and single alloc type cold: 64",
                        mpd_context_id(&(mpd_frame){mpd_guid("f"), 1, 1, false}, 1));
    mpd_input logs[] = {{.data = "", .data_size = 0}, {.data = line, .data_size = (size_t)size}};
    mpd_profile *profile = open_text(one_cold_context);
    for (size_t count = 1; count <= 2; count++) {
        mpd_audit *audit;
        ASSERT_OK(mpd_audit_inputs(&audit, profile, logs, count, NULL, &err));
        ck_assert_uint_eq(mpd_audit_get_totals(audit)->cold_bytes_hinted, count == 2 ? 64 : 0);
        mpd_audit_free(audit);
    }
    mpd_profile_free(profile);
}
END_TEST

START_TEST(an_error_in_bytes_has_their_label) {
    mpd_input log = {.path = "build 7", .data = "\37\213\10", .data_size = 3};
    mpd_profile *profile = open_text(one_cold_context);
    mpd_audit *audit;
    mpd_error error;
    ck_assert_int_eq(mpd_audit_inputs(&audit, profile, &log, 1, NULL, &error), MPD_E_CORRUPT);
    ASSERT_CONTAINS(error.message, "build 7: the gzip data is cut short");
    mpd_profile_free(profile);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, logs_can_be_bytes);
    tcase_add_test(tests, an_error_in_bytes_has_their_label);
}
