/* Opening one profile. A .mpd file that needs no change stays mapped; anything else is a merge of
 * one input. */
#include "merge/merge.h"
#include "reader/formats.h"
#include "reader/inputs.h"
#include "reader/mpd/mapped.h"
#include "reader/symbolize/symbolizer.h"

static mpd_status name_functions(mpd_profile *profile, const mpd_read_options *options,
                                 mpd_error *err) {
    MPD_TRY(mpd_profile_need_index(profile, err));
    mpd_range functions = {0, (uint32_t)profile->tables.functions.count};
    MPD_TRY(mpd_profile_need(profile, MPD_PART_NAMES, functions, err));
    mpd_symbolizer *symbolizer = NULL;
    mpd_status status = mpd_symbolizer_new(&symbolizer, options, err);
    if (status == MPD_OK)
        status = mpd_symbolizer_name_functions(symbolizer, profile, err);
    mpd_symbolizer_free(symbolizer);
    return status;
}

static mpd_status open_source(mpd_profile **out, const mpd_input *input, mpd_source *source,
                              const mpd_read_options *options, mpd_error *err) {
    const mpd_input_format *format = NULL;
    mpd_status status = mpd_source_open(source, input, err);
    if (status == MPD_OK && source->head_size == 0)
        return mpd_merge_opened(out, input, source, options, err);
    if (status == MPD_OK)
        status = mpd_identify(source, &format, err);
    if (status == MPD_OK && (format->format != MPD_FORMAT_MPD || options->random_hotness_seed))
        return mpd_merge_opened(out, input, source, options, err);
    if (status == MPD_OK)
        status = mpd_open_mapped(out, source, mpd_input_name(input), err);
    if (status != MPD_OK)
        mpd_error_prefix(err, "%s: ", mpd_input_name(input));
    return status == MPD_OK && options->binary_count ? name_functions(*out, options, err) : status;
}

static mpd_status open_input(mpd_profile **out, mpd_input input, const mpd_read_options *given,
                             mpd_error *err) {
    *out = NULL;
    mpd_read_options options;
    MPD_TRY(mpd_take_read_options(&options, given, &input, 1, err));
    mpd_source source = {.descriptor = -1};
    mpd_status status = open_source(out, &input, &source, &options, err);
    mpd_source_close(&source);
    if (status != MPD_OK) {
        mpd_profile_free(*out);
        *out = NULL;
    }
    return status;
}

mpd_status mpd_profile_open(mpd_profile **out, const char *path, const mpd_read_options *options,
                            mpd_error *err) {
    return open_input(out, (mpd_input){.path = path, .weight = 1}, options, err);
}

mpd_status mpd_profile_open_memory(mpd_profile **out, const void *data, size_t size,
                                   const mpd_read_options *options, mpd_error *err) {
    return open_input(out, (mpd_input){.data = size ? data : "", .data_size = size, .weight = 1},
                      options, err);
}
