/* The format of GCC's AutoFDO, in the version that LLVM reads. */
#include "format/limits.h"
#include "sample/layout.h"
#include "sample/read/binary.h"
#include "sample/read/readers.h"

#define NAMES_TAG UINT32_C(0xaa000000)
#define FUNCTIONS_TAG UINT32_C(0xac000000)

enum {
    WORD = 4,
    CALL_TARGETS = 7 /* the only kind of value */
};

typedef struct gcc_reader {
    mpd_sample_listing *listing;
    mpd_cursor file;
    mpd_intern texts;  /* numbered as the listing's names, which are distinct */
    mpd_u32s names;    /* the listing's index for each of the file's */
    bool *has_samples; /* by the listing's index */
} gcc_reader;

typedef struct open_function {
    uint32_t index;
    size_t inlinees_left;
} open_function;

/* Returns the number of items. The length of a section is not to be relied on. */
static size_t start_section(mpd_cursor *file, uint32_t tag, const char *part) {
    file->part = part;
    uint32_t found = mpd_cursor_u32(file);
    if (found != tag)
        mpd_cursor_set_failure(file, "its tag is 0x%08" PRIx32 " and not 0x%08" PRIx32, found, tag);
    mpd_cursor_u32(file);
    return mpd_cursor_fit(file, mpd_cursor_u32(file), WORD);
}

static mpd_status read_names(gcc_reader *self) {
    mpd_cursor *file = &self->file;
    for (size_t left = start_section(file, NAMES_TAG, "the table of names"); left; left--) {
        size_t words = 0;
        while (!words && file->status == MPD_OK)
            words = mpd_cursor_u32(file);
        const char *text = (const char *)mpd_cursor_bytes(file, words * WORD);
        if (!text)
            return file->status;
        size_t size = strnlen(text, words * WORD);
        if (size > MPD_MAX_NAME_SIZE)
            return mpd_cursor_fail(file, "a name is longer than the limit of 1 MiB");
        uint32_t name = mpd_intern_add(&self->texts, text, size);
        MPD_TRY_ALLOC(name != self->listing->names.count ||
                          mpd_list_name(self->listing, (mpd_listed_name){text, size}),
                      file->err);
        MPD_TRY_ALLOC(name != MPD_NONE && mpd_vec_push(&self->names, name), file->err);
    }
    return file->status;
}

static uint32_t name_at(gcc_reader *self, uint64_t index) {
    index = mpd_cursor_below(&self->file, index, self->names.count, "the index of a name");
    return index < self->names.count ? self->names.items[index] : 0;
}

static uint64_t read_location(mpd_cursor *file) {
    uint32_t both = mpd_cursor_u32(file);
    return mpd_pair(both >> 16, both & 0xffff);
}

static void add_to_total(mpd_sample_listing *listing, uint32_t function, uint64_t count) {
    uint64_t *total = &listing->functions.items[function].total;
    listing->saturated |= count > UINT64_MAX - *total;
    *total = mpd_add_saturating(*total, count);
}

static mpd_status read_line(gcc_reader *self, uint32_t function, bool is_kept) {
    mpd_cursor *file = &self->file;
    mpd_sample_listing *listing = self->listing;
    uint64_t location = read_location(file);
    size_t targets = mpd_cursor_fit(file, mpd_cursor_u32(file), 5 * (size_t)WORD);
    uint64_t count = mpd_cursor_u64(file);
    if (is_kept) {
        add_to_total(listing, function, count);
        MPD_TRY_ALLOC(mpd_list_count(listing, function, location, MPD_CELL_LINE, 0, count),
                      file->err);
    }
    for (; targets; targets--) {
        if (mpd_cursor_u32(file) != CALL_TARGETS)
            return mpd_cursor_fail(file, "a value is not a call target");
        uint32_t name = name_at(self, mpd_cursor_u64(file));
        count = mpd_cursor_u64(file);
        MPD_TRY_ALLOC(!is_kept ||
                          mpd_list_count(listing, function, location, MPD_CELL_TARGET, name, count),
                      file->err);
    }
    return file->status;
}

static mpd_status read_body(gcc_reader *self, mpd_listed_function function, bool is_kept,
                            open_function *out) {
    mpd_cursor *file = &self->file;
    out->index = mpd_list_function(self->listing, function);
    MPD_TRY_ALLOC(out->index != MPD_NONE, file->err);
    size_t lines = mpd_cursor_fit(file, mpd_cursor_u32(file), 4 * (size_t)WORD);
    out->inlinees_left = mpd_cursor_fit(file, mpd_cursor_u32(file), 4 * (size_t)WORD);
    for (; lines; lines--)
        MPD_TRY(read_line(self, out->index, is_kept));
    return file->status;
}

/* The file holds no totals. It repeats a function for each of its aliases, and then only the head
 * counts again. */
static mpd_status read_function(gcc_reader *self) {
    mpd_cursor *file = &self->file;
    mpd_sample_listing *listing = self->listing;
    mpd_listed_function root = {.parent = MPD_NONE, .head = mpd_cursor_u64(file)};
    root.name = name_at(self, mpd_cursor_u32(file));
    bool is_kept = !self->has_samples[root.name];
    open_function open[MPD_SAMPLE_MAX_DEPTH + 1];
    MPD_TRY(read_body(self, root, is_kept, open));
    for (size_t top = 0; top || open->inlinees_left;) {
        if (!open[top].inlinees_left) {
            uint64_t total = listing->functions.items[open[top--].index].total;
            add_to_total(listing, open[top].index, total);
            continue;
        }
        if (top == MPD_SAMPLE_MAX_DEPTH)
            return mpd_sample_too_deep(file);
        open[top].inlinees_left--;
        mpd_listed_function inlinee = {.parent = open[top].index, .location = read_location(file)};
        inlinee.name = name_at(self, mpd_cursor_u32(file));
        MPD_TRY(read_body(self, inlinee, is_kept, &open[++top]));
    }
    self->has_samples[root.name] |= listing->functions.items[open->index].total != 0;
    return MPD_OK;
}

/* The sections after the functions, module groups and the working set, mean nothing to LLVM. */
static mpd_status read_sections(gcc_reader *self) {
    mpd_cursor *file = &self->file;
    mpd_cursor_bytes(file, strlen(MPD_SAMPLE_GCC_MAGIC) + WORD);
    MPD_TRY(file->status);
    MPD_TRY(read_names(self));
    self->has_samples = mpd_new_array(bool, self->names.count);
    MPD_TRY_ALLOC(self->has_samples, file->err);
    for (size_t left = start_section(file, FUNCTIONS_TAG, "the list of functions"); left; left--)
        MPD_TRY(read_function(self));
    return file->status;
}

mpd_status mpd_sample_read_gcc(mpd_sample_listing *listing, const uint8_t *data, size_t size,
                               mpd_error *err) {
    listing->file.format = MPD_SAMPLE_GCC;
    gcc_reader self = {.listing = listing, .file = mpd_cursor_over(data, size, "the header", err)};
    mpd_status status = read_sections(&self);
    mpd_intern_free(&self.texts);
    free(self.names.items);
    free(self.has_samples);
    return status;
}
