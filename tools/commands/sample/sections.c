/* The table of sections of an extensible sample profile. spec/sample.md explains the numbers. */
#include "base/arithmetic.h"
#include "tools/commands/sample/views.h"

#include <inttypes.h>

enum {
    ANY_SECTION = 0,
    SUMMARY = 1,
    NAMES = 2,
    SYMBOLS = 3,
    OFFSETS = 4,
    METADATA = 5,
    CONTEXTS = 6,
    FUNCTIONS = 32
};

#define OWN_FLAG(bit) ((uint64_t)1 << (32 + (bit)))

static const struct {
    uint64_t type;
    const char *label;
} types[] = {
    {0, "InvalidSection"},
    {SUMMARY, "ProfileSummarySection"},
    {NAMES, "NameTableSection"},
    {SYMBOLS, "ProfileSymbolListSection"},
    {OFFSETS, "FuncOffsetTableSection"},
    {METADATA, "FunctionMetadata"},
    {CONTEXTS, "CSNameTableSection"},
    {FUNCTIONS, "LBRProfileSection"},
};

static const struct {
    uint64_t type, flag, unless;
    const char *label;
} flags[] = {
    {ANY_SECTION, 1, 0, "compressed"},
    {ANY_SECTION, 2, 0, "flat"},
    {NAMES, OWN_FLAG(1), 0, "fixlenmd5"},
    {NAMES, OWN_FLAG(0), OWN_FLAG(1), "md5"},
    {NAMES, OWN_FLAG(2), 0, "uniq"},
    {SUMMARY, OWN_FLAG(0), 0, "partial"},
    {SUMMARY, OWN_FLAG(1), 0, "context"},
    {SUMMARY, OWN_FLAG(4), 0, "preInlined"},
    {SUMMARY, OWN_FLAG(2), 0, "fs-discriminator"},
    {OFFSETS, OWN_FLAG(0), 0, "ordered"},
    {METADATA, OWN_FLAG(0), 0, "probe"},
    {METADATA, OWN_FLAG(1), 0, "attr"},
};

static void print_section(FILE *stream, const mpd_sample_section *section) {
    const char *label = "UnknownSection";
    for (size_t i = 0; i < MPD_COUNT_OF(types); i++)
        if (types[i].type == section->type)
            label = types[i].label;
    fprintf(stream, "%s - Offset: %" PRIu64 ", Size: %" PRIu64 ", Flags: {", label, section->offset,
            section->size);
    const char *separator = "";
    for (size_t i = 0; i < MPD_COUNT_OF(flags); i++) {
        if ((flags[i].type == ANY_SECTION || flags[i].type == section->type) &&
            (section->flags & (flags[i].flag | flags[i].unless)) == flags[i].flag) {
            fprintf(stream, "%s%s", separator, flags[i].label);
            separator = ",";
        }
    }
    fputs("}\n", stream);
}

void print_sample_sections(FILE *stream, const mpd_sample_file *file) {
    uint64_t total = 0;
    for (size_t i = 0; i < file->section_count; i++) {
        print_section(stream, &file->sections[i]);
        total = mpd_add_saturating(total, file->sections[i].size);
    }
    fprintf(stream,
            "Header Size: %" PRIu64 "\nTotal Sections Size: %" PRIu64 "\nFile Size: %" PRIu64 "\n",
            file->section_count ? file->sections[0].offset : file->size, total, file->size);
}
