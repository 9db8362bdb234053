/* The figures that views show: their names, and whether a profile has them. An mpd_rank_order
 * stands for a figure. */
#ifndef MPDATA_TOOLS_VIEW_FIGURES_H
#define MPDATA_TOOLS_VIEW_FIGURES_H

#include "tools/text/units.h"
#include "tools/view/certainty.h"

#include <mpdata/rank.h>

/* The values of --by: all figures in the order of mpd_rank_order, and those that add up. */
#define ALL_FIGURE_WORDS "bytes|count|lifetime|density|peak|live|held"
#define SUMMED_FIGURE_WORDS "bytes|count|peak|live|held"

/* The figure that is at this index in SUMMED_FIGURE_WORDS. */
mpd_rank_order summed_figure(int index);

typedef struct figure_names {
    const char *word;    /* as --by spells it: "peak" */
    const char *noun;    /* "peak bytes" */
    const char *heading; /* of a column: "PEAK" */
    const char *phrase;  /* follows an amount: "in use at the peak" */
} figure_names;

const figure_names *names_of_figure(mpd_rank_order figure);

/* Whether it is peak, live or held bytes. */
static inline bool is_usage(mpd_rank_order figure) {
    return figure >= MPD_BY_PEAK;
}

/* A figure that only some inputs of a merge had counts as unknown, since it is only a part. */
bool knows_figure(const mpd_profile *profile, mpd_rank_order figure);
bool is_estimate(const mpd_profile *profile, mpd_rank_order figure);

/* Fails, saying how to get the figure, unless the profile knows it. Messages call the profile
 * `name`. Returns an exit status. */
int require_figure(const mpd_profile *profile, const char *name, mpd_rank_order figure);

/* The same for access counts, which `option` needs. */
int require_access_counts(const mpd_profile *profile, const char *name, const char *option);

/* A sum of the figure, for people. */
typedef short_text unit_fn(uint64_t value);
unit_fn *unit_of_figure(mpd_rank_order figure);

/* These write members of the open object. A figure that the profile does not know is null. */
void json_known_number(json_writer *json, const char *key, bool is_known, uint64_t value);
void json_usage(json_writer *json, const mpd_profile *profile, const mpd_usage *usage);

#endif
