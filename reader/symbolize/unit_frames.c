/* The frames at each address. All addresses in one function descend its scopes together. */
#include "base/path.h"
#include "base/search.h"
#include "format/local_ids.h"
#include "reader/symbolize/types/allocated.h"
#include "reader/symbolize/unit.h"

#include <string.h>

/* The symbols that lie in one function. */
typedef struct descent {
    mpd_unit_reader *reader;
    mpd_type_reader *types;
    mpd_compile_unit *unit;
    mpd_symbol *const *symbols;
    size_t count;
    bool wants_types;
    mpd_line_walk walk_before; /* so that looking back need not start at the top of the unit */
} descent;

static size_t first_at_or_after(const descent *self, uint64_t address) {
    size_t first = 0;
    MPD_SEARCH(first, 0, self->count, self->symbols[first]->address < address);
    return first;
}

/* Adds the scope if a symbol lies in it, or if it has no ranges of its own to tell by. */
static mpd_status enter_scope(const descent *self, mpd_die *die, uint32_t outer_frame,
                              bool is_function) {
    mpd_unit_reader *reader = self->reader;
    uint32_t *scope_of = reader->scope_by_symbol.items;
    mpd_scope scope = {*die, is_function ? (uint32_t)reader->scopes.count : outer_frame,
                       outer_frame};
    reader->ranges.count = 0;
    MPD_TRY(mpd_die_ranges(die, &self->unit->addressing, 0, &reader->ranges, reader->err));
    bool is_needed = !is_function && reader->ranges.count == 0;
    for (size_t r = 0; r < reader->ranges.count; r++) {
        const mpd_code_range *range = &reader->ranges.items[r];
        for (size_t i = first_at_or_after(self, range->low);
             i < self->count && self->symbols[i]->address < range->high; i++) {
            if (scope_of[i] == outer_frame) {
                scope_of[i] = scope.frame;
                is_needed = true;
            }
        }
    }
    MPD_TRY_ALLOC(!is_needed || mpd_vec_push(&reader->scopes, scope), reader->err);
    return MPD_OK;
}

static bool is_call(const mpd_die *die) {
    return mpd_die_tag(die) == DW_TAG_call_site || mpd_die_tag(die) == DW_TAG_GNU_call_site;
}

static mpd_status return_address_of(const descent *self, mpd_die *call, uint64_t *address) {
    return mpd_die_address(
        call, mpd_die_tag(call) == DW_TAG_call_site ? DW_AT_call_return_pc : DW_AT_low_pc,
        &self->unit->addressing, address, self->reader->err);
}

/* A profile's addresses lie one byte before the return address. */
static mpd_status take_type_of_call(const descent *self, mpd_die *call) {
    if (!self->wants_types || !mpd_die_has(call, DW_AT_LLVM_alloc_type))
        return MPD_OK;
    uint64_t after = 0;
    MPD_TRY(return_address_of(self, call, &after));
    for (size_t i = first_at_or_after(self, after - 1);
         i < self->count && self->symbols[i]->address == after - 1; i++)
        MPD_TRY(mpd_describe_type(self->types, call, DW_AT_LLVM_alloc_type, self->symbols[i]));
    return MPD_OK;
}

static mpd_status find_scopes(const descent *self, mpd_die *function) {
    mpd_unit_reader *reader = self->reader;
    reader->scopes.count = 0;
    MPD_TRY_ALLOC(mpd_vec_reserve(&reader->scope_by_symbol, self->count) &&
                      mpd_vec_push(&reader->scopes, (mpd_scope){*function, 0, MPD_NONE}),
                  reader->err);
    for (size_t i = 0; i < self->count; i++)
        reader->scope_by_symbol.items[i] = 0;
    for (size_t next = 0; next < reader->scopes.count;) {
        mpd_scope parent = reader->scopes.items[next];
        MPD_TRY(mpd_unit_count_visit(reader, &parent.die, &next));
        MPD_EACH_CHILD (die, &parent.die) {
            unsigned tag = mpd_die_tag(&die);
            if (tag == DW_TAG_inlined_subroutine || tag == DW_TAG_lexical_block ||
                tag == DW_TAG_try_block || tag == DW_TAG_catch_block)
                MPD_TRY(enter_scope(self, &die, parent.frame, tag == DW_TAG_inlined_subroutine));
            else if (is_call(&die))
                MPD_TRY(take_type_of_call(self, &die));
        }
    }
    return MPD_OK;
}

static bool is_allocator_of_runtime(const char *file) {
    const char *name = file ? mpd_base_name(file) : "";
    return *name == 'm' && (strcmp(name, "memprof_malloc_linux.cpp") == 0 ||
                            strcmp(name, "memprof_interceptors.cpp") == 0 ||
                            strcmp(name, "memprof_new_delete.cpp") == 0);
}

static mpd_status file_at(const descent *self, uint64_t index, const char **file) {
    *file = NULL;
    return self->unit->lines ? mpd_line_table_path(self->unit->lines, index, &self->reader->results,
                                                   file, self->reader->err)
                             : MPD_OK;
}

/* Folded functions share their addresses, but each keeps its sequence. The function's own is the
 * one that starts soonest after its declaration. */
static mpd_status choose_sequence(const descent *self, const mpd_line_sequence **chosen,
                                  size_t count) {
    const mpd_function *function = NULL;
    MPD_TRY(mpd_describe_function(self->reader, &self->reader->scopes.items[0].die, &function));
    uint64_t least = UINT64_MAX;
    const mpd_line_sequence *sequences = *chosen;
    for (size_t i = 0; function && i < count; i++) {
        const char *file = NULL;
        MPD_TRY(file_at(self, sequences[i].first.file, &file));
        bool is_elsewhere = !file || !function->file || strcmp(file, function->file) != 0;
        uint64_t distance = mpd_pair(is_elsewhere, sequences[i].first.line - function->line);
        if (distance < least) {
            least = distance;
            *chosen = &sequences[i];
        }
    }
    return MPD_OK;
}

/* `row` stays as it is if the address has none. */
static mpd_status find_row(const descent *self, uint64_t address, mpd_line_row *row) {
    mpd_unit_reader *reader = self->reader;
    mpd_line_table *table = self->unit->lines;
    const mpd_line_sequence *sequence = NULL;
    const mpd_line_row *found = NULL;
    size_t count = 0;
    if (table)
        MPD_TRY(mpd_line_table_sequences(table, address, &sequence, &count, reader->err));
    if (count > 1)
        MPD_TRY(choose_sequence(self, &sequence, count));
    if (address < reader->line_walk.row.address)
        reader->line_walk = self->walk_before;
    if (count)
        found = mpd_line_table_row(table, sequence, address, &reader->line_walk);
    if (found)
        *row = *found;
    return MPD_OK;
}

static mpd_line_row place_of_call(mpd_die *inlined) {
    uint64_t file = 0;
    return (mpd_line_row){.file = mpd_die_value(inlined, DW_AT_call_file, &file) ? (uint32_t)file
                                                                                 : MPD_NONE,
                          .line = (uint32_t)mpd_die_number(inlined, DW_AT_call_line),
                          .column = (uint32_t)mpd_die_number(inlined, DW_AT_call_column)};
}

/* The search for what a new-expression constructs. */
typedef struct construction {
    uint64_t address;   /* of its call of operator new */
    uint32_t scope;     /* the function, perhaps inlined, that holds it */
    mpd_line_row place; /* of the name after "new " */
    bool calls_new;
    mpd_die constructor;
} construction;

static bool is_same_place(mpd_line_row a, mpd_line_row b) {
    return a.file == b.file && a.line == b.line && a.column == b.column;
}

static mpd_status consider_call(const descent *self, mpd_die *call, construction *sought) {
    mpd_unit_reader *reader = self->reader;
    mpd_die callee = {0};
    uint64_t after = 0;
    if (!mpd_die_follow(call, DW_AT_call_origin, &callee) &&
        !mpd_die_follow(call, DW_AT_abstract_origin, &callee))
        return MPD_OK;
    MPD_TRY(return_address_of(self, call, &after));
    if (after - 1 == sought->address) {
        sought->calls_new =
            mpd_starts_with(mpd_die_inherited_text(callee, DW_AT_name), "operator new");
        return MPD_OK;
    }
    mpd_line_row place = {0};
    MPD_TRY(find_row(self, after - 1, &place));
    if (!is_same_place(place, sought->place))
        return MPD_OK;
    /* Other instances of a template have the same place. */
    reader->ranges.count = 0;
    MPD_TRY(mpd_die_ranges(&reader->scopes.items[sought->scope].die, &self->unit->addressing, 0,
                           &reader->ranges, reader->err));
    for (size_t i = 0; i < reader->ranges.count; i++) {
        if (reader->ranges.items[i].low < after && after <= reader->ranges.items[i].high)
            sought->constructor = callee;
    }
    return MPD_OK;
}

/* The search takes time for each call of the function, so it is left out in a huge one. How many
 * addresses were asked for must not decide that, as it depends on the order of the inputs. */
static mpd_status is_worth_a_search(const descent *self, bool *is_worth) {
    enum {
        MOST_CODE_BYTES = 64 << 10
    };
    mpd_unit_reader *reader = self->reader;
    mpd_code_ranges *ranges = &reader->ranges;
    ranges->count = 0;
    MPD_TRY(mpd_die_ranges(&reader->scopes.items[0].die, &self->unit->addressing, 0, ranges,
                           reader->err));
    uint64_t size = 0;
    for (size_t i = 0; i < ranges->count; i++)
        size = mpd_add_saturating(size, ranges->items[i].high - ranges->items[i].low);
    *is_worth = size <= MOST_CODE_BYTES;
    return MPD_OK;
}

/* LLVM drops the type of a new-expression when it inlines it into code that must clean up after an
 * exception. The constructor that is called at the expression's type name still tells the type. */
static mpd_status take_type_of_constructor(const descent *self, mpd_symbol *symbol,
                                           construction sought) {
    const mpd_unit_reader *reader = self->reader;
    bool is_worth = false;
    MPD_TRY(is_worth_a_search(self, &is_worth));
    sought.place.column += (uint32_t)strlen("new ");
    for (size_t i = 0; is_worth && i < reader->scopes.count; i++) {
        mpd_scope scope = reader->scopes.items[i];
        if (scope.frame != sought.scope && scope.frame != 0)
            continue;
        MPD_EACH_CHILD (die, &scope.die) {
            if (is_call(&die))
                MPD_TRY(consider_call(self, &die, &sought));
            else if (scope.frame == sought.scope &&
                     mpd_die_tag(&die) == DW_TAG_inlined_subroutine &&
                     is_same_place(place_of_call(&die), sought.place))
                sought.constructor = die;
        }
    }
    return sought.calls_new && sought.constructor.start
               ? mpd_describe_type_of_constructor(self->types, sought.constructor, symbol)
               : MPD_OK;
}

/* Only inlined C++ loses types. */
static bool may_have_lost_type(const mpd_symbol *symbol) {
    return symbol->detail != MPD_FRAMES_ONLY && !symbol->type && symbol->frame_count > 1 &&
           symbol->frames->column && mpd_starts_with(symbol->frames->function->name, "_Z");
}

static mpd_status make_frames(const descent *self, mpd_symbol *symbol, uint32_t innermost) {
    mpd_unit_reader *reader = self->reader;
    mpd_line_row place = {.file = MPD_NONE};
    MPD_TRY(find_row(self, symbol->address, &place));
    if (place.line == 0) /* the optimizer merged calls, and kept the type of one */
        symbol->type = NULL, symbol->object_size = 0;
    construction sought = {.address = symbol->address, .scope = innermost, .place = place};
    uint32_t count = 0;
    for (uint32_t scope = innermost; scope != MPD_NONE; scope = reader->scopes.items[scope].caller)
        count++;
    mpd_symbol_frame *frames = mpd_arena_array(&reader->results, mpd_symbol_frame, count);
    MPD_TRY_ALLOC(frames, reader->err);
    for (size_t i = 0; i < count; i++) {
        mpd_scope *scope = &reader->scopes.items[innermost];
        mpd_symbol_frame *frame = &frames[i];
        MPD_TRY(mpd_describe_function(reader, &scope->die, &frame->function));
        MPD_TRY(file_at(self, place.file, &frame->file));
        if (!frame->function || (i == 0 && is_allocator_of_runtime(frame->file)))
            return MPD_OK;
        frame->line_offset = place.line - frame->function->line;
        frame->column = place.column;
        if (symbol->detail != MPD_FRAMES_ONLY && !symbol->type)
            MPD_TRY(mpd_describe_type_of_frame(self->types, scope->die, frame->function->name, i,
                                               symbol));
        if (i + 1 < count)
            place = place_of_call(&scope->die);
        innermost = scope->caller;
    }
    symbol->frames = frames;
    symbol->frame_count = count;
    return may_have_lost_type(symbol) ? take_type_of_constructor(self, symbol, sought) : MPD_OK;
}

static void add_link_guids(const descent *self, mpd_die *function) {
    uint64_t guid = 0;
    for (size_t i = 0; i < self->count; i++) {
        mpd_symbol *symbol = self->symbols[i];
        if (!guid && symbol->frame_count) {
            const char *name = symbol->frames[symbol->frame_count - 1].function->name;
            mpd_die root = mpd_may_be_local(name) ? mpd_die_root(function->unit) : (mpd_die){0};
            const char *unit = mpd_die_text(&root, DW_AT_name);
            if (!unit)
                return;
            guid = mpd_link_guid(unit, name);
        }
        symbol->link_guid = guid;
    }
}

mpd_status mpd_unit_resolve(mpd_unit_reader *reader, mpd_type_reader *types, mpd_compile_unit *unit,
                            mpd_symbol *const *symbols, size_t count) {
    MPD_TRY(mpd_unit_index(reader, unit, false));
    size_t near = 0;
    for (size_t i = 0; i < count; i++) {
        if (mpd_ranges_find(&unit->ranges, symbols[i]->address, &near) == MPD_NONE)
            MPD_TRY(mpd_unit_index(reader, unit, true));
    }
    for (size_t first = 0; first < count;) {
        uint32_t function = mpd_ranges_find(&unit->ranges, symbols[first]->address, &near);
        descent self = {reader, types, unit, symbols + first, 1, false, reader->line_walk};
        while (first + self.count < count &&
               mpd_ranges_find(&unit->ranges, self.symbols[self.count]->address, &near) == function)
            self.count++;
        first += self.count;
        if (function == MPD_NONE)
            continue;
        for (size_t i = 0; i < self.count; i++)
            self.wants_types |= self.symbols[i]->detail != MPD_FRAMES_ONLY;
        MPD_TRY(find_scopes(&self, &unit->functions.items[function]));
        for (size_t i = 0; i < self.count; i++)
            MPD_TRY(make_frames(&self, self.symbols[i], reader->scope_by_symbol.items[i]));
        add_link_guids(&self, &unit->functions.items[function]);
    }
    return MPD_OK;
}
