#include "format/module.h"

#include "base/sized_options.h"
#include "format/limits.h"

#include <string.h>

#define KNOWN_CALL_FLAGS (2 * (uint64_t)MPD_CALL_NO_INLINE - 1)
#define KNOWN_FUNCTION_FLAGS (2 * (uint64_t)MPD_FUNCTION_DISCARDABLE - 1)

mpd_status mpd_module_new(mpd_module **out, mpd_error *err) {
    *out = calloc(1, sizeof **out);
    MPD_TRY_ALLOC(*out, err);
    return MPD_OK;
}

void mpd_module_free(mpd_module *module) {
    if (!module)
        return;
    free(module->functions.items);
    free(module->calls.items);
    mpd_intern_free(&module->definitions);
    mpd_intern_free(&module->strings);
    mpd_arena_free(&module->storage);
    free(module);
}

uint32_t mpd_module_find_function(const mpd_module *module, const char *name) {
    return name ? mpd_intern_find(&module->definitions, name, strlen(name)) : MPD_NONE;
}

static mpd_status check_flags(uint64_t flags, uint64_t known, mpd_error *err) {
    if (flags & ~known)
        return mpd_fail(err, MPD_E_UNSUPPORTED,
                        "a flag is set that libmpdata %s does not know; upgrade the library",
                        mpd_version());
    return MPD_OK;
}

mpd_status mpd_module_add_function(mpd_module *module, const char *name, uint64_t flags,
                                   mpd_error *err) {
    if (!name)
        return mpd_fail(err, MPD_E_MISUSE, "a function needs a name");
    MPD_TRY(check_flags(flags, KNOWN_FUNCTION_FLAGS, err));
    if (mpd_module_find_function(module, name) != MPD_NONE)
        return mpd_fail(err, MPD_E_MISUSE, "the module already defines '%s'", name);
    MPD_TRY_ALLOC(mpd_vec_reserve(&module->functions, 1), err);
    const char *copy = mpd_intern_text(&module->definitions, name);
    MPD_TRY_ALLOC(copy, err);
    module->functions.items[module->functions.count++] =
        (mpd_module_function){copy, flags, {(uint32_t)module->calls.count, 0}};
    return MPD_OK;
}

mpd_status mpd_take_call(mpd_module_call *call, const mpd_module_call *given, mpd_error *err) {
    *call = (mpd_module_call)MPD_MODULE_CALL_INIT;
    MPD_TRY(mpd_take_options(call, given, err));
    MPD_TRY(check_flags(call->flags, KNOWN_CALL_FLAGS, err));
    if (call->frame_count > MPD_MAX_STACK_FRAMES)
        return mpd_fail(err, MPD_E_LIMIT, "a call has more than %zu frames", MPD_MAX_STACK_FRAMES);
    for (size_t i = 0; i < call->frame_count; i++) {
        if (!call->frames || !call->frames[i].function)
            return mpd_fail(err, MPD_E_MISUSE, "each frame of a call needs a function name");
    }
    return MPD_OK;
}

static bool keep_text(mpd_module *module, const char **text) {
    if (!*text)
        return true;
    *text = mpd_intern_text(&module->strings, *text);
    return *text != NULL;
}

mpd_status mpd_module_add_call(mpd_module *module, const mpd_module_call *call, mpd_error *err) {
    mpd_module_call kept;
    MPD_TRY(mpd_take_call(&kept, call, err));
    if (module->functions.count == 0)
        return mpd_fail(err, MPD_E_MISUSE, "add a function before its calls");
    if (module->calls.count == MPD_NONE - 1)
        return mpd_fail(err, MPD_E_LIMIT, "the module has too many calls");
    mpd_debug_frame *frames = mpd_arena_array(&module->storage, mpd_debug_frame, kept.frame_count);
    MPD_TRY_ALLOC(frames && keep_text(module, &kept.callee), err);
    for (size_t i = 0; i < kept.frame_count; i++) {
        frames[i] = kept.frames[i];
        MPD_TRY_ALLOC(keep_text(module, &frames[i].function) && keep_text(module, &frames[i].file),
                      err);
    }
    kept.frames = frames;
    MPD_TRY_ALLOC(mpd_vec_push(&module->calls, kept), err);
    module->functions.items[module->functions.count - 1].calls.count++;
    return MPD_OK;
}
