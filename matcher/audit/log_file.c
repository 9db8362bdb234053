#include "matcher/audit/log_file.h"

#include "base/arithmetic.h"
#include "base/vec.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>

#define GZIP_MAGIC "\37\213"

enum {
    CHUNK_SIZE = 64 << 10,
    LONGEST_LINE = 128 << 10
};

typedef struct log_reader {
    FILE *file;
    z_stream gzip; /* its input is what is left of `read`, even if the log is not gzip */
    bool is_gzip, is_in_member;
    mpd_log_line_fn *visit;
    void *user;
    mpd_error *err;
    size_t chunk_size, line_size;
    unsigned char read[CHUNK_SIZE];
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

/* Leaves the input empty only at the end of the file. */
static mpd_status fill_input(log_reader *self) {
    if (self->gzip.avail_in)
        return MPD_OK;
    self->gzip.next_in = self->read;
    self->gzip.avail_in = (uInt)fread(self->read, 1, CHUNK_SIZE, self->file);
    return ferror(self->file) ? mpd_fail_errno(self->err, "cannot read") : MPD_OK;
}

/* A gzip file may have several members. Like gzip, this ignores padding after the last. */
static mpd_status inflate_chunk(log_reader *self) {
    z_stream *gzip = &self->gzip;
    gzip->next_out = (Bytef *)self->chunk;
    gzip->avail_out = CHUNK_SIZE;
    while (gzip->avail_out) {
        MPD_TRY(fill_input(self));
        if (!self->is_in_member && (!gzip->avail_in || *gzip->next_in != (Bytef)*GZIP_MAGIC))
            break;
        int code = inflate(gzip, Z_NO_FLUSH);
        MPD_TRY_ALLOC(code != Z_MEM_ERROR, self->err);
        if (code != Z_OK && code != Z_STREAM_END)
            return mpd_fail(self->err, MPD_E_CORRUPT,
                            "the gzip data is %s; check it with `gzip -t`, and copy it again",
                            code == Z_BUF_ERROR ? "cut short" : "damaged");
        self->is_in_member = code == Z_OK;
        if (!self->is_in_member)
            inflateReset(gzip);
    }
    self->chunk_size = CHUNK_SIZE - gzip->avail_out;
    return MPD_OK;
}

/* Gives the next bytes of the log, without any gzip around them. */
static mpd_status read_chunk(log_reader *self) {
    if (self->is_gzip)
        return inflate_chunk(self);
    MPD_TRY(fill_input(self));
    self->chunk_size = self->gzip.avail_in;
    memcpy(self->chunk, self->read, self->chunk_size);
    self->gzip.avail_in = 0;
    return MPD_OK;
}

static mpd_status detect_gzip(log_reader *self) {
    enum {
        GZIP_WINDOW_BITS = MAX_WBITS + 16
    };
    MPD_TRY(fill_input(self));
    if (self->gzip.avail_in < 2 || memcmp(self->read, GZIP_MAGIC, 2) != 0)
        return MPD_OK;
    self->is_gzip = inflateInit2(&self->gzip, GZIP_WINDOW_BITS) == Z_OK;
    MPD_TRY_ALLOC(self->is_gzip, self->err);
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
                    {GZIP_MAGIC, "gzip twice", "gzip -dc"}};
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
    MPD_TRY(detect_gzip(self));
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

static mpd_status open_log(log_reader *self, const mpd_input *log) {
    if (log->data) {
        self->file = fmemopen((void *)log->data, log->data_size, "r");
    } else {
        int descriptor = strcmp(log->path, "-") == 0 ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                                     : open(log->path, O_RDONLY | O_CLOEXEC);
        if (descriptor < 0)
            return mpd_fail_errno(self->err, "cannot open");
        if (!(self->file = fdopen(descriptor, "r")))
            close(descriptor);
    }
    MPD_TRY_ALLOC(self->file, self->err);
    return MPD_OK;
}

static mpd_status read_log(log_reader *self, const mpd_input *log) {
    MPD_TRY(open_log(self, log));
    mpd_status status = read_content(self);
    if (self->is_gzip)
        inflateEnd(&self->gzip);
    fclose(self->file);
    return status == MPD_OK ? end_line(self) : status;
}

mpd_status mpd_log_each_line(const mpd_input *log, mpd_log_line_fn *visit, void *user,
                             mpd_error *err) {
    if (!log->data)
        MPD_TRY(mpd_check_path(log->path, err));
    log_reader *self = mpd_new_array(log_reader, 1);
    MPD_TRY_ALLOC(self, err);
    self->visit = visit;
    self->user = user;
    self->err = err;
    mpd_status status = read_log(self, log);
    free(self);
    if (status != MPD_OK)
        mpd_error_prefix(err, "%s: ", log->path ? log->path : "<memory>");
    return status;
}
