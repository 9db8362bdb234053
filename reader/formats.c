#include "reader/formats.h"

#include "format/llvm_layout.h"
#include "format/mpd_layout.h"
#include "format/record_layout.h"
#include "reader/counters.h"
#include "reader/mpd/mapped.h"
#include "reader/strangers.h"

static bool is_mpd(const mpd_source *source) {
    return memcmp(source->head, MPD_MAGIC, MPD_MAGIC_SIZE) == 0;
}

static mpd_status read_mpd(mpd_reading *reading, mpd_error *err) {
    reading->version = MPD_FILE_VERSION;
    return mpd_open_mapped(&reading->mapped, reading->source, reading->name, err);
}

static bool is_llvm(const mpd_source *source) {
    return mpd_load(source->head, 8) == MPD_LLVM_MAGIC;
}

static bool is_raw(const mpd_source *source) {
    return mpd_load(source->head, 8) == MPD_LLVM_RAW_MAGIC;
}

static mpd_status read_raw(mpd_reading *reading, mpd_error *err) {
    if (reading->options->keep_raw_listing && reading->is_only_input) {
        reading->listing = mpd_new_array(mpd_raw_listing, 1);
        MPD_TRY_ALLOC(reading->listing, err);
    }
    return mpd_read_raw(reading, err);
}

static bool is_recording(const mpd_source *source) {
    return memcmp(source->head, MPD_REC_MAGIC, MPD_REC_MAGIC_SIZE) == 0;
}

static bool may_be_yaml(const mpd_source *source) {
    return !mpd_describe_stranger(source);
}

/* The first that recognises a file reads it. YAML has no signature, so it comes last. */
static const mpd_input_format formats[] = {
    {MPD_FORMAT_MPD, "mpd", is_mpd, read_mpd},
    {MPD_FORMAT_LLVM, "llvm", is_llvm, mpd_read_llvm},
    {MPD_FORMAT_RAW, "raw", is_raw, read_raw},
    {MPD_FORMAT_RECORDING, "recording", is_recording, mpd_read_recording},
    {MPD_FORMAT_PGO_RAW, "profraw", mpd_is_raw_counters, mpd_read_raw_counters},
    {MPD_FORMAT_PGO_TEXT, "proftext", mpd_is_text_counters, mpd_read_text_counters},
    {MPD_FORMAT_YAML, "yaml", may_be_yaml, mpd_read_yaml},
};

mpd_status mpd_identify(mpd_source *source, const mpd_input_format **out, mpd_error *err) {
    MPD_TRY(mpd_source_look_ahead(source, err));
    for (size_t i = 0; i < MPD_COUNT_OF(formats); i++) {
        *out = &formats[i];
        if (formats[i].recognises(source))
            return MPD_OK;
    }
    return mpd_fail(err, MPD_E_UNSUPPORTED, "byte 0: the file is %s",
                    mpd_describe_stranger(source));
}

const char *mpd_format_name(mpd_format format) {
    for (size_t i = 0; i < MPD_COUNT_OF(formats); i++) {
        if (formats[i].format == format)
            return formats[i].name;
    }
    return "mixed";
}
