/* Tells the formats apart. */
#include "base/cursor.h"
#include "reader/source.h"
#include "sample/layout.h"
#include "sample/read/readers.h"

#include <sys/stat.h>

static bool has_magic(const uint8_t *data, size_t size, unsigned format) {
    mpd_cursor cursor = mpd_cursor_over(data, size, "", NULL);
    return mpd_cursor_varint(&cursor) == MPD_SAMPLE_MAGIC(format);
}

static bool starts_with(const uint8_t *data, size_t size, const char *start) {
    return size >= strlen(start) && memcmp(data, start, strlen(start)) == 0;
}

/* Some signatures are letters, with which the name of a function could start too. */
static bool is_binary_with(const uint8_t *data, size_t size, const char *start) {
    enum {
        HEAD_SIZE = 64
    };
    return starts_with(data, size, start) && memchr(data, 0, MPD_MIN(size, HEAD_SIZE));
}

static bool has_signature(const uint8_t *data, size_t size) {
    return has_magic(data, size, MPD_MAGIC_EXTENSIBLE) || has_magic(data, size, MPD_MAGIC_BINARY) ||
           has_magic(data, size, MPD_MAGIC_COMPACT) ||
           is_binary_with(data, size, MPD_SAMPLE_GCC_MAGIC);
}

/* NULL if the data may be a text profile, whose reader can say what is wrong with it. */
static const char *describe_stranger(const uint8_t *data, size_t size) {
    if (size == 0)
        return "empty (0 bytes); make the profile again";
    if (has_magic(data, size, MPD_MAGIC_COMPACT))
        return "in the compact binary format, which LLVM gave up in release 17; convert it to "
               "text with llvm-profdata 16";
    if (is_binary_with(data, size, "adcg"))
        return "GCC's coverage data, or a sample profile of a version other than 4.7 (\"*704\"), "
               "the only one that LLVM reads; make it again with create_llvm_prof";
    if (is_binary_with(data, size, "PERFILE2"))
        return "a recording by perf; turn it into a sample profile with llvm-profgen";
    if (starts_with(data, size, "\xff\xfe") || starts_with(data, size, "\xfe\xff"))
        return "text in UTF-16; save it as UTF-8";
    if (is_binary_with(data, size, ""))
        return "not a sample profile: it starts like none of the text, binary, extensible and GCC "
               "formats; counters and heap profiles cannot be merged with samples";
    return NULL;
}

mpd_status mpd_sample_read(mpd_sample_listing *listing, const uint8_t *data, size_t size,
                           mpd_error *err) {
    listing->file.size = size;
    if (has_magic(data, size, MPD_MAGIC_EXTENSIBLE))
        return mpd_sample_read_extensible(listing, data, size, err);
    if (has_magic(data, size, MPD_MAGIC_BINARY))
        return mpd_sample_read_binary(listing, data, size, err);
    if (is_binary_with(data, size, MPD_SAMPLE_GCC_MAGIC))
        return mpd_sample_read_gcc(listing, data, size, err);
    const char *stranger = describe_stranger(data, size);
    if (stranger)
        return mpd_fail(err, MPD_E_UNSUPPORTED, "byte 0: the file is %s", stranger);
    return mpd_sample_read_text(listing, data, size, err);
}

static bool starts_with_text(mpd_source *source) {
    if (mpd_source_look_ahead(source, NULL) != MPD_OK)
        return false;
    size_t size = 0;
    const uint8_t *start = mpd_source_start(source, &size);
    return mpd_sample_is_text(start, size);
}

bool mpd_sample_recognize(const mpd_input *input) {
    struct stat about;
    if (!input->data && (!input->path || strcmp(input->path, "-") == 0 ||
                         stat(input->path, &about) != 0 || !S_ISREG(about.st_mode)))
        return false;
    mpd_source source;
    bool is_sample = mpd_source_open(&source, input, NULL) == MPD_OK &&
                     (has_signature(source.head, source.head_size) || starts_with_text(&source));
    mpd_source_close(&source);
    return is_sample;
}
