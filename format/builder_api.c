/* The public face of the builder, which checks what its caller gives. */
#include "format/canonical.h"
#include "format/ids.h"

#include <mpdata/builder.h>

#include <ctype.h>
#include <string.h>

mpd_status mpd_builder_new(mpd_builder **out, mpd_error *err) {
    *out = mpd_new_array(mpd_builder, 1);
    MPD_TRY_ALLOC(*out, err);
    return MPD_OK;
}

void mpd_builder_free(mpd_builder *builder) {
    if (builder)
        mpd_builder_clear(builder);
    free(builder);
}

static mpd_status check_usable(const mpd_builder *builder, const void *argument, mpd_error *err) {
    if (!builder || !argument)
        return mpd_fail(err, MPD_E_MISUSE, "a builder, or what is given to it, is NULL");
    MPD_TRY_ALLOC(!builder->is_broken, err);
    return MPD_OK;
}

static mpd_status conclude(mpd_builder *builder, bool done, mpd_error *err) {
    builder->is_broken = !done;
    return done ? MPD_OK : mpd_out_of_memory(err);
}

static bool is_too_long(const char *text) {
    return text && strnlen(text, MPD_MAX_NAME_SIZE + 1) > MPD_MAX_NAME_SIZE;
}

mpd_status mpd_builder_add_function(mpd_builder *builder, const mpd_function *function,
                                    mpd_error *err) {
    MPD_TRY(check_usable(builder, function, err));
    if (is_too_long(function->name) || is_too_long(function->file))
        return mpd_fail(err, MPD_E_LIMIT,
                        "a function's name or file has more than the limit of %zu bytes",
                        MPD_MAX_NAME_SIZE);
    bool has_file = function->file && *function->file;
    mpd_function about = {function->guid, function->name, function->file,
                          has_file ? function->line : 0};
    return conclude(builder, mpd_builder_function(builder, &about) != MPD_NONE, err);
}

static mpd_status check_frames(const mpd_frame *frames, size_t count, mpd_error *err) {
    if (!frames || count == 0)
        return mpd_fail(err, MPD_E_MISUSE, "a context or a call site needs at least one frame");
    if (count > MPD_MAX_STACK_FRAMES)
        return mpd_fail(err, MPD_E_LIMIT, "a stack has more than the limit of %zu frames",
                        MPD_MAX_STACK_FRAMES);
    return MPD_OK;
}

static uint32_t add_stack(mpd_builder *builder, const mpd_frame *frames, size_t count) {
    uint32_t *locations = mpd_new_array(uint32_t, count);
    bool done = locations != NULL;
    for (size_t i = 0; done && i < count; i++) {
        mpd_location location = {
            mpd_builder_function(builder, &(mpd_function){.guid = frames[i].function}),
            frames[i].line_offset, frames[i].column, frames[i].is_inline};
        locations[i] =
            location.function == MPD_NONE ? MPD_NONE : mpd_builder_location(builder, location);
        done = locations[i] != MPD_NONE;
    }
    uint32_t stack = done ? mpd_builder_stack_of_locations(builder, locations, count) : MPD_NONE;
    free(locations);
    return stack;
}

mpd_status mpd_builder_add_context(mpd_builder *builder, const mpd_context *context,
                                   mpd_error *err) {
    MPD_TRY(check_usable(builder, context, err));
    MPD_TRY(check_frames(context->frames, context->frame_count, err));
    if (context->present > MPD_ALL_COUNTERS)
        return mpd_fail(err, MPD_E_MISUSE,
                        "a context has a counter that libmpdata %s does not know", mpd_version());
    if ((context->present && !context->counters) ||
        (context->histogram_size && !context->histogram) || context->histogram_size >= MPD_NONE)
        return mpd_fail(err, MPD_E_MISUSE,
                        "a context lacks the counters or the histogram that it says it has");
    mpd_counters counters = {.histogram = (uint64_t *)context->histogram,
                             .histogram_size = (uint32_t)context->histogram_size};
    for (int counter = 0; counter < MPD_COUNTER_COUNT; counter++) {
        if (context->present & MPD_COUNTER_BIT(counter))
            mpd_counters_set(&counters, (mpd_counter)counter, context->counters[counter]);
    }
    builder->tables.runs.kinds |= MPD_RUNS_PLAIN;
    uint32_t stack = add_stack(builder, context->frames, context->frame_count);
    return conclude(builder,
                    stack != MPD_NONE &&
                        mpd_builder_entry(builder, stack, MPD_USUAL_RECORDS, &counters, 1),
                    err);
}

mpd_status mpd_builder_add_call_site(mpd_builder *builder, uint64_t function,
                                     const mpd_call_site *site, mpd_error *err) {
    MPD_TRY(check_usable(builder, site, err));
    MPD_TRY(check_frames(site->frames, site->frame_count, err));
    if (site->callee_count && !site->callees)
        return mpd_fail(err, MPD_E_MISUSE, "a call site lacks the callees that it says it has");
    uint32_t record_of = mpd_builder_function(builder, &(mpd_function){.guid = function});
    uint32_t stack =
        record_of == MPD_NONE ? MPD_NONE : add_stack(builder, site->frames, site->frame_count);
    uint32_t row = stack == MPD_NONE ? MPD_NONE : mpd_builder_call_site(builder, stack, record_of);
    bool done = row != MPD_NONE;
    for (size_t i = 0; done && i < site->callee_count; i++)
        done = mpd_builder_callee(builder, row, site->callees[i]);
    return conclude(builder, done, err);
}

mpd_status mpd_builder_add_build_id(mpd_builder *builder, const char *hex, mpd_error *err) {
    MPD_TRY(check_usable(builder, hex, err));
    size_t size = strspn(hex, "0123456789abcdefABCDEF");
    if (hex[size] || size == 0 || size % 2 || size >= MPD_BUILD_ID_TEXT_SIZE)
        return mpd_fail(err, MPD_E_MISUSE, "a build id is 1 to %d bytes in hex",
                        MPD_MAX_BUILD_ID_SIZE);
    char lower[MPD_BUILD_ID_TEXT_SIZE] = "";
    for (size_t i = 0; i < size; i++)
        lower[i] = (char)tolower((unsigned char)hex[i]);
    return conclude(builder, mpd_builder_build_id(builder, lower), err);
}

mpd_status mpd_builder_add_profile(mpd_builder *builder, const mpd_profile *profile,
                                   uint64_t weight, const mpd_diagnostics *diagnostics,
                                   mpd_error *err) {
    MPD_TRY(check_usable(builder, profile, err));
    if (weight == 0)
        return mpd_fail(err, MPD_E_MISUSE, "a weight is at least 1");
    if (profile->pgo)
        return mpd_fail(err, MPD_E_UNSUPPORTED,
                        "a builder takes no PGO counters; open the profile without them, or merge "
                        "its file");
    MPD_TRY(mpd_profile_need_everything(profile, err));
    if (diagnostics && mpd_profile_is_file(profile))
        profile->loader->report_unknown(profile->loader, diagnostics);
    return conclude(builder, mpd_builder_absorb(builder, &profile->tables, weight), err);
}

mpd_status mpd_builder_finish(mpd_builder *builder, mpd_profile **out, mpd_error *err) {
    *out = NULL;
    MPD_TRY(check_usable(builder, out, err));
    mpd_status status = mpd_builder_to_profile(builder, out, err);
    mpd_builder_clear(builder);
    builder->is_broken = status != MPD_OK;
    if (status == MPD_OK)
        (*out)->origin.format = MPD_FORMAT_MIXED;
    return status;
}
