/* What `show` says about peak, live and held bytes. */
#ifndef MPDATA_TOOLS_COMMANDS_SHOW_FIGURES_H
#define MPDATA_TOOLS_COMMANDS_SHOW_FIGURES_H

#include "tools/text/json.h"

#include <mpdata/summary.h>

/* The lines of the overview. A profile that knows none of the figures has none. */
void print_figures(FILE *out, const mpd_profile *profile, const mpd_figures *sums);

/* The lines of --summary, and the keys of its JSON. */
void print_summary_figures(FILE *out, const mpd_profile *profile, const mpd_figures *sums);
void json_summary_figures(json_writer *json, const mpd_profile *profile, const mpd_figures *sums);

/* Goes on with the line that describes a context. */
void print_context_figures(FILE *out, const mpd_profile *profile, const mpd_context *context);

#endif
