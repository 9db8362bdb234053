/* From resolved symbols to the rows of a builder. Both calls are false if memory ran out.
 *
 * They sort where the builder would hash, which leaves an empty builder's functions, locations,
 * chains and call sites in canonical order. A builder that has rows already gains these too. */
#ifndef MPD_READER_SYMBOLIZE_FRAME_TABLES_H
#define MPD_READER_SYMBOLIZE_FRAME_TABLES_H

#include "format/builder.h"
#include "reader/symbolize/symbol.h"

/* Adds the functions, locations, places, local ids and chain of each symbol. Sets `chains` to the
 * chain of each, or to MPD_NONE for one without frames. */
bool mpd_add_symbols(mpd_builder *builder, const mpd_symbol *symbols, size_t count,
                     unsigned threads, uint32_t *chains);

enum {
    MPD_USED_AS_LEAF = 1,
    MPD_USED_AS_CALLER = 2
};

/* `uses` has those bits for each of the builder's chains. Every frame of a used chain makes it a
 * call site of that frame's function, but for the innermost frame of a leaf, which is the
 * allocation itself. */
bool mpd_add_call_sites(mpd_builder *builder, const uint8_t *uses);

#endif
