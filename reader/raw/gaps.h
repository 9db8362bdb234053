/* What the raw inputs of a merge could not put on a line, or may count twice. A zeroed one is
 * empty. */
#ifndef MPD_READER_RAW_GAPS_H
#define MPD_READER_RAW_GAPS_H

#include "base/error.h"
#include "base/intern.h"

/* Why a module's code has no frames. Where inputs disagree, the later cause counts. */
typedef enum mpd_gap_cause {
    MPD_GAP_SYSTEM,      /* it came with the system, and has no debug info */
    MPD_GAP_OBJECT_FILE, /* only some of its functions lack debug info */
    MPD_GAP_NO_DEBUG_INFO,
    MPD_GAP_PERHAPS_RUNTIME, /* it was not found, and neither was the C or C++ library */
    MPD_GAP_NOT_FOUND,
    MPD_GAP_NO_BUILD_ID,
    MPD_GAP_NOT_GIVEN,
    MPD_GAP_UNLOADED,
    MPD_GAP_EXPECTED /* it is the program, or its binary was given, yet it has no debug info */
} mpd_gap_cause;

typedef struct mpd_module_gap {
    mpd_gap_cause cause;
    uint64_t indirect_bytes;     /* that it allocated for a caller with frames */
    uint64_t unattributed_bytes; /* that it allocated for none */
    uint64_t string_bytes;       /* of those, in std::string code that the program could hold */
    /* The least name among its functions whose frames are missed, which the symbolizer lends. It is
     * empty if they have no names, and NULL if there are none. */
    const char *function;
} mpd_module_gap;

void mpd_gaps_note_function(mpd_module_gap *gap, const char *name);

typedef struct mpd_gaps {
    uint64_t bytes, dropped_contexts, dropped_bytes;
    uint64_t dumps;
    bool has_whole_stacks; /* the unwinder got through the C library, so a slower one finds no more
                            */
    mpd_intern address_spaces; /* fewer than the dumps if a process forked or dumped twice */
    mpd_intern module_names;
    MPD_VEC(mpd_module_gap) modules;
} mpd_gaps;

/* The module's row, or MPD_NONE if memory ran out. */
uint32_t mpd_gaps_module(mpd_gaps *gaps, const char *name, mpd_gap_cause cause);

bool mpd_gaps_add(mpd_gaps *gaps, const mpd_gaps *from, uint64_t weight);
mpd_status mpd_gaps_report(const mpd_gaps *gaps, const mpd_diagnostics *diagnostics,
                           mpd_error *err);
void mpd_gaps_free(mpd_gaps *gaps);

#endif
