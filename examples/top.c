/* Prints the ten contexts of a profile that allocated the most bytes, as `mpdata top` does. */
#include <mpdata/mpdata.h>

#include <inttypes.h>
#include <stdlib.h>

static mpd_error err;

static void check(mpd_status status) {
    if (status != MPD_OK) {
        char message[sizeof err.message];
        mpd_escape(message, sizeof message, err.message);
        fprintf(stderr, "top: %s\n", message);
        exit(1);
    }
}

/* Names come from the profile, so they could hold a terminal's control characters. */
static void print_word(const char *text) {
    char escaped[1024];
    mpd_escape(escaped, sizeof escaped, text);
    printf(" %s", escaped);
}

static void print_row(const mpd_profile *profile, const mpd_rank_row *row) {
    const mpd_function *function;
    char *label;
    mpd_place place;
    size_t places;
    check(mpd_profile_function(profile, row->site.function, &function, &err));
    check(mpd_function_label(function, MPD_NAME_SHORT, &label, &err));
    check(mpd_profile_places(profile, &row->site, MPD_GROUP_CONTEXTS, &place, 1, &places, &err));
    printf("%" PRIu64, row->bytes);
    if (mpd_profile_certainty(profile, MPD_TOTAL_ACCESS_COUNT) == MPD_MEASURED)
        print_word(mpd_class_name(row->main_class));
    print_word(label);
    if (places == 1) {
        printf(" at");
        print_word(place.file);
        printf(":%" PRIu32, place.line);
    }
    putchar('\n');
    free(label);
}

int main(int argc, char **argv) {
    if (argc != 2) {
        fputs("usage: top PROFILE\n", stderr);
        return 2;
    }
    mpd_profile *profile;
    check(mpd_profile_open(&profile, argv[1], NULL, &err));

    mpd_thresholds thresholds = MPD_THRESHOLDS_INIT;
    mpd_profile_chosen_thresholds(profile, &thresholds);
    mpd_rank_options options = MPD_RANK_OPTIONS_INIT;
    options.thresholds = &thresholds;
    options.mark = mpd_mark_provenance;
    options.limit = 10;

    mpd_ranking *ranking;
    check(mpd_profile_rank(profile, &options, &ranking, &err));
    const mpd_rank_row *row;
    for (size_t i = 0; (row = mpd_ranking_row(ranking, i)); i++)
        print_row(profile, row);
    mpd_ranking_free(ranking);
    mpd_profile_free(profile);
    return 0;
}
