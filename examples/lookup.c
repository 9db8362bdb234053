/* Prints the contexts that allocate in one function, as a compiler's matcher would fetch them. */
#include <mpdata/mpdata.h>

#include <inttypes.h>

int main(int argc, char **argv) {
    if (argc != 3) {
        fputs("usage: lookup PROFILE LINKAGE_NAME\n", stderr);
        return 2;
    }
    mpd_profile *profile = NULL;
    mpd_record *record = NULL;
    mpd_error err;
    if (mpd_profile_open(&profile, argv[1], NULL, &err) != MPD_OK ||
        mpd_profile_lookup(profile, mpd_guid(argv[2]), &record, &err) != MPD_OK) {
        char message[sizeof err.message];
        mpd_escape(message, sizeof message, err.message);
        fprintf(stderr, "lookup: %s\n", message);
        mpd_profile_free(profile);
        return 1;
    }
    mpd_thresholds thresholds = MPD_THRESHOLDS_INIT;
    mpd_profile_chosen_thresholds(profile, &thresholds);
    bool has_classes = mpd_profile_certainty(profile, MPD_TOTAL_ACCESS_COUNT) == MPD_MEASURED;
    for (size_t i = 0; i < mpd_record_context_count(record); i++) {
        const mpd_context *context = mpd_record_context(record, i);
        if (has_classes)
            printf("%s, ", mpd_class_name(mpd_classify(context, &thresholds)));
        printf("%" PRIu64 " bytes, stack ids", context->counters[MPD_TOTAL_SIZE]);
        for (size_t depth = 0; depth < context->frame_count; depth++)
            printf(" %016" PRIx64, mpd_context_id(&context->frames[depth], 1));
        putchar('\n');
    }
    mpd_record_free(record);
    mpd_profile_free(profile);
    return 0;
}
