#include "sample/write/binary.h"

#include "sample/builder.h"
#include "sample/layout.h"
#include "sample/write/writers.h"

mpd_status mpd_sample_encode_summary(mpd_buffer *out, const mpd_sample_profile *profile,
                                     mpd_error *err) {
    mpd_sample_summary *summary = NULL;
    MPD_TRY(mpd_sample_summarize(&summary, profile, err));
    mpd_put_varint(out, summary->total_count);
    mpd_put_varint(out, summary->max_count);
    mpd_put_varint(out, summary->max_head);
    mpd_put_varint(out, summary->lines);
    mpd_put_varint(out, summary->functions);
    mpd_put_varint(out, summary->cutoff_count);
    for (size_t i = 0; i < summary->cutoff_count; i++) {
        mpd_put_varint(out, summary->cutoffs[i].cutoff);
        mpd_put_varint(out, summary->cutoffs[i].min_count);
        mpd_put_varint(out, summary->cutoffs[i].lines);
    }
    mpd_sample_summary_free(summary);
    return MPD_OK;
}

void mpd_sample_encode_names(mpd_buffer *out, const mpd_sample_profile *profile, bool as_hashes) {
    mpd_put_varint(out, profile->name_count);
    for (size_t i = 0; i < profile->name_count; i++) {
        const mpd_sample_name *name = profile->names[i];
        if (as_hashes)
            mpd_put_u64(out, name->guid);
        else
            mpd_put(out, name->text, strlen(name->text) + 1);
    }
}

void mpd_sample_encode_inlinee_count(mpd_buffer *out, const mpd_sample_function *function) {
    size_t count = 0;
    for (const mpd_sample_function *inlinee = function->inlinees; inlinee; inlinee = inlinee->next)
        count++;
    mpd_put_varint(out, count);
}

static void encode_body(mpd_buffer *out, const mpd_sample_function *function) {
    mpd_put_varint(out, function->total);
    mpd_put_varint(out, function->line_count);
    for (size_t i = 0; i < function->line_count; i++) {
        const mpd_sample_line *line = &function->lines[i];
        mpd_sample_encode_location(out, line->location);
        mpd_put_varint(out, line->count);
        mpd_put_varint(out, line->target_count);
        for (size_t k = 0; k < line->target_count; k++) {
            mpd_put_varint(out, line->targets[k].name->rank);
            mpd_put_varint(out, line->targets[k].count);
        }
    }
    mpd_sample_encode_inlinee_count(out, function);
}

/* The index after the last vtable at the location of the one at `first`. */
static size_t end_of_location(const mpd_sample_function *function, size_t first) {
    uint64_t location = mpd_sample_pack(function->vtables[first].location);
    while (first < function->vtable_count &&
           mpd_sample_pack(function->vtables[first].location) == location)
        first++;
    return first;
}

static void encode_vtables(mpd_buffer *out, const mpd_sample_function *function) {
    size_t locations = 0;
    for (size_t i = 0; i < function->vtable_count; i = end_of_location(function, i))
        locations++;
    mpd_put_varint(out, locations);
    for (size_t i = 0; i < function->vtable_count;) {
        size_t end = end_of_location(function, i);
        mpd_sample_encode_location(out, function->vtables[i].location);
        mpd_put_varint(out, end - i);
        for (; i < end; i++) {
            mpd_put_varint(out, function->vtables[i].name->rank);
            mpd_put_varint(out, function->vtables[i].count);
        }
    }
}

void mpd_sample_encode_function(mpd_buffer *out, const mpd_sample_function *root, uint64_t key,
                                bool with_vtables) {
    mpd_put_varint(out, root->head);
    mpd_put_varint(out, key);
    for (const mpd_sample_function *at = root;;) {
        encode_body(out, at);
        const mpd_sample_function *next = at->inlinees;
        for (; !next; at = at->parent) {
            if (with_vtables)
                encode_vtables(out, at);
            if (at == root)
                return;
            next = at->next;
        }
        at = next;
        mpd_sample_encode_location(out, at->location);
        mpd_put_varint(out, at->name->rank);
    }
}

mpd_status mpd_sample_write_binary(mpd_sink *sink, const mpd_sample_profile *profile,
                                   uint32_t flags) {
    (void)flags;
    if (profile->kinds & (MPD_SAMPLE_CONTEXTS | MPD_SAMPLE_PROBES))
        return mpd_fail(sink->err, MPD_E_UNSUPPORTED,
                        "the plain binary format cannot hold %s; write the extensible format or "
                        "text",
                        profile->kinds & MPD_SAMPLE_CONTEXTS ? "contexts" : "pseudo probes");
    mpd_buffer *out = &sink->pending;
    mpd_put_varint(out, MPD_SAMPLE_MAGIC(MPD_MAGIC_BINARY));
    mpd_put_varint(out, MPD_SAMPLE_FILE_VERSION);
    MPD_TRY(mpd_sample_encode_summary(out, profile, sink->err));
    mpd_sample_encode_names(out, profile, false);
    for (size_t i = 0; i < profile->function_count; i++) {
        const mpd_sample_function *function = profile->functions[i];
        mpd_sample_encode_function(out, function, function->name->rank, false);
        MPD_TRY(mpd_sample_drain(sink));
    }
    return mpd_sample_drain(sink);
}
