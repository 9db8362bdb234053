/* Frames without debug info, which are called bare. A recording keeps them for people to read, but
 * they could never match in a compiler. */
#ifndef MPD_FORMAT_BARE_FRAMES_H
#define MPD_FORMAT_BARE_FRAMES_H

#include "format/profile.h"

/* The function of a bare frame has the path of its module as its file. Its GUID is the complement
 * of that of its name, which marks it in every file and keeps it apart from a compiled namesake. */
mpd_function mpd_bare_function(const char *name, const char *module_path);
bool mpd_function_is_bare(const mpd_function *function);

/* Whether the module at this path is the loader, or a part of the C or C++ runtime. */
bool mpd_is_language_runtime(const char *path);

/* Fails, and says what is missing, unless every run of the profile counted accesses. */
mpd_status mpd_profile_require_classes(const mpd_profile *profile, mpd_error *err);

/* Replaces `*profile` by what a compiler should get: no bare frames, and one context for the stacks
 * that are equal without them. The result belongs to the original, and is the original unless that
 * has bare frames. A profile that lacks access counts is refused. */
mpd_status mpd_profile_for_compiler(const mpd_profile **profile, mpd_error *err);

#endif
