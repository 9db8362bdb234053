/* Sample profiles: text, binary, extensible and GCC's. Each piece is an input. */
#include "fuzz.h"

enum {
    MOST_PIECES = 3
};

static mpd_status merge(mpd_sample_profile **out, const mpd_input *inputs, size_t count,
                        mpd_error *err) {
    mpd_sample_read_options options = MPD_SAMPLE_READ_OPTIONS_INIT;
    options.threads = 1;
    return mpd_sample_merge(out, inputs, count, &options, err);
}

/* Its size is 0 if the format cannot hold the profile. */
static mpd_input written(const mpd_sample_profile *profile, mpd_sample_format format,
                         uint32_t flags) {
    mpd_sample_write_options options = MPD_SAMPLE_WRITE_OPTIONS_INIT;
    options.format = format;
    options.flags = flags;
    char *data = NULL;
    size_t size = 0;
    mpd_error err;
    FILE *stream = open_memstream(&data, &size);
    mpd_status status = mpd_sample_write(profile, stream, &options, &err);
    fclose(stream);
    require(status == MPD_OK || (status == MPD_E_UNSUPPORTED && format != MPD_SAMPLE_EXTENSIBLE),
            "samples can be written", &err);
    return (mpd_input){NULL, data, status == MPD_OK ? size : 0, 1};
}

static void require_same(const mpd_sample_profile *a, const mpd_sample_profile *b,
                         const char *promise) {
    mpd_input left = written(a, MPD_SAMPLE_EXTENSIBLE, MPD_SAMPLE_WRITE_VTABLES);
    mpd_input right = written(b, MPD_SAMPLE_EXTENSIBLE, MPD_SAMPLE_WRITE_VTABLES);
    require(left.data_size == right.data_size && memcmp(left.data, right.data, left.data_size) == 0,
            promise, NULL);
    free((void *)left.data);
    free((void *)right.data);
}

/* Sums over all functions and inlinees, of what every format holds. */
static uint64_t digest_of(const mpd_sample_profile *profile) {
    uint64_t digest = 0;
    for (size_t i = 0; i < profile->function_count; i++) {
        const mpd_sample_function *root = profile->functions[i];
        for (const mpd_sample_function *at = root; at; at = mpd_sample_next(root, at)) {
            digest += at->name->guid * (at->total + 1) + at->head + at->caller_count;
            for (size_t n = 0; n < at->line_count; n++) {
                const mpd_sample_line *line = &at->lines[n];
                digest += line->count * (line->location.line_offset + 3) + 1;
                for (size_t k = 0; k < line->target_count; k++)
                    digest += line->targets[k].name->guid * (line->targets[k].count + 1);
            }
        }
    }
    return digest;
}

static void round_trip(const mpd_sample_profile *profile, mpd_sample_format format,
                       uint32_t flags) {
    mpd_input file = written(profile, format, flags);
    bool loses_names = format != MPD_SAMPLE_EXTENSIBLE && profile->kinds & MPD_SAMPLE_HASHED;
    if (file.data_size) {
        mpd_sample_profile *again = NULL;
        mpd_error err;
        require(merge(&again, &file, 1, &err) == MPD_OK, "what was written can be read", &err);
        require(loses_names || digest_of(profile) == digest_of(again),
                "samples come back as they were", NULL);
        mpd_sample_free(again);
    }
    free((void *)file.data);
}

static void transform(const mpd_sample_profile *profile, size_t choice) {
    mpd_sample_trim_options trimming = MPD_SAMPLE_TRIM_OPTIONS_INIT;
    trimming.cold_total = 100;
    trimming.merged_depth = (uint32_t)(choice % 3);
    trimming.drop = choice % 2;
    mpd_sample_profile *trimmed = NULL, *nested = NULL, *flat = NULL;
    mpd_sample_overlap *overlap = NULL;
    mpd_error err;
    require(mpd_sample_trim(&trimmed, profile, &trimming, &err) == MPD_OK, "it trims", &err);
    if (mpd_sample_compare(&overlap, profile, trimmed, NULL) == MPD_OK)
        require(overlap->functions.both + overlap->functions.only_base == profile->function_count,
                "a comparison has each function once", NULL);
    mpd_sample_nest(&nested, profile, choice % 5 == 0, NULL, NULL);
    require(mpd_sample_flatten(&flat, nested ? nested : profile, NULL, &err) == MPD_OK,
            "it flattens", &err);
    mpd_sample_overlap_free(overlap);
    mpd_sample_free(trimmed);
    mpd_sample_free(nested);
    mpd_sample_free(flat);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    mpd_input inputs[MOST_PIECES], reversed[MOST_PIECES];
    size_t count = 0;
    for (span rest = {data, size}; rest.size && count < MOST_PIECES; count++) {
        span piece = next_piece(&rest);
        inputs[count] = (mpd_input){NULL, piece.data, piece.size, 1 + 2 * count};
        reversed[MOST_PIECES - 1 - count] = inputs[count];
        mpd_sample_recognize(&inputs[count]);
    }
    mpd_sample_profile *profile = NULL, *other = NULL;
    if (merge(&profile, inputs, count, NULL) != MPD_OK)
        return 0;
    if (count > 1) {
        mpd_error err;
        require(merge(&other, reversed + MOST_PIECES - count, count, &err) == MPD_OK,
                "inputs merge in any order", &err);
        require_same(profile, other, "the order of the inputs changes nothing");
    }
    round_trip(profile, (mpd_sample_format)(size % 3), size / 3 % 16);
    transform(profile, size);
    mpd_sample_free(other);
    mpd_sample_free(profile);
    return 0;
}
