/* The outside of an LLVM indexed file, and which versions each clang release reads. */
#include "format/llvm_layout.h"
#include "writer/llvm/parts.h"

typedef struct clang_release {
    uint32_t first;
    uint32_t newest_container, oldest_memprof, newest_memprof;
} clang_release;

static const clang_release releases[] = {
    {23, 14, 2, 4}, {22, 13, 2, 4}, {21, 12, 2, 4}, {20, 12, 2, 3},
    {19, 12, 0, 3}, {18, 11, 0, 0}, {16, 9, 0, 0},
};

static mpd_status choose_version(const mpd_writing *writing, uint32_t *version) {
    uint32_t clang = writing->options.for_clang;
    int32_t asked = writing->options.memprof_version;
    if (asked < -1 || asked == 1 || asked > 4)
        return mpd_fail(writing->err, MPD_E_MISUSE,
                        "MemProf version %" PRId32 " is not one of 0, 2, 3 and 4", asked);
    *version = asked < 0 ? releases->newest_memprof : (uint32_t)asked;
    if (clang == 0)
        return MPD_OK;
    const clang_release *release = releases;
    while (release->first > clang) {
        if (++release == releases + MPD_COUNT_OF(releases))
            return mpd_fail(writing->err, MPD_E_MISUSE,
                            "clang %" PRIu32 " cannot use heap profiles; 16 is the first that does",
                            clang);
    }
    if (asked < 0)
        *version = release->newest_memprof;
    if (*version < release->oldest_memprof || *version > release->newest_memprof)
        return mpd_fail(writing->err, MPD_E_MISUSE,
                        "clang %" PRIu32 " does not read MemProf version %" PRIu32
                        "; leave the version out",
                        clang, *version);
    const mpd_pgo *pgo = &writing->tables->pgo;
    uint64_t container = pgo->head ? mpd_load(pgo->head + MPD_LLVM_VERSION_AT, 4) : 0;
    if (container > release->newest_container)
        return mpd_fail(writing->err, MPD_E_UNSUPPORTED,
                        "the PGO counters are in version %" PRIu64
                        " of LLVM's format, which clang %" PRIu32
                        " does not read; index them with that release's llvm-profdata",
                        container, clang);
    return MPD_OK;
}

/* The header, then a summary and a table of no PGO counters. The compiler looks for the cutoffs. */
static void put_empty_head(mpd_buffer *out, uint32_t container) {
    static const uint32_t cutoffs[] = {10000,  100000, 200000, 300000, 400000, 500000,
                                       600000, 700000, 800000, 900000, 950000, 990000,
                                       999000, 999900, 999990, 999999};
    const size_t summary_fields = 6;
    mpd_put_u64(out, MPD_LLVM_MAGIC);
    mpd_put_u64(out, container | MPD_LLVM_HAS_MEMPROF);
    mpd_put_repeated(out, 0, mpd_llvm_header_size(container) - 16);
    mpd_put_u64(out, summary_fields);
    mpd_put_u64(out, MPD_COUNT_OF(cutoffs));
    mpd_put_repeated(out, 0, summary_fields * 8);
    for (size_t i = 0; i < MPD_COUNT_OF(cutoffs); i++) {
        mpd_put_u64(out, cutoffs[i]);
        mpd_put_repeated(out, 0, 16);
    }
    mpd_patch_u64(out, MPD_LLVM_FUNCTIONS_AT, out->count);
    mpd_put_u64(out, 1);
    mpd_put_repeated(out, 0, 16);
}

static void put_empty_tail(mpd_buffer *out, uint32_t container) {
    mpd_patch_u64(out, MPD_LLVM_BINARY_IDS_AT, out->count);
    mpd_put_u64(out, 0);
    if (mpd_llvm_header_size(container) > MPD_LLVM_VTABLES_AT) {
        mpd_patch_u64(out, MPD_LLVM_VTABLES_AT, out->count);
        mpd_put_u64(out, 0);
    }
}

/* The tail holds no offsets, so it can move. */
static void put_pgo_tail(mpd_buffer *out, const mpd_pgo *pgo) {
    uint64_t version = mpd_load(pgo->head + MPD_LLVM_VERSION_AT, 8);
    mpd_patch_u64(out, MPD_LLVM_VERSION_AT, version | MPD_LLVM_HAS_MEMPROF);
    mpd_put_repeated(out, 0, (0 - out->count) % 8);
    for (size_t at = MPD_LLVM_BINARY_IDS_AT; at < mpd_llvm_header_size((uint32_t)version);
         at += 8) {
        uint64_t offset = mpd_load(pgo->head + at, 8);
        if (offset >= pgo->tail_offset)
            mpd_patch_u64(out, at, offset - pgo->tail_offset + out->count);
    }
    mpd_put(out, pgo->tail, pgo->tail_size);
}

/* Tables hold absolute offsets that are known only later, so the whole file is built in memory. */
mpd_status mpd_write_llvm(mpd_writing *writing) {
    uint32_t version = 0;
    MPD_TRY(choose_version(writing, &version));
    uint32_t container = version == 0 ? 9 : 12;
    const mpd_pgo *pgo = &writing->tables->pgo;
    mpd_buffer *out = &writing->sink.pending;
    if (pgo->head)
        mpd_put(out, pgo->head, pgo->head_size);
    else
        put_empty_head(out, container);
    mpd_patch_u64(out, MPD_LLVM_MEMPROF_AT, out->count);
    MPD_TRY(mpd_put_memprof(out, writing, version));
    if (pgo->head)
        put_pgo_tail(out, pgo);
    else
        put_empty_tail(out, container);
    return MPD_OK;
}
