/* A short notation for the matcher's tests.
 *
 * A frame is a function of one letter, then optionally "+OFFSET" and ":COLUMN" (both default to 1)
 * and "*" if it is inlined. A profile is contexts such as "a w x cold 900", separated by ";". A
 * module is functions such as "w: a @ w, new @ a w", separated by ";": each call is a callee, "@"
 * and its frames. "!" after a function makes it always-inline, and after a callee an invoke. */
#ifndef MPDATA_TESTS_SUPPORT_MATCH_SUPPORT_H
#define MPDATA_TESTS_SUPPORT_MATCH_SUPPORT_H

#include <mpdata/mpdata.h>

/* The order of the frames that the tests use, by stack id: a z b x c y w m. */
#define MIXED_PROFILE "a w x cold 900; a w y notcold 60; a w z notcold 40; a m notcold 200"

typedef struct match_case {
    mpd_profile *profile;
    mpd_module *module;
    mpd_match *match;
} match_case;

mpd_profile *profile_from_notation(const char *notation);
mpd_module *module_from_notation(const char *notation);

/* `module` may be NULL. */
match_case run_match(const char *profile, const char *module, const mpd_match_options *options);
void free_case(match_case *subject);

uint64_t id_of(const char *frame);

/* A hint's name, or entries such as "a w x cold 900; a w y notcold", with the bytes of any sizes.
 * Frames must have the default position. The text lasts until the next call. */
const char *decision_text(const mpd_decision *decision);

/* Each allocation's frames and decision, as "a w = cold", separated by " | ". */
const char *allocations_text(const mpd_match *match);

/* Matches, and compares allocations_text with `expected`. */
void expect_match(const char *profile, const char *module, const mpd_match_options *options,
                  const char *expected);

#endif
