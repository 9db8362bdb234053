/* A builder makes a profile from your own data, from profiles that are already open, or from
 * both.
 *
 * It copies everything that you give it. It adds up equal contexts as a merge does, so the order
 * of the calls does not matter. Only one thread at a time may use a builder. A call with an
 * invalid argument leaves the builder unchanged, but after MPD_E_NOMEM the builder can only be
 * freed. In the structs that you pass, it reads only the fields that release 1.0 had. */
#ifndef MPDATA_BUILDER_H
#define MPDATA_BUILDER_H

#include <mpdata/profile.h>

typedef struct mpd_builder mpd_builder;

MPD_API mpd_status mpd_builder_new(mpd_builder **out, mpd_error *err);
MPD_API void mpd_builder_free(mpd_builder *builder);

/* Records the name of the function with a GUID, and its file and first line if they are given.
 * This call is optional: a frame may use a GUID that has no name. */
MPD_API mpd_status mpd_builder_add_function(mpd_builder *builder, const mpd_function *function,
                                            mpd_error *err);

/* Adds a context: a call stack that allocated, with its counters. The stack must have at least
 * one frame. Only the counters whose bits are set in `present` are read, and the histogram is
 * optional.
 *
 * A profile keeps a record for each function, in which the compiler looks for that function's
 * allocations. The context is put into the record of its first frame's function. If that frame
 * is inlined, it is also put into the records of the functions that the frame is inlined into. */
MPD_API mpd_status mpd_builder_add_context(mpd_builder *builder, const mpd_context *context,
                                           mpd_error *err);

/* Adds a call site to the record of the function that has this GUID. The compiler can follow a
 * context from its allocation through its callers only as far as each call has a call site. The
 * site's callees may be in any order. */
MPD_API mpd_status mpd_builder_add_call_site(mpd_builder *builder, uint64_t function,
                                             const mpd_call_site *site, mpd_error *err);

/* Records the build id of a profiled binary. It has from 1 to 32 bytes, written in hex. */
MPD_API mpd_status mpd_builder_add_build_id(mpd_builder *builder, const char *hex, mpd_error *err);

/* Adds the whole of a profile `weight` times. The weight must be at least 1. If the profile's
 * file has sections that this release does not know, they are left out and reported to
 * `diagnostics`, which may be NULL. */
MPD_API mpd_status mpd_builder_add_profile(mpd_builder *builder, const mpd_profile *profile,
                                           uint64_t weight, const mpd_diagnostics *diagnostics,
                                           mpd_error *err);

/* Moves the data into a new profile, and leaves the builder empty. */
MPD_API mpd_status mpd_builder_finish(mpd_builder *builder, mpd_profile **out, mpd_error *err);

#endif
