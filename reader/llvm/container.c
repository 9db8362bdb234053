/* The outside of an LLVM indexed file: its header, and any PGO counters beside the heap data. */
#include "format/llvm_layout.h"
#include "reader/counters.h"
#include "reader/llvm/sections.h"

/* Whether or not they are read, the sections after the heap data must be there. */
static void check_tail(mpd_cursor *file, uint64_t version) {
    for (size_t at = MPD_LLVM_BINARY_IDS_AT; at < mpd_llvm_header_size((uint32_t)version);
         at += 8) {
        if (at == MPD_LLVM_TRACES_AT && !(version & MPD_LLVM_HAS_TRACES))
            continue;
        mpd_cursor_seek(file, mpd_llvm_header_field(file, at), "a section after the profile");
        mpd_cursor_count(file, 1);
    }
}

/* Finds out whether there are counters, and where the function table ends. */
static uint64_t skip_function_table(mpd_cursor *file, bool *has_counters) {
    mpd_cursor_seek(file, mpd_llvm_header_field(file, MPD_LLVM_FUNCTIONS_AT),
                    "the table of PGO counters");
    size_t buckets = mpd_cursor_count(file, 8);
    *has_counters = mpd_cursor_u64(file) != 0;
    mpd_cursor_bytes(file, buckets * 8);
    return file->position;
}

mpd_status mpd_read_llvm(mpd_reading *reading, mpd_error *err) {
    MPD_TRY(mpd_source_load(reading->source, err));
    mpd_cursor file = mpd_cursor_over(reading->source->data, reading->source->size, "", err);
    uint64_t version = mpd_llvm_header_field(&file, MPD_LLVM_VERSION_AT);
    uint32_t container = (uint32_t)version;
    MPD_TRY(file.status);
    if (container == 0 || container > MPD_LLVM_LAST_CONTAINER)
        return mpd_fail(err, MPD_E_UNSUPPORTED,
                        "byte 8: LLVM indexed version %" PRIu32 " is unknown (the newest known is "
                        "%d); upgrade mpdata, or give it the raw or YAML profile",
                        container, MPD_LLVM_LAST_CONTAINER);

    bool has_counters = false;
    bool has_memprof = container >= MPD_LLVM_FIRST_CONTAINER && version & MPD_LLVM_HAS_MEMPROF;
    uint64_t counters_end = skip_function_table(&file, &has_counters);
    check_tail(&file, version);
    reading->lacks_heap_profile = !has_memprof;
    if (has_memprof) {
        uint64_t memprof = mpd_llvm_header_field(&file, MPD_LLVM_MEMPROF_AT);
        if (memprof < MPD_MAX(counters_end, mpd_llvm_header_size(container))) {
            mpd_cursor_seek(&file, MPD_LLVM_MEMPROF_AT, "the header");
            return mpd_cursor_fail(&file, "its sections overlap");
        }
        mpd_cursor_seek(&file, memprof, "the MemProf section");
        MPD_TRY(mpd_read_llvm_memprof(reading, &file));
    } else {
        reading->version = container;
    }
    MPD_TRY(file.status);
    if (has_counters || !has_memprof)
        MPD_TRY(mpd_meet_counters(reading, "an indexed", err));
    return reading->counters ? mpd_pgo_read_indexed(reading->counters, &file) : MPD_OK;
}
