/* Making a profile out of your own data, and out of profiles that are already open.
 *
 * A builder copies what it is given, and combines what is equal as a merge does, so order does not
 * matter. It belongs to one thread at a time. An invalid argument leaves it as it was; after
 * MPD_E_NOMEM it can only be freed. Of the structs, it reads only the fields of release 1.0. */
#ifndef MPDATA_BUILDER_H
#define MPDATA_BUILDER_H

#include <mpdata/profile.h>

typedef struct mpd_builder mpd_builder;

MPD_API mpd_status mpd_builder_new(mpd_builder **out, mpd_error *err);
MPD_API void mpd_builder_free(mpd_builder *builder);

/* Gives a GUID its name, and perhaps its file and first line. Frames need no such call. */
MPD_API mpd_status mpd_builder_add_function(mpd_builder *builder, const mpd_function *function,
                                            mpd_error *err);

/* A stack of at least one frame, the counters whose bits are set in `present`, and perhaps a
 * histogram. The context joins the records of the functions of its first call. */
MPD_API mpd_status mpd_builder_add_context(mpd_builder *builder, const mpd_context *context,
                                           mpd_error *err);

/* Adds a call site to the record of the function with this GUID. The compiler follows a context
 * only through calls that have one. Callees may come in any order. */
MPD_API mpd_status mpd_builder_add_call_site(mpd_builder *builder, uint64_t function,
                                             const mpd_call_site *site, mpd_error *err);

/* From 1 to 32 bytes, in hex. */
MPD_API mpd_status mpd_builder_add_build_id(mpd_builder *builder, const char *hex, mpd_error *err);

/* Adds everything in a profile `weight` times, from 1. `diagnostics`, which may be NULL, is told of
 * sections of its file that this release does not know and leaves out. */
MPD_API mpd_status mpd_builder_add_profile(mpd_builder *builder, const mpd_profile *profile,
                                           uint64_t weight, const mpd_diagnostics *diagnostics,
                                           mpd_error *err);

/* Moves the data into a new profile, and leaves the builder empty. */
MPD_API mpd_status mpd_builder_finish(mpd_builder *builder, mpd_profile **out, mpd_error *err);

#endif
