#include "tools/commands/sample/names.h"

#include "tools/cli/console.h"

location_text spell_location(mpd_sample_location location) {
    location_text out;
    if (location.discriminator)
        snprintf(out.text, sizeof out.text, "%" PRIu32 ".%" PRIu32, location.line_offset,
                 location.discriminator);
    else
        snprintf(out.text, sizeof out.text, "%" PRIu32, location.line_offset);
    return out;
}

const char *spell_context(mpd_buffer *buffer, const mpd_sample_function *function) {
    if (function->caller_count == 0)
        return function->name->text;
    buffer->count = 0;
    for (size_t i = 0; i < function->caller_count; i++) {
        const mpd_sample_caller *caller = &function->callers[i];
        mpd_put_format(buffer, "%s:%s @ ", caller->name->text,
                       spell_location(caller->location).text);
    }
    mpd_put(buffer, function->name->text, strlen(function->name->text) + 1);
    return buffer->failed ? "" : (const char *)buffer->items;
}

bool is_named(const mpd_sample_name *name, const char *text) {
    return strcmp(name->text, text) == 0 ||
           (name->is_hashed && name->guid == mpd_guid_verbatim(text));
}

int finish_spelling(mpd_buffer *buffer) {
    free(buffer->items);
    return buffer->failed ? fail_out_of_memory() : EXIT_OK;
}
