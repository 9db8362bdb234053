/* Chooses among the versions of a function, whose probes do not mean the same. */
#ifndef MPD_SAMPLE_VERSIONS_H
#define MPD_SAMPLE_VERSIONS_H

#include "sample/builder.h"

/* The version of a node to keep, with the one that has no checksum added to it. Sets `dropped` if
 * there is yet another. */
mpd_sample_node *mpd_sample_settle(mpd_sample_builder *builder, mpd_sample_node *node,
                                   bool *dropped);

#endif
