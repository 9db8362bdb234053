#include "tools/page/page.h"

#include "tools/page/data.h"
#include "tools/page/facts.h"
#include "tools/text/units.h"

#include <stdlib.h>

/* Made by html/embed.cmake. */
extern const unsigned char page_head[], page_tail[];

/* Without padding, which browsers do not need. NULL if memory ran out. */
static char *to_base64(const unsigned char *bytes, size_t size) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    size_t length = (size * 8 + 5) / 6;
    char *text = calloc(length + 1, 1);
    for (size_t i = 0; text && i < length; i++) {
        size_t at = i * 6 / 8;
        unsigned pair = (unsigned)bytes[at] << 8 | (at + 1 < size ? bytes[at + 1] : 0U);
        text[i] = digits[pair >> (10 - i * 6 % 8) & 63];
    }
    return text;
}

static void explain_folding(uint64_t folded) {
    if (folded)
        note("the page has %s smaller context%s only in its totals; filters such as --cold and "
             "--focus make room for them",
             human_count(folded).text, plural(folded));
}

static int write_entries(FILE *stream, page_entries *entries, const page_options *options) {
    page_data data;
    char *packed = pack_page_data(&data, entries) ? to_base64(data.bytes, data.size) : NULL;
    free(data.bytes);
    if (!packed)
        return fail_out_of_memory();

    json_writer json = {.stream = stream};
    fputs((const char *)page_head, stream);
    json_open_object(&json, NULL);
    json_page_facts(&json, entries, options);
    json_text(&json, "packed", packed);
    json_close_object(&json);
    fputs((const char *)page_tail, stream);
    free(packed);
    explain_folding(entries->folded_count);
    return EXIT_OK;
}

int write_page(FILE *stream, const view *from, const page_options *options) {
    page_sides sides = {.views = {[SIDE_NEW] = from, [SIDE_OLD] = options->base},
                        .count = options->base ? MAX_SIDES : 1};
    page_entries entries;
    int status = page_entries_make(&entries, &sides, options->classes, options->max_contexts);
    if (status == EXIT_OK)
        status = write_entries(stream, &entries, options);
    page_entries_free(&entries);
    return status;
}
