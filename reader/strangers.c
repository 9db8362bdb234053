#include "reader/strangers.h"

#include "base/arithmetic.h"
#include "format/llvm_layout.h"
#include "format/mpd_layout.h"

#define FOR_PEER(what) what ", not a heap profile; use llvm-profdata for it"
#define SAMPLES(what) what ", which can be used only with other sample profiles"
#define UNPACK(what) what "; unpack it first (only zstd is read directly)"
#define SIGNATURE(bytes) bytes, sizeof(bytes) - 1
#define TEXT_REPORT                                                                                \
    "the runtime's text report; run the program without print_text=1 in MEMPROF_OPTIONS"

/* How other files that end up in a profile directory start. */
static const struct {
    const char *start;
    size_t size;
    const char *description;
} strangers[] = {
    {SIGNATURE("\xff\xe5\xd0\xb1\xf4\xc9\x94\xa8S"), SAMPLES("a binary sample profile")},
    {SIGNATURE("\x84\xe4\xd0\xb1\xf4\xc9\x94\xa8S"), SAMPLES("a binary sample profile")},
    {SIGNATURE("CTXP"), FOR_PEER("a contextual PGO profile")},
    {SIGNATURE("adcg*704"), SAMPLES("a GCC sample profile")},
    {SIGNATURE("adcg"), FOR_PEER("a GCC coverage or sample profile")},
    {SIGNATURE("oncg"), FOR_PEER("a GCC coverage notes file")},
    {SIGNATURE("llvmcovm"), FOR_PEER("a coverage mapping")},
    {SIGNATURE("TN:"), FOR_PEER("an lcov coverage report")},
    {SIGNATURE("SF:"), FOR_PEER("an lcov coverage report")},
    {SIGNATURE("\xffmprofr\x81"),
     "a big-endian raw heap profile; only little-endian ones are read"},
    {SIGNATURE("\177ELF"), "a program, not a profile; name it as a profiled binary"},
    {SIGNATURE("BC\xc0\xde"), "LLVM bitcode, not a profile"},
    {SIGNATURE("\x1f\x8b"), UNPACK("compressed with gzip")},
    {SIGNATURE("\3757zXZ"), UNPACK("compressed with xz")},
    {SIGNATURE("BZh"), UNPACK("compressed with bzip2")},
    {SIGNATURE("PK\3\4"), UNPACK("a zip archive")},
};

/* Text files are known by something near their start. */
static const struct {
    const char *marker, *description;
} text_strangers[] = {
    {"\nMemprofProfile:",
     "the listing of a raw profile, which has lost the bounds of its call "
     "sites; give the raw file itself, and name its program as a profiled binary"},
    {"Recorded MIBs (incl. live on exit):", TEXT_REPORT},
};

static const char *first_line_of_data(const char *text) {
    while (*text == '#' || *text == '\n' || *text == '\r')
        text += *text == '#' ? strcspn(text, "\n") : 1;
    return text;
}

/* A sample profile starts with NAME:SAMPLES:HEAD_SAMPLES. */
static bool is_sample_header(const char *line) {
    size_t end = strcspn(line, "\r\n");
    for (int field = 0; field < 2; field++) {
        size_t digits_end = end;
        while (end > 0 && line[end - 1] >= '0' && line[end - 1] <= '9')
            end--;
        if (end == digits_end || end == 0 || line[--end] != ':')
            return false;
    }
    return true;
}

static const char *describe_text(const char *text) {
    /* A name in a real profile may hold any marker. */
    if (strstr(text, "HeapProfileRecords:") || strstr(text, "DataAccessProfiles:"))
        return NULL;
    for (size_t i = 0; i < MPD_COUNT_OF(text_strangers); i++) {
        if (strstr(text, text_strangers[i].marker))
            return text_strangers[i].description;
    }
    if (strncmp(text, "MIB:", 4) == 0 || strstr(text, "\nMIB:"))
        return TEXT_REPORT;
    const char *line = first_line_of_data(text);
    return is_sample_header(line) ? SAMPLES("a text sample profile") : NULL;
}

static bool is_start_of_signature(const mpd_source *source) {
    uint8_t raw[8], indexed[8];
    mpd_store(raw, MPD_LLVM_RAW_MAGIC, 8);
    mpd_store(indexed, MPD_LLVM_MAGIC, 8);
    size_t size = source->head_size;
    return size < 8 &&
           (memcmp(source->head, raw, size) == 0 || memcmp(source->head, indexed, size) == 0 ||
            memcmp(source->head, MPD_MAGIC, size) == 0 ||
            memcmp(source->head, "\x81rforpl", size) == 0);
}

const char *mpd_describe_stranger(const mpd_source *source) {
    const char *head = (const char *)source->head;
    if (source->head_size == 0)
        return "empty (0 bytes): the program was probably killed before it wrote its profile; "
               "run it again";
    if (is_start_of_signature(source))
        return "cut short inside the signature of a binary profile: the program was killed or the "
               "disk was full, so run it or copy the file again";
    for (size_t i = 0; i < MPD_COUNT_OF(strangers); i++) {
        if (memcmp(head, strangers[i].start, strangers[i].size) == 0)
            return strangers[i].description;
    }
    bool is_utf16 = memcmp(head, "\xff\xfe", 2) == 0 || memcmp(head, "\xfe\xff", 2) == 0;
    if (!is_utf16 && strlen(head) < source->head_size)
        return "in no known format: it starts like neither a .mpd file nor a raw, indexed or "
               "YAML (UTF-8) heap profile; if it should be one, copy it again";
    return describe_text(head);
}
