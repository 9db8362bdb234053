/* The rows of a dump of libmpdata-record (spec/recording.md).
 *
 * The process may still be writing to the file. Each value is therefore copied before it is
 * checked, and only the copy is used. */
#ifndef MPD_READER_RECORD_DUMP_H
#define MPD_READER_RECORD_DUMP_H

#include "base/map.h"
#include "format/ids.h"
#include "format/record_layout.h"
#include "format/tables.h"
#include "reader/source.h"

typedef struct mpd_recorded_module {
    const char *path;
    char build_id[MPD_BUILD_ID_TEXT_SIZE];
} mpd_recorded_module;

typedef struct mpd_recorded_frame {
    uint64_t address;
    uint32_t module;   /* MPD_NONE for code in no module */
    bool is_used;      /* by a context that has allocated */
    bool may_call_new; /* it is the first frame of a stack, or may follow an operator new */
} mpd_recorded_frame;

/* One context row. */
typedef struct mpd_recorded_context {
    mpd_rec_context row;
    mpd_rec_accesses accesses;          /* zero in a dump without them */
    uint32_t frames[MPD_REC_MAX_DEPTH]; /* indexes of the dump's frames, leaf first */
} mpd_recorded_context;

typedef struct mpd_recording {
    const mpd_source *source;
    mpd_rec_header header;
    size_t end;  /* of the last whole row */
    bool is_cut; /* the file ends before its header says that it does */
    bool has_empty_stack;
    uint64_t now_us; /* the latest time that the dump mentions */
    MPD_VEC(mpd_recorded_module) modules;
    MPD_VEC(mpd_recorded_frame) frames;
    mpd_u32s contexts; /* references to those that have allocated */
    mpd_map module_by_reference, frame_by_reference, histogram_length_by_reference;
    mpd_arena storage;
} mpd_recording;

/* Checks and lists the rows of a loaded source. Free the dump whether or not this succeeds. */
mpd_status mpd_recording_open(mpd_recording *dump, const mpd_source *source, mpd_error *err);
void mpd_recording_free(mpd_recording *dump);

mpd_status mpd_recording_context(const mpd_recording *dump, uint32_t reference,
                                 mpd_recorded_context *out, mpd_error *err);

/* Lets go of the file's pages each time that a pass has moved well beyond `*released`. */
void mpd_recording_release(const mpd_recording *dump, size_t position, size_t *released);

/* Whether the access counters of the context cover all its blocks. */
bool mpd_recording_has_accesses(const mpd_recording *dump, const mpd_recorded_context *context);

/* Turns a context into counters. `histogram` keeps theirs until the next call. False if memory ran
 * out. */
bool mpd_recording_counters(const mpd_recording *dump, const mpd_recorded_context *context,
                            mpd_counters *counters, mpd_u64s *histogram);

/* Sets the duration and the series. `live_bytes` were live at the end. */
void mpd_recording_series(const mpd_recording *dump, uint64_t live_bytes, mpd_runs *run);

#endif
