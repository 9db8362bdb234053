/* PGO counters: raw, text and indexed. */
#include "fuzz.h"

static mpd_status merge(mpd_profile **out, const mpd_input *inputs, size_t count,
                        uint64_t choices) {
    mpd_read_options options = MPD_READ_OPTIONS_INIT;
    options.threads = 1;
    options.keep_pgo_counters = true;
    options.pgo_options = choices | MPD_PGO_TRACE_LIMITS;
    options.pgo_max_traces = 3;
    options.pgo_max_trace_length = 10000;
    options.pgo_correlate_with = fuzz_file("correlated");
    options.failure_mode = inputs->data_size & 64 ? MPD_FAIL_IF_ALL : MPD_FAIL_IF_ANY;
    return mpd_merge(out, inputs, count, &options, NULL);
}

/* Its data is NULL if the format cannot hold a name. */
static mpd_input written(const mpd_profile *profile, mpd_format format, uint32_t clang) {
    mpd_write_options options = MPD_WRITE_OPTIONS_INIT;
    options.format = format;
    options.for_clang = clang;
    char *data = NULL;
    size_t size = 0;
    mpd_error err;
    FILE *stream = open_memstream(&data, &size);
    mpd_status status = mpd_profile_write(profile, stream, &options, NULL, &err);
    fclose(stream);
    require(status == MPD_OK || (status == MPD_E_UNSUPPORTED && format == MPD_FORMAT_PGO_TEXT),
            "counters can be written", &err);
    if (status != MPD_OK)
        free(data);
    return (mpd_input){NULL, status == MPD_OK ? data : NULL, size, 1};
}

static void round_trip(const mpd_profile *profile, mpd_format format, uint32_t clang) {
    mpd_input first = written(profile, format, clang);
    mpd_profile *again = NULL;
    if (!first.data)
        return;
    require(merge(&again, &first, 1, MPD_PGO_KEEP_VTABLE_NAMES) == MPD_OK,
            "what was written can be read", NULL);
    const mpd_pgo *before = mpd_profile_pgo(profile), *after = mpd_profile_pgo(again);
    require(before->record_count == (after ? after->record_count : 0), "no record is lost", NULL);
    for (size_t i = 0; after && i < before->record_count; i++) {
        const mpd_pgo_record *a = before->records[i], *b = after->records[i];
        require(a->guid == b->guid && a->hash == b->hash && a->counter_count == b->counter_count &&
                    memcmp(a->counts, b->counts, 8 * a->counter_count) == 0,
                "counts come back as they were", NULL);
    }
    mpd_profile_free(again);
    free((void *)first.data);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const uint32_t releases[] = {0, 14, 17, 23};
    mpd_input twice[] = {{NULL, data, size, 1}, {NULL, data, size, 3}};
    uint64_t choices = size % 5;
    mpd_profile *profile = NULL;
    if (size == 0 ||
        merge(&profile, twice, choices == MPD_PGO_AS_LISTED ? 1 : 2, choices) != MPD_OK)
        return 0;
    const mpd_pgo *pgo = mpd_profile_pgo(profile);
    mpd_pgo_summary summary;
    if (pgo && choices == MPD_PGO_AS_LISTED)
        require(mpd_pgo_summarize(pgo, size & 8, &summary, NULL) == MPD_OK, "a summary", NULL);
    else if (pgo)
        round_trip(profile, size & 8 ? MPD_FORMAT_LLVM : MPD_FORMAT_PGO_TEXT,
                   releases[size / 16 % 4]);
    mpd_profile_free(profile);
    return 0;
}
