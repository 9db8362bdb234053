/* Reading sample profiles for a command. An int is an exit status. */
#ifndef MPDATA_TOOLS_COMMANDS_SAMPLE_READING_H
#define MPDATA_TOOLS_COMMANDS_SAMPLE_READING_H

#include "tools/commands/sample/sample.h"

#include <mpdata/sample.h>

/* Rows for the option table of a settings struct whose field `reading` they set. */
/* clang-format off */
#define SAMPLE_READING_OPTIONS(settings)                                                           \
    {"profile-isfs", OPTION_FLAG, offsetof(settings, reading.is_flow_sensitive), NULL,             \
     "the discriminators are flow-sensitive, which only the extensible format can say itself"},    \
    {"fs-discriminator-pass", OPTION_CHOICE, offsetof(settings, reading.last_pass),                \
     "PassLast|Base|Pass1|Pass2|Pass3",                                                            \
     "ignore the flow-sensitive discriminators of later passes (default: PassLast)"}
/* clang-format on */

mpd_sample_read_options sample_read_options_from(const sample_reading_settings *settings);

int open_samples(mpd_sample_profile **out, const mpd_input *input,
                 const sample_reading_settings *settings);

#endif
