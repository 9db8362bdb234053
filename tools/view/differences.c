#include "tools/view/differences.h"

#include "base/buffer.h"
#include "tools/text/units.h"
#include "tools/view/names.h"
#include "tools/view/place.h"

#define INDENT "           "

typedef struct listed_row {
    const view *from;
    const mpd_rank_row *row;
    bool appeared;
    uint32_t text; /* the prefix that stands for what is printed of it */
    size_t first_distinction, distinction_count;
} listed_row;

/* The rows that read alike and start with the same frames. */
typedef struct prefix {
    size_t rows[2]; /* indexed by `appeared` */
} prefix;

/* A frame at which some row of the other section goes another way; NULL for the stack's end. */
typedef struct distinction {
    const mpd_frame *frame;
    size_t depth;
    uint32_t spelling;
} distinction;

typedef struct spelling_use {
    const mpd_frame *first;
    bool is_ambiguous;
} spelling_use;

/* A site or a function walks as a stack of one frame. */
static frame_walk walk_of(const view *from, const mpd_rank_row *row) {
    return (frame_walk){.ranking = from->ranking,
                        .row = row,
                        .frames = &row->site,
                        .frames_left = row->call_count == 0};
}

static place_text place_in(const view *from, const mpd_frame *frame, mpd_grouping grouping) {
    place_text place;
    from->glossary->out_of_memory |=
        !spell_place(&place, profile_with_places(from, frame->function), frame, grouping);
    return place;
}

/* These lines are there to tell things apart, so nothing is cut off them. */
static line_printer uncut(const row_printer *printer) {
    line_printer line = printer->line;
    line.width = SIZE_MAX;
    return line;
}

void print_move(const row_printer *printer, const view *before, const view *after,
                const mpd_change *change) {
    frame_walk old_walk = walk_of(before, change->before), new_walk = walk_of(after, change->after);
    const mpd_frame *from = NULL, *to = NULL;
    size_t moved = 0;
    for (const mpd_frame *old, *new;
         (old = next_frame(&old_walk)) && (new = next_frame(&new_walk));) {
        if (old->line_offset != new->line_offset && moved++ == 0)
            from = old, to = new;
    }
    if (!moved)
        return;
    place_text old_place = place_in(before, from, MPD_GROUP_CONTEXTS);
    place_text new_place = place_in(after, to, MPD_GROUP_CONTEXTS);
    line_printer line = uncut(printer);
    line_put(&line, STYLE_FAINT, INDENT "moved in ");
    line_put(&line, STYLE_FAINT, glossary_label(after->glossary, to->function));
    if (old_place.count && new_place.count && strcmp(old_place.text, new_place.text) != 0) {
        line_put(&line, STYLE_FAINT, " from ");
        line_put(&line, STYLE_FAINT, old_place.text);
        line_put(&line, STYLE_FAINT, " to ");
        line_put(&line, STYLE_FAINT, new_place.text);
    } else {
        line_format(&line, STYLE_FAINT, " from line %+" PRId32 " to %+" PRId32,
                    (int32_t)from->line_offset, (int32_t)to->line_offset);
    }
    if (moved > 1)
        line_format(&line, STYLE_FAINT, ", and in %zu more frame%s", moved - 1, plural(moved - 1));
    line_end(&line);
}

static uint32_t number_prefix(lookalikes *self, const void *key, size_t size) {
    uint32_t number = mpd_intern_add(&self->prefix_keys, key, size);
    bool is_new = number == self->prefixes.count;
    return is_new && !mpd_vec_push(&self->prefixes, (prefix){{0}}) ? MPD_NONE : number;
}

/* The key starts with a zero byte, which no printed text has. */
static uint32_t extend_prefix(lookalikes *self, uint32_t shorter, const mpd_frame *frame) {
    uint64_t key[] = {0, mpd_pair(shorter, frame != NULL), frame ? frame->function : 0,
                      frame ? mpd_pair(frame->line_offset, frame->column) : 0};
    return number_prefix(self, key, sizeof key);
}

static uint32_t number_text(lookalikes *self, row_printer printer, const listed_row *listed) {
    char *text = NULL;
    size_t size = 0;
    printer.line.stream = open_memstream(&text, &size);
    if (!printer.line.stream)
        return MPD_NONE;
    print_row_source(&printer, listed->from, listed->row);
    bool is_whole = !ferror(printer.line.stream);
    is_whole &= fclose(printer.line.stream) == 0;
    uint32_t number = is_whole && text ? number_prefix(self, text, size) : MPD_NONE;
    free(text);
    return number;
}

bool lookalikes_add(lookalikes *self, row_printer printer, const view *from,
                    const mpd_change *change) {
    listed_row listed = {.from = from,
                         .row = change->after ? change->after : change->before,
                         .appeared = change->after != NULL};
    self->grouping = printer.grouping;
    listed.text = number_text(self, printer, &listed);
    uint32_t *index = mpd_map_at(&self->row_of_address, (uintptr_t)change);
    if (listed.text == MPD_NONE || !index || !mpd_vec_push(&self->rows, listed))
        return false;
    *index = (uint32_t)self->rows.count - 1;
    self->prefixes.items[listed.text].rows[listed.appeared]++;
    return true;
}

static size_t rivals_at(const lookalikes *self, const listed_row *listed, uint32_t number) {
    return self->prefixes.items[number].rows[!listed->appeared];
}

static bool count_prefixes(lookalikes *self, const listed_row *listed) {
    frame_walk walk = walk_of(listed->from, listed->row);
    uint32_t number = listed->text;
    for (const mpd_frame *frame = &listed->row->site; frame;) {
        frame = next_frame(&walk);
        number = extend_prefix(self, number, frame);
        if (number == MPD_NONE)
            return false;
        self->prefixes.items[number].rows[listed->appeared]++;
    }
    return true;
}

static uint32_t spell_frame(lookalikes *self, const view *from, const mpd_frame *frame) {
    bool has_column = self->grouping != MPD_GROUP_FUNCTIONS;
    place_text place = place_in(from, frame, has_column ? MPD_GROUP_SITES : MPD_GROUP_FUNCTIONS);
    mpd_buffer text = {0};
    mpd_put_text(&text, glossary_label(from->glossary, frame->function));
    mpd_put_text(&text, *place.text ? " " : "");
    mpd_put_text(&text, place.text);
    uint32_t number =
        text.failed ? MPD_NONE : mpd_intern_add(&self->spellings, text.items, text.count);
    free(text.items);
    if (number == MPD_NONE || (number == self->spelling_uses.count &&
                               !mpd_vec_push(&self->spelling_uses, (spelling_use){frame, false})))
        return MPD_NONE;
    spelling_use *use = &self->spelling_uses.items[number];
    use->is_ambiguous |= use->first->function != frame->function ||
                         use->first->line_offset != frame->line_offset ||
                         use->first->column != frame->column;
    return number;
}

static bool find_distinctions(lookalikes *self, listed_row *listed) {
    frame_walk walk = walk_of(listed->from, listed->row);
    listed->first_distinction = self->distinctions.count;
    uint32_t number = listed->text;
    size_t rivals = rivals_at(self, listed, number);
    const mpd_frame *frame = &listed->row->site;
    for (size_t depth = 0; frame && rivals; depth++) {
        frame = next_frame(&walk);
        number = extend_prefix(self, number, frame);
        if (number == MPD_NONE)
            return false;
        if (rivals_at(self, listed, number) == rivals)
            continue;
        rivals = rivals_at(self, listed, number);
        distinction found = {frame, depth, frame ? spell_frame(self, listed->from, frame) : 0};
        if (found.spelling == MPD_NONE || !mpd_vec_push(&self->distinctions, found))
            return false;
        listed->distinction_count++;
    }
    return true;
}

bool lookalikes_settle(lookalikes *self) {
    for (size_t i = 0; i < self->rows.count; i++) {
        const listed_row *listed = &self->rows.items[i];
        if (rivals_at(self, listed, listed->text) && !count_prefixes(self, listed))
            return false;
    }
    for (size_t i = 0; i < self->rows.count; i++) {
        if (!find_distinctions(self, &self->rows.items[i]))
            return false;
    }
    return true;
}

/* For frames that read alike too, such as those of a template's instances. */
static void print_identity(line_printer *line, const lookalikes *self, glossary *names,
                           const mpd_frame *frame) {
    char *label = function_label(&glossary_find(names, frame->function)->about, true);
    names->out_of_memory |= !label;
    line_put(line, STYLE_FAINT, ", which is ");
    line_put(line, STYLE_PLAIN, label ? label : "?");
    line_format(line, STYLE_FAINT, " (0x%016" PRIx64 ")", frame->function);
    if (self->grouping != MPD_GROUP_FUNCTIONS)
        line_format(line, STYLE_FAINT, " %+" PRId32 ":%" PRIu32, (int32_t)frame->line_offset,
                    frame->column);
    free(label);
}

void print_distinctions(const lookalikes *self, const row_printer *printer,
                        const mpd_change *change) {
    uint32_t index = mpd_map_get(&self->row_of_address, (uintptr_t)change);
    if (index == MPD_NONE)
        return;
    const listed_row *listed = &self->rows.items[index];
    line_printer line = uncut(printer);
    for (size_t i = 0; i < listed->distinction_count; i++) {
        const distinction *found = &self->distinctions.items[listed->first_distinction + i];
        line_put(&line, STYLE_FAINT, INDENT "differs ");
        if (self->grouping == MPD_GROUP_CONTEXTS)
            line_format(&line, STYLE_FAINT, "at frame %zu: ", found->depth + 1);
        else
            line_put(&line, STYLE_FAINT, "as ");
        line_put(&line, STYLE_PLAIN,
                 found->frame ? self->spellings.keys.items[found->spelling].data
                              : "the stack ends");
        if (found->frame && self->spelling_uses.items[found->spelling].is_ambiguous)
            print_identity(&line, self, listed->from->glossary, found->frame);
        line_end(&line);
    }
}

void lookalikes_free(lookalikes *self) {
    free(self->rows.items);
    free(self->distinctions.items);
    free(self->prefixes.items);
    free(self->spelling_uses.items);
    mpd_intern_free(&self->prefix_keys);
    mpd_intern_free(&self->spellings);
    mpd_map_free(&self->row_of_address);
}
