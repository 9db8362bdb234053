/* One large YAML profile on several threads. It is cut at lines that look like the start of a
 * record, and libyaml confirms each cut as it reads the piece before. If any piece fails, for
 * whatever reason, the text is read again as a whole, so errors are always those of one thread. */
#include "base/parallel.h"
#include "reader/yaml/profile.h"

enum {
    SCAN_SIZE = 16 << 10,
    MAX_MARK_SIZE = 32
};

typedef struct piece {
    uint64_t first, end;
    unsigned worker;
    mpd_yaml_piece content;
} piece;

typedef struct worker_results {
    mpd_builder builder;
    mpd_record_copies log;
    uint32_t *chain_rows; /* in the reading's builder */
} worker_results;

typedef struct cutter {
    const mpd_source *source;
    uint64_t size;
    size_t span_size;             /* there is at most one cut in each span */
    char mark[MAX_MARK_SIZE + 1]; /* a line break, the records' indentation, a dash and a space */
    uint64_t *cuts;               /* for each span; 0 if it has none */
    MPD_VEC(piece) pieces;
    piece **longest_first;
    worker_results *workers;
    unsigned worker_count;
} cutter;

/* Takes the mark from the first record. */
static bool find_mark(cutter *self) {
    const char *line = strstr((const char *)self->source->head, MPD_YAML_RECORDS_KEY);
    for (; line && (line = strchr(line, '\n')); line++) {
        size_t dash = 1 + strspn(line + 1, " ");
        if (dash + 2 <= MAX_MARK_SIZE && strncmp(line + dash, "- ", 2) == 0) {
            memcpy(self->mark, line, dash + 2);
            return true;
        }
    }
    return false;
}

static mpd_status find_cut(void *user, size_t span, unsigned worker, mpd_error *err) {
    (void)worker;
    cutter *self = user;
    uint64_t first = (uint64_t)span * self->span_size,
             end = MPD_MIN(first + self->span_size, self->size);
    mpd_source part;
    MPD_TRY(mpd_source_open_part(&part, self->source, "", first, end, err));
    uint8_t text[SCAN_SIZE];
    for (size_t got = SCAN_SIZE; span && got == SCAN_SIZE && !self->cuts[span]; first += got) {
        MPD_TRY(mpd_source_read(&part, text, SCAN_SIZE, &got, err));
        const uint8_t *found = memmem(text, got, self->mark, strlen(self->mark));
        if (found)
            self->cuts[span] = first + (uint64_t)(found - text) + 1;
    }
    return MPD_OK;
}

static int compare_lengths(const void *left, const void *right) {
    const piece *a = *(piece *const *)left, *b = *(piece *const *)right;
    return MPD_ORDER(b->end - b->first, a->end - a->first);
}

static mpd_status cut(cutter *self, mpd_error *err) {
    size_t spans = self->size / self->span_size;
    self->cuts = mpd_new_array(uint64_t, spans);
    MPD_TRY_ALLOC(self->cuts, err);
    MPD_TRY(mpd_parallel_for(spans, self->worker_count, find_cut, self, err));
    uint64_t first = 0;
    for (size_t span = 0; span < spans; span++) {
        if (!self->cuts[span])
            continue;
        piece before = {first, self->cuts[span] + strlen(self->mark) - 1, .content.is_cut = true};
        MPD_TRY_ALLOC(mpd_vec_push(&self->pieces, before), err);
        first = self->cuts[span];
    }
    MPD_TRY_ALLOC(mpd_vec_push(&self->pieces, (piece){.first = first, .end = self->size}), err);

    /* One record can be a fifth of the file, and must not be left for the end. */
    self->longest_first = mpd_new_array(piece *, self->pieces.count);
    MPD_TRY_ALLOC(self->longest_first, err);
    for (size_t i = 0; i < self->pieces.count; i++)
        self->longest_first[i] = &self->pieces.items[i];
    mpd_sort((void *)self->longest_first, self->pieces.count, sizeof(piece *), compare_lengths);
    return MPD_OK;
}

static mpd_status read_piece(void *user, size_t job, unsigned worker, mpd_error *err) {
    cutter *self = user;
    piece *next = self->longest_first[job];
    next->worker = worker;
    next->content.builder = &self->workers[worker].builder;
    next->content.log = &self->workers[worker].log;
    mpd_source part;
    MPD_TRY(mpd_source_open_part(&part, self->source, next->first ? MPD_YAML_RECORDS_KEY ":\n" : "",
                                 next->first, next->end, err));
    return mpd_read_yaml_piece(&next->content, &part, err);
}

/* A piece's first share goes on with the last document of the piece before. */
static bool repeats_a_key(const cutter *self) {
    bool has_accesses = false;
    for (size_t i = 0; i < self->pieces.count; i++) {
        const mpd_yaml_piece *content = &self->pieces.items[i].content;
        if (has_accesses && content->shares.items[0].has_accesses)
            return true;
        has_accesses = (has_accesses && content->shares.count == 1) ||
                       content->shares.items[content->shares.count - 1].has_accesses;
    }
    return false;
}

static bool read_pieces(cutter *self) {
    mpd_error ignored;
    self->workers = mpd_new_array(worker_results, self->worker_count);
    return self->workers && find_mark(self) && cut(self, &ignored) == MPD_OK &&
           self->pieces.count > 1 &&
           mpd_parallel_for(self->pieces.count, self->worker_count, read_piece, self, &ignored) ==
               MPD_OK &&
           !repeats_a_key(self);
}

typedef struct joiner {
    mpd_builder *builder;
    mpd_record_copies log; /* of one document */
    mpd_u32s chains;       /* only its room is used */
} joiner;

static bool join_site(joiner *self, const worker_results *from, const mpd_record_copy *site) {
    mpd_stack stack = mpd_builder_stack_at(&from->builder, site->stack);
    if (!mpd_vec_reserve(&self->chains, stack.count + 1))
        return false;
    for (uint32_t i = 0; i < stack.count; i++)
        self->chains.items[i] = from->chain_rows[stack.items[i]];
    const mpd_function_row *functions = mpd_builder_tables(&from->builder)->functions.items;
    uint32_t row = mpd_builder_stack(self->builder, self->chains.items, stack.count);
    uint32_t record_of = mpd_builder_function(self->builder, &functions[site->record_of].about);
    return row != MPD_NONE && record_of != MPD_NONE &&
           mpd_record_copies_take(&self->log, row, record_of, &from->log, site);
}

static bool end_document(joiner *self) {
    bool done = mpd_record_copies_apply(&self->log, self->builder);
    mpd_record_copies_free(&self->log);
    return done;
}

static bool join_piece(joiner *self, const worker_results *from, const mpd_yaml_piece *content) {
    for (size_t i = 0; i < content->shares.count; i++) {
        const mpd_yaml_share *share = &content->shares.items[i];
        if (i > 0 && !end_document(self))
            return false;
        for (size_t site = share->first_site; site < share->end_site; site++) {
            if (!join_site(self, from, &from->log.sites.items[site]))
                return false;
        }
    }
    return true;
}

static bool join(cutter *self, mpd_builder *builder) {
    joiner into = {.builder = builder};
    bool done = true;
    for (unsigned i = 0; done && i < self->worker_count; i++) {
        worker_results *from = &self->workers[i];
        const mpd_tables *tables = mpd_builder_tables(&from->builder);
        from->chain_rows = mpd_new_array(uint32_t, tables->chains.count);
        done = mpd_builder_absorb_tables(builder, tables, 1, from->chain_rows);
    }
    for (size_t i = 0; done && i < self->pieces.count; i++) {
        const piece *next = &self->pieces.items[i];
        done = join_piece(&into, &self->workers[next->worker], &next->content);
    }
    done = done && end_document(&into);
    mpd_record_copies_free(&into.log);
    free(into.chains.items);
    return done;
}

static void free_cutter(cutter *self) {
    for (unsigned i = 0; self->workers && i < self->worker_count; i++) {
        mpd_builder_clear(&self->workers[i].builder);
        mpd_record_copies_free(&self->workers[i].log);
        free(self->workers[i].chain_rows);
    }
    for (size_t i = 0; i < self->pieces.count; i++)
        free(self->pieces.items[i].content.shares.items);
    free(self->workers);
    free(self->pieces.items);
    free((void *)self->longest_first);
    free(self->cuts);
}

mpd_status mpd_read_yaml(mpd_reading *reading, mpd_error *err) {
    cutter self = {.source = reading->source,
                   .size = mpd_source_divisible_size(reading->source),
                   .span_size = reading->sizes->yaml_span,
                   .worker_count = reading->threads};
    bool is_read = self.worker_count > 1 && self.size / self.span_size > 1 && read_pieces(&self);
    bool is_joined = is_read && join(&self, &reading->builder);
    free_cutter(&self);
    if (!is_read)
        return mpd_read_yaml_whole(reading, err);
    return is_joined ? MPD_OK : mpd_out_of_memory(err);
}
