#include "matcher/audit/log_file.h"

#include "base/arithmetic.h"
#include "base/vec.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>

enum {
    CHUNK_SIZE = 64 << 10,
    LONGEST_LINE = 128 << 10
};

typedef struct log_reader {
    gzFile file; /* which passes any other content through */
    mpd_log_line_fn *visit;
    void *user;
    mpd_error *err;
    size_t chunk_size, line_size;
    char chunk[CHUNK_SIZE], unpacked[CHUNK_SIZE], line[LONGEST_LINE + 1];
} log_reader;

static mpd_status end_line(log_reader *self) {
    self->line[self->line_size] = '\0';
    self->line_size = 0;
    MPD_TRY_ALLOC(self->visit(self->user, self->line), self->err);
    return MPD_OK;
}

/* Without its NULs, ASCII reads alike in UTF-8, UTF-16 and UTF-32, even where one log has several.
 */
static mpd_status add_text(log_reader *self, const char *text, size_t size) {
    for (size_t i = 0; i < size; i++) {
        if (self->line_size == LONGEST_LINE) {
            self->line_size = LONGEST_LINE / 2;
            memcpy(self->line, self->line + self->line_size, self->line_size);
        }
        if (text[i] == '\n' || text[i] == '\r')
            MPD_TRY(end_line(self));
        else if (text[i])
            self->line[self->line_size++] = text[i];
    }
    return MPD_OK;
}

static mpd_status read_chunk(log_reader *self) {
    self->chunk_size = gzfread(self->chunk, 1, CHUNK_SIZE, self->file);
    int code;
    gzerror(self->file, &code);
    if (code == Z_ERRNO)
        return mpd_fail_errno(self->err, "cannot read");
    MPD_TRY_ALLOC(code != Z_MEM_ERROR, self->err);
    if (code != Z_OK)
        return mpd_fail(self->err, MPD_E_CORRUPT,
                        "the gzip data is %s; check it with `gzip -t`, and copy it again",
                        code == Z_BUF_ERROR ? "cut short" : "damaged");
    return MPD_OK;
}

static mpd_status read_plain(log_reader *self) {
    while (self->chunk_size) {
        MPD_TRY(add_text(self, self->chunk, self->chunk_size));
        MPD_TRY(read_chunk(self));
    }
    return MPD_OK;
}

static mpd_status read_zstd(log_reader *self, ZSTD_DStream *stream) {
    size_t wanted = 0; /* 0 between frames */
    while (self->chunk_size && !ZSTD_isError(wanted)) {
        ZSTD_inBuffer input = {self->chunk, self->chunk_size, 0};
        for (bool has_more = true; has_more && !ZSTD_isError(wanted);) {
            ZSTD_outBuffer output = {self->unpacked, CHUNK_SIZE, 0};
            wanted = ZSTD_decompressStream(stream, &output, &input);
            MPD_TRY(add_text(self, self->unpacked, output.pos));
            has_more = input.pos < input.size || (wanted && output.pos == output.size);
        }
        MPD_TRY(read_chunk(self));
    }
    if (wanted)
        return mpd_fail(self->err, MPD_E_CORRUPT,
                        "the zstd data cannot be unpacked (%s); check it with `zstd -t`, and copy "
                        "it again or unpack it first",
                        ZSTD_isError(wanted) ? ZSTD_getErrorName(wanted) : "it is cut short");
    return MPD_OK;
}

static bool starts_with(const log_reader *self, const char *magic) {
    return self->chunk_size >= strlen(magic) && memcmp(self->chunk, magic, strlen(magic)) == 0;
}

static mpd_status refuse_other_packing(const log_reader *self) {
    static const struct {
        const char *magic, *name, *command;
    } packings[] = {{"\3757zXZ", "xz", "xz -dc"},
                    {"BZh", "bzip2", "bzip2 -dc"},
                    {"PK\3\4", "zip", "unzip -p"},
                    {"\4\"M\30", "lz4", "lz4 -dc"},
                    {"7z\274\257\47\34", "7-Zip", "7z x -so"},
                    {"\37\213", "gzip twice", "gzip -dc"}};
    for (size_t i = 0; i < MPD_COUNT_OF(packings); i++) {
        if (starts_with(self, packings[i].magic))
            return mpd_fail(self->err, MPD_E_UNSUPPORTED,
                            "this log is compressed with %s; pipe it in with `%s`, and give '-' as "
                            "the log",
                            packings[i].name, packings[i].command);
    }
    return MPD_OK;
}

static mpd_status read_content(log_reader *self) {
    MPD_TRY(read_chunk(self));
    MPD_TRY(refuse_other_packing(self));
    /* pzstd starts with a skippable frame. */
    if (!starts_with(self, "\x28\xb5\x2f\xfd") && !starts_with(self, "P*M\x18"))
        return read_plain(self);
    ZSTD_DStream *stream = ZSTD_createDStream();
    MPD_TRY_ALLOC(stream, self->err);
    mpd_status status = read_zstd(self, stream);
    ZSTD_freeDStream(stream);
    return status;
}

static mpd_status read_log(log_reader *self, const char *path) {
    int descriptor = strcmp(path, "-") == 0 ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                            : open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return mpd_fail_errno(self->err, "cannot open");
    self->file = gzdopen(descriptor, "r");
    if (!self->file) {
        close(descriptor);
        return mpd_out_of_memory(self->err);
    }
    mpd_status status = read_content(self);
    gzclose(self->file);
    return status == MPD_OK ? end_line(self) : status;
}

mpd_status mpd_log_each_line(const char *path, mpd_log_line_fn *visit, void *user, mpd_error *err) {
    MPD_TRY(mpd_check_path(path, err));
    log_reader *self = mpd_new_array(log_reader, 1);
    MPD_TRY_ALLOC(self, err);
    self->visit = visit;
    self->user = user;
    self->err = err;
    mpd_status status = read_log(self, path);
    free(self);
    if (status != MPD_OK)
        mpd_error_prefix(err, "%s: ", path);
    return status;
}
