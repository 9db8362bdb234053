#include "format/sizes.h"

#include "base/bins.h"

const mpd_sizes mpd_usual_sizes = {.raw_slice = 2048,
                                   .yaml_span = 256 << 10,
                                   .batch_bytes = 64 << 20,
                                   .streamed_contexts = 2048,
                                   .waiting_bytes = 16 << 20,
                                   .fan_in = 32,
                                   .run_bytes = 4 << 20,
                                   .held_contexts = 1 << 18,
                                   .spooled_bytes = MPD_BINS_MOST_HELD,
                                   .entries_a_thread = 2048,
                                   .blocks_at_once = 32};
