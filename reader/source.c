#include "reader/source.h"

#include "format/limits.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>
#include <zstd_errors.h>

enum {
    CHUNK_SIZE = 64 << 10,
    MAX_OPENING_SIZE = 16 * 1000 * 1000
};

typedef struct mpd_unpacker {
    ZSTD_DStream *stream;
    ZSTD_inBuffer input;
    uint64_t produced;
    bool inside_frame;
    uint8_t packed[CHUNK_SIZE];
} mpd_unpacker;

const char *mpd_input_name(const mpd_input *input) {
    if (!input->path)
        return "<memory>";
    return !input->data && strcmp(input->path, "-") == 0 ? "<stdin>" : input->path;
}

static ssize_t read_some(const mpd_source *source, uint8_t *out, size_t size) {
    const mpd_source *whole = source->whole ? source->whole : source;
    uint64_t offset = source->part_first + source->fetched;
    if (source->whole)
        size = MPD_MIN(size, source->part_size - source->fetched);
    if (whole->memory) {
        size = MPD_MIN(size, whole->memory_size - offset);
        memcpy(out, whole->memory + offset, size);
        return (ssize_t)size;
    }
    return source->whole ? pread(whole->descriptor, out, size, (off_t)offset)
                         : read(source->descriptor, out, size);
}

static mpd_status fetch(mpd_source *source, uint8_t *out, size_t size, size_t *got,
                        mpd_error *err) {
    for (*got = 0; *got < size;) {
        ssize_t count = read_some(source, out + *got, size - *got);
        if (count < 0 && errno != EINTR)
            return mpd_fail_errno(err, "cannot read");
        if (count == 0)
            break;
        *got += (size_t)MPD_MAX(count, 0);
        source->fetched += (size_t)MPD_MAX(count, 0);
    }
    return MPD_OK;
}

static uint64_t packed_position(const mpd_source *source) {
    return source->fetched - (source->unpacker->input.size - source->unpacker->input.pos);
}

static mpd_status unpacking_failed(const mpd_source *source, size_t code, mpd_error *err) {
    if (ZSTD_getErrorCode(code) == ZSTD_error_memory_allocation)
        return mpd_out_of_memory(err);
    if (ZSTD_getErrorCode(code) == ZSTD_error_frameParameter_windowTooLarge)
        return mpd_fail(err, MPD_E_LIMIT,
                        "byte %" PRIu64 ": its zstd window is larger than the limit of 128 MiB; "
                        "unpack it first with `zstd -d --long=31`",
                        packed_position(source));
    return mpd_fail(err, MPD_E_CORRUPT,
                    "byte %" PRIu64 ": the zstd data cannot be unpacked (%s); check it with "
                    "`zstd -t`, and copy it again or unpack it first",
                    packed_position(source),
                    ZSTD_isError(code) ? ZSTD_getErrorName(code) : "it is cut short");
}

static mpd_status unpack(mpd_source *source, void *out, size_t size, size_t *got, mpd_error *err) {
    mpd_unpacker *unpacker = source->unpacker;
    ZSTD_outBuffer output = {out, size, 0};
    while (output.pos < size) {
        ZSTD_inBuffer *input = &unpacker->input;
        if (input->pos == input->size) {
            input->pos = 0;
            MPD_TRY(fetch(source, unpacker->packed, CHUNK_SIZE, &input->size, err));
        }
        if (input->size == 0 && !unpacker->inside_frame)
            break;
        size_t before = output.pos;
        size_t code = ZSTD_decompressStream(unpacker->stream, &output, input);
        if (ZSTD_isError(code) || (code && input->size == 0 && output.pos == before))
            return unpacking_failed(source, code, err);
        unpacker->inside_frame = code != 0;
    }
    *got = output.pos;
    unpacker->produced += output.pos;
    if (unpacker->produced > mpd_expansion_limit(packed_position(source)))
        return mpd_fail(err, MPD_E_LIMIT,
                        "byte %" PRIu64 ": it unpacks to more than the limit of 256 MiB plus %d "
                        "times its size; if it is genuine, unpack it first with `zstd -d`",
                        packed_position(source), MPD_MAX_EXPANSION_RATIO);
    return MPD_OK;
}

static mpd_status start_unpacking(mpd_source *source, mpd_error *err) {
    mpd_unpacker *unpacker = source->unpacker = mpd_new_array(mpd_unpacker, 1);
    MPD_TRY_ALLOC(unpacker, err);
    unpacker->stream = ZSTD_createDStream();
    MPD_TRY_ALLOC(unpacker->stream, err);
    memcpy(unpacker->packed, source->head, source->head_size);
    unpacker->input = (ZSTD_inBuffer){unpacker->packed, source->head_size, 0};
    return unpack(source, source->head, sizeof source->head - 1, &source->head_size, err);
}

mpd_status mpd_source_open(mpd_source *source, const mpd_input *input, mpd_error *err) {
    *source =
        (mpd_source){.descriptor = -1, .memory = input->data, .memory_size = input->data_size};
    if (!input->data) {
        source->descriptor = strcmp(input->path, "-") == 0
                                 ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                 : open(input->path, O_RDONLY | O_CLOEXEC);
        if (source->descriptor < 0)
            return mpd_fail_errno(err, "cannot open");
    }
    MPD_TRY(fetch(source, source->head, sizeof source->head - 1, &source->head_size, err));
    uint64_t magic = mpd_load(source->head, 4);
    if (magic == ZSTD_MAGICNUMBER ||
        (magic & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START)
        MPD_TRY(start_unpacking(source, err));
    memset(source->head + source->head_size, 0, sizeof source->head - source->head_size);
    return MPD_OK;
}

static void close_stream(mpd_source *source) {
    if (source->descriptor >= 0)
        close(source->descriptor);
    if (source->unpacker)
        ZSTD_freeDStream(source->unpacker->stream);
    free(source->unpacker);
    source->descriptor = -1;
    source->unpacker = NULL;
}

void mpd_source_close(mpd_source *source) {
    close_stream(source);
    if (source->mapped)
        munmap((void *)source->data, source->size);
    free(source->collected.items);
    free(source->opening.items);
    *source = (mpd_source){.descriptor = -1};
}

static mpd_status read_on(mpd_source *source, uint8_t *out, size_t size, size_t *got,
                          mpd_error *err) {
    *got = 0;
    if (source->head_size < sizeof source->head - 1)
        return MPD_OK;
    return source->unpacker ? unpack(source, out, size, got, err)
                            : fetch(source, out, size, got, err);
}

mpd_status mpd_source_read(mpd_source *source, uint8_t *out, size_t size, size_t *got,
                           mpd_error *err) {
    size_t start_size;
    const uint8_t *start = mpd_source_start(source, &start_size);
    size_t from_start = MPD_MIN(size, start_size - source->head_read);
    memcpy(out, start + source->head_read, from_start);
    source->head_read += from_start;
    MPD_TRY(read_on(source, out + from_start, size - from_start, got, err));
    *got += from_start;
    return MPD_OK;
}

/* A NUL, or a line too long for a name, also shows all that there is to see. */
static bool shows_enough(const uint8_t *text, size_t size) {
    enum {
        DATA_LINES = 3
    };
    size_t data_lines = 0;
    size_t line_start = size >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    bool has_data = false;
    for (size_t at = line_start; at < size && data_lines < DATA_LINES; at++) {
        if (text[at] == 0 || (has_data && at - line_start > MPD_MAX_NAME_SIZE + 1))
            return true;
        if (text[at] == '\n') {
            data_lines += has_data;
            line_start = at + 1;
            has_data = false;
        } else if (text[line_start] != '#' && !strchr(" \t\r", text[at])) {
            has_data = true;
        }
    }
    return data_lines == DATA_LINES;
}

mpd_status mpd_source_look_ahead(mpd_source *source, mpd_error *err) {
    mpd_buffer *opening = &source->opening;
    if (opening->count || source->head_size < sizeof source->head - 1 ||
        shows_enough(source->head, source->head_size))
        return MPD_OK;
    mpd_put(opening, source->head, source->head_size);
    for (bool is_done = false; !is_done;) {
        size_t wanted = opening->count, got = 0;
        MPD_TRY_ALLOC(!opening->failed && mpd_buffer_reserve(opening, wanted), err);
        MPD_TRY(read_on(source, opening->items + opening->count, wanted, &got, err));
        opening->count += got;
        source->opening_is_all = got < wanted;
        is_done = source->opening_is_all || opening->count >= MAX_OPENING_SIZE ||
                  shows_enough(opening->items, opening->count);
    }
    return MPD_OK;
}

uint64_t mpd_source_divisible_size(const mpd_source *source) {
    if (source->unpacker || source->memory)
        return source->unpacker ? 0 : source->memory_size;
    struct stat about;
    bool is_whole_file = fstat(source->descriptor, &about) == 0 && S_ISREG(about.st_mode) &&
                         lseek(source->descriptor, 0, SEEK_CUR) == (off_t)source->fetched;
    return is_whole_file ? (uint64_t)about.st_size : 0;
}

mpd_status mpd_source_open_part(mpd_source *part, const mpd_source *whole, const char *prefix,
                                uint64_t first, uint64_t end, mpd_error *err) {
    *part = (mpd_source){
        .descriptor = -1, .whole = whole, .part_first = first, .part_size = end - first};
    size_t size = strlen(prefix);
    memcpy(part->head, prefix, size + 1);
    MPD_TRY(fetch(part, part->head + size, sizeof part->head - 1 - size, &part->head_size, err));
    part->head_size += size;
    return MPD_OK;
}

static bool map_file(mpd_source *source) {
    size_t size = mpd_source_divisible_size(source);
    void *data =
        size ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, source->descriptor, 0) : MAP_FAILED;
    if (data == MAP_FAILED)
        return false;
    source->data = data;
    source->size = size;
    source->mapped = true;
    return true;
}

static mpd_status collect(mpd_source *source, mpd_error *err) {
    mpd_buffer *bytes = &source->collected;
    for (size_t got = CHUNK_SIZE; got == CHUNK_SIZE; bytes->count += got) {
        MPD_TRY_ALLOC(mpd_buffer_reserve(bytes, CHUNK_SIZE), err);
        MPD_TRY(mpd_source_read(source, bytes->items + bytes->count, CHUNK_SIZE, &got, err));
    }
    source->data = bytes->items;
    source->size = bytes->count;
    return MPD_OK;
}

mpd_status mpd_source_load(mpd_source *source, mpd_error *err) {
    if (!source->unpacker && source->memory) {
        source->data = source->memory;
        source->size = source->memory_size;
    } else if (source->unpacker || !map_file(source)) {
        MPD_TRY(collect(source, err));
    }
    close_stream(source);
    return MPD_OK;
}

void mpd_source_release(const mpd_source *source, size_t first, size_t end) {
    first -= first % (size_t)sysconf(_SC_PAGESIZE);
    if (source->mapped && first < end)
        madvise((void *)(source->data + first), end - first, MADV_DONTNEED);
}
