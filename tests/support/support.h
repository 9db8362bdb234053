/* What the unit tests share. Helpers fail the test instead of returning errors. */
#ifndef MPDATA_TESTS_SUPPORT_SUPPORT_H
#define MPDATA_TESTS_SUPPORT_SUPPORT_H

#include <mpdata/mpdata.h>

#include <check.h>
#include <stdlib.h>
#include <string.h>

/* Each test file defines this; support.c has main. */
void add_tests(TCase *tests);

/* `call` is given `&err`. */
#define ASSERT_OK(call)                                                                            \
    do {                                                                                           \
        mpd_error err = {0};                                                                       \
        mpd_status asserted = (call);                                                              \
        ck_assert_msg(asserted == MPD_OK, "%s", err.message);                                      \
    } while (0)

#define ASSERT_CONTAINS(text, part)                                                                \
    ck_assert_msg(strstr(text, part), "'%s' is not in '%.900s'", part, text)

/* Allocated, with a NUL after it. */
typedef struct bytes {
    char *data;
    size_t size;
} bytes;

/* The text must outlive the profile only if it is a .mpd file. */
mpd_profile *open_text(const char *yaml);
bytes write_profile(const mpd_profile *profile, mpd_format format);
bytes read_file(const char *path);

/* Seeded; the same on every machine. */
uint64_t random_below(uint64_t *state, uint64_t limit);

/* A YAML profile over a few functions, so that profiles from different seeds overlap. It has usual
 * and unusual records, absent counters, call sites, callees and data accesses. */
bytes random_yaml(uint64_t seed, int contexts);

#endif
