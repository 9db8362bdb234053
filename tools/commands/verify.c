#include "tools/cli/console.h"
#include "tools/cli/reading.h"
#include "tools/commands/commands.h"
#include "tools/text/units.h"

static int verify_file(const char *path, const mpd_read_options *options) {
    mpd_profile *profile = NULL;
    const mpd_inventory *inventory = NULL;
    mpd_error err;
    int status = open_profile(&profile, path, options);
    if (status != EXIT_OK)
        return status;
    if (mpd_profile_verify(profile, &err) != MPD_OK ||
        mpd_profile_inventory(profile, &inventory, &err) != MPD_OK) {
        status = fail_with(&err);
    } else if (!console.quiet) {
        mpd_format format = mpd_profile_origin(profile)->format;
        print_escaped(stdout, path ? path : "-");
        printf(": ok (%s", mpd_format_name(format));
        if (!has_only_counters(profile))
            printf(", %s context%s", human_count(inventory->contexts).text,
                   plural(inventory->contexts));
        const mpd_pgo *pgo = mpd_profile_pgo(profile);
        if (pgo)
            printf(", counters of %s function%s", human_count(pgo->record_count).text,
                   plural(pgo->record_count));
        puts(format == MPD_FORMAT_MPD ? ")" : "; this format has no checksums)");
    }
    mpd_profile_free(profile);
    return status;
}

static int run(void *settings, const text_list *operands) {
    mpd_read_options options = read_options_from(settings);
    options.keep_pgo_counters = true;
    int status = operands->count ? EXIT_OK : verify_file(NULL, &options);
    for (size_t i = 0; i < operands->count; i++) {
        if (verify_file(operands->items[i], &options) != EXIT_OK)
            status = EXIT_FAILED;
    }
    return status;
}

static const option_use uses[] = {{&input_options, 0}};

const command verify_command = {
    .name = "verify",
    .operands = "FILE...",
    .summary = "check profiles in full, and say what is wrong and where",
    .details = "For a .mpd file, verify checks every byte against the file's checksums, and then "
               "checks the file's structure. It also computes the summary again, and compares it "
               "with the stored one.\n"
               "Other formats have no checksums, so verify can only read such a file in full and "
               "report any error that it meets.",
    .examples = "mpdata verify app.mpd",
    .uses = uses,
    .use_count = COUNT_OF(uses),
    .settings_size = sizeof(input_settings),
    .run = run,
};
