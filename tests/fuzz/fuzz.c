#include "fuzz.h"

typedef struct output {
    char *data;
    size_t size;
} output;

void require(bool holds, const char *promise, const mpd_error *err) {
    if (holds)
        return;
    fprintf(stderr, "broken promise: %s: %s\n", promise, err ? err->message : "");
    abort();
}

const char *fuzz_file(const char *name) {
    static char path[4096];
    const char *directory = getenv("MPDATA_FUZZ_FILES");
    require(directory, "MPDATA_FUZZ_FILES is set, as by scripts/fuzz", NULL);
    snprintf(path, sizeof path, "%s/%s", directory, name);
    return path;
}

static void write_as(const mpd_profile *profile, mpd_write_options options, output *out) {
    mpd_error err;
    FILE *stream = open_memstream(&out->data, &out->size);
    require(mpd_profile_write(profile, stream, &options, NULL, &err) == MPD_OK,
            "a sound profile can be written", &err);
    fclose(stream);
}

/* A sound profile must be readable once written, and a .mpd file come back as the same bytes. */
static void round_trip(const mpd_profile *profile, mpd_format format, size_t choice) {
    static const int32_t versions[] = {0, 2, 3, 4};
    mpd_write_options options = MPD_WRITE_OPTIONS_INIT;
    options.format = format;
    options.threads = 1;
    options.use_names = format == MPD_FORMAT_YAML && choice % 2;
    options.full_schema = format == MPD_FORMAT_LLVM && choice % 2;
    options.memprof_version = format == MPD_FORMAT_LLVM ? versions[choice / 2 % 4] : -1;
    output first = {0};
    output second = {0};
    mpd_error err;
    if (mpd_profile_verify(profile, &err) != MPD_OK) {
        require(mpd_profile_origin(profile)->format == MPD_FORMAT_MPD,
                "other formats are checked on opening", &err);
        return;
    }
    if (format != MPD_FORMAT_MPD &&
        mpd_profile_certainty(profile, MPD_TOTAL_ACCESS_COUNT) != MPD_MEASURED)
        return;
    write_as(profile, options, &first);
    mpd_profile *again;
    mpd_read_options reading = MPD_READ_OPTIONS_INIT;
    reading.keep_pgo_counters = format == MPD_FORMAT_LLVM;
    mpd_status status = mpd_profile_open_memory(&again, first.data, first.size, &reading, &err);
    require(status == MPD_OK, "what was written can be read", &err);
    require(mpd_profile_verify(again, &err) == MPD_OK, "what was written is sound", &err);
    if (format == MPD_FORMAT_MPD) {
        write_as(again, options, &second);
        require(first.size == second.size && memcmp(first.data, second.data, first.size) == 0,
                "a .mpd file is written again as it was", NULL);
    }
    mpd_profile_free(again);
    free(first.data);
    free(second.data);
}

static bool touch_context(void *user, const mpd_context *context) {
    (void)user;
    volatile uint64_t sum = mpd_context_id(context->frames, context->frame_count);
    for (size_t i = 0; i < context->histogram_size; i++)
        sum += context->histogram[i];
    return sum + mpd_classify(context, NULL) != 0;
}

static bool look_up(void *user, const mpd_function *function) {
    mpd_record *record;
    if (mpd_profile_lookup(user, function->guid, &record, NULL) != MPD_OK)
        return true;
    for (size_t i = 0; i < mpd_record_context_count(record); i++)
        touch_context(NULL, mpd_record_context(record, i));
    for (size_t i = 0; i < mpd_record_call_site_count(record); i++)
        require(mpd_record_call_site(record, i), "a counted call site exists", NULL);
    mpd_record_free(record);
    return true;
}

static bool touch_access(void *user, const mpd_access_fact *fact) {
    (void)user;
    return !fact->symbol || mpd_escape(NULL, 0, fact->symbol) >= strlen(fact->symbol);
}

static void browse(const mpd_profile *profile, size_t choice) {
    mpd_profile_each_function(profile, look_up, (void *)profile, NULL);
    mpd_profile_each_context(profile, touch_context, NULL, NULL);
    mpd_profile_each_access(profile, touch_access, NULL, NULL);
    mpd_rank_options rank = MPD_RANK_OPTIONS_INIT;
    mpd_export_options export = MPD_EXPORT_OPTIONS_INIT;
    rank.grouping = (mpd_grouping)(choice % 3);
    rank.cumulative = rank.grouping != MPD_GROUP_CONTEXTS && choice % 2;
    export.format = choice % 2 ? MPD_EXPORT_PPROF : MPD_EXPORT_FOLDED;
    FILE *nowhere = fopen("/dev/null", "we");
    mpd_ranking *ranking;
    if (mpd_profile_rank(profile, &rank, &ranking, NULL) == MPD_OK)
        mpd_ranking_export(ranking, nowhere, &export, NULL);
    mpd_ranking_free(ranking);
    mpd_profile_write_raw_listing(profile, nowhere, NULL, NULL);
    fclose(nowhere);
}

void fuzz_match(const mpd_profile *profile, const mpd_module *module, size_t choice) {
    mpd_match_options options = MPD_MATCH_OPTIONS_INIT;
    options.salvage_stale_profile = module && choice & 1;
    options.inline_calls = module && choice & 2;
    options.keep_all_not_cold_contexts = choice & 4;
    options.cloning_cold_threshold = choice & 8 ? 50 : 100;
    mpd_match *match;
    const mpd_match_totals *totals;
    if (mpd_match_modules(&match, profile, &module, module != NULL, &options, NULL) == MPD_OK)
        mpd_match_try(match, 80, 60, &totals, NULL);
    mpd_match_free(match);
}

static const mpd_module *example_module(void) {
    static mpd_module *module;
    mpd_error err;
    if (!module)
        require(mpd_module_open(&module, fuzz_file("calls.yaml"), &err) == MPD_OK, "set-up", &err);
    return module;
}

static void read_types(const mpd_profile *profile) {
    mpd_field_report *report = NULL;
    mpd_type_labels *labels = NULL;
    if (mpd_type_labels_new(&profile, 1, &labels, NULL) == MPD_OK &&
        mpd_profile_fields(profile, &report, NULL) == MPD_OK) {
        const mpd_type_usage *type;
        for (size_t i = 0; (type = mpd_field_report_type(report, i)); i++)
            require(type->packed_size <= type->size && mpd_type_label(labels, type->name),
                    "packing makes no type larger", NULL);
    }
    mpd_field_report_free(report);
    mpd_type_labels_free(labels);
}

void fuzz_profile(const void *data, size_t size, const char *binary) {
    size_t use = size % 6;
    size_t choice = size / 6;
    mpd_read_options options = MPD_READ_OPTIONS_INIT;
    options.binaries = &binary;
    options.binary_count = binary != NULL;
    options.threads = 1;
    options.keep_pgo_counters = use == MPD_FORMAT_LLVM;
    options.keep_raw_listing = use == 3;
    mpd_input twice[] = {{NULL, data, size, 1}, {NULL, data, size, 3}};
    mpd_profile *profile;
    mpd_error err = {0};
    mpd_status status = use == 5 ? mpd_merge(&profile, twice, 2, &options, &err)
                                 : mpd_profile_open_memory(&profile, data, size, &options, &err);
    if (status != MPD_OK) {
        require(!profile && err.status == status && err.message[0], "a failure is described", &err);
        return;
    }
    if (use == 3)
        read_types(profile);
    if (use == 3)
        browse(profile, choice);
    else if (use == 4)
        fuzz_match(profile, choice % 3 ? example_module() : NULL, choice);
    else
        round_trip(profile, (mpd_format)(use == 5 ? choice % 3 : use), choice);
    mpd_profile_free(profile);
}
