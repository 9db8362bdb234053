/* Running a line program. */
#include "base/arithmetic.h"
#include "base/search.h"
#include "base/sort.h"
#include "reader/symbolize/dwarf/codes.h"
#include "reader/symbolize/dwarf/forms.h"
#include "reader/symbolize/dwarf/lines.h"

typedef enum step {
    GOES_ON,
    MADE_ROW,
    ENDED_SEQUENCE,
    ENDED_PROGRAM
} step;

static const mpd_line_row first_state = {.file = 1, .line = 1};

static inline uint32_t read_line_step(mpd_cursor *in) {
    if (!mpd_cursor_left(in) || in->data[in->position] >= 0x80)
        return (uint32_t)mpd_read_leb(in, true);
    return (in->data[in->position++] ^ 0x40U) - 0x40;
}

static inline step run_extended(mpd_cursor *in, mpd_line_row *state) {
    uint64_t size = mpd_cursor_varint(in);
    const uint8_t *bytes = mpd_cursor_bytes(in, size);
    if (!bytes || size == 0)
        return GOES_ON;
    if (*bytes == DW_LNE_set_address && size <= 9)
        state->address = mpd_load(bytes + 1, size - 1);
    return *bytes == DW_LNE_end_sequence ? ENDED_SEQUENCE : GOES_ON;
}

__attribute__((always_inline)) static inline step
run_standard(const mpd_line_table *table, mpd_cursor *in, uint8_t opcode, mpd_line_row *state) {
    switch (opcode) {
    case 0:
        return run_extended(in, state);
    case DW_LNS_copy:
        return MADE_ROW;
    case DW_LNS_advance_pc:
        state->address += mpd_cursor_varint(in) * table->instruction_size;
        break;
    case DW_LNS_advance_line:
        state->line += read_line_step(in);
        break;
    case DW_LNS_set_file:
        state->file = (uint32_t)mpd_cursor_varint(in);
        break;
    case DW_LNS_set_column:
        state->column = (uint32_t)mpd_cursor_varint(in);
        break;
    case DW_LNS_const_add_pc:
        state->address +=
            (uint64_t)((255U - table->first_special) / table->line_range) * table->instruction_size;
        break;
    case DW_LNS_fixed_advance_pc:
        state->address += mpd_cursor_uint(in, 2);
        break;
    default:
        for (unsigned i = 0; i < table->operand_counts[opcode - 1]; i++)
            mpd_cursor_varint(in);
    }
    return GOES_ON;
}

/* Inlining keeps the state in registers. */
__attribute__((always_inline)) static inline step
run_to_next_row(const mpd_line_table *table, mpd_cursor *in, mpd_line_row *state) {
    while (mpd_cursor_left(in)) {
        uint8_t opcode = in->data[in->position++];
        if (opcode >= table->first_special) {
            unsigned steps = (unsigned)opcode - table->first_special;
            state->address += (uint64_t)(steps / table->line_range) * table->instruction_size;
            state->line += (uint32_t)(table->line_base + (int)(steps % table->line_range));
            return MADE_ROW;
        }
        step result = run_standard(table, in, opcode, state);
        if (result != GOES_ON)
            return result;
    }
    return ENDED_PROGRAM;
}

static int compare_sequences(const void *left, const void *right) {
    const mpd_line_sequence *a = left, *b = right;
    return a->first.address != b->first.address ? MPD_ORDER(a->first.address, b->first.address)
                                                : MPD_ORDER(a->position, b->position);
}

static mpd_status index_sequences(mpd_line_table *table, mpd_error *err) {
    mpd_cursor in = table->program;
    table->sequences.count = 0;
    while (mpd_cursor_left(&in)) {
        mpd_line_row state = first_state;
        step result = run_to_next_row(table, &in, &state);
        mpd_line_sequence sequence = {.first = state, .position = in.position};
        while (result == MADE_ROW)
            result = run_to_next_row(table, &in, &state);
        sequence.end = state.address;
        /* Linkers move discarded code to address 0 or 1. */
        if (result == ENDED_SEQUENCE && sequence.first.address > 1 &&
            sequence.first.address < sequence.end)
            MPD_TRY_ALLOC(mpd_vec_push(&table->sequences, sequence), err);
    }
    MPD_TRY(mpd_debug_check(table->sections, &in, table->offset, err));
    mpd_sort(table->sequences.items, table->sequences.count, sizeof(mpd_line_sequence),
             compare_sequences);
    table->is_indexed = true;
    return MPD_OK;
}

mpd_status mpd_line_table_sequences(mpd_line_table *table, uint64_t address,
                                    const mpd_line_sequence **sequences, size_t *count,
                                    mpd_error *err) {
    if (!table->is_indexed)
        MPD_TRY(index_sequences(table, err));
    const mpd_line_sequence *all = table->sequences.items;
    size_t first, end;
    MPD_SEARCH(end, 0, table->sequences.count, all[end].first.address <= address);
    MPD_SEARCH(first, 0, end, all[first].first.address < all[end - 1].first.address);
    *count = end - first;
    *sequences = *count ? all + first : NULL;
    return MPD_OK;
}

/* The addresses of a sequence never descend. */
const mpd_line_row *mpd_line_table_row(const mpd_line_table *table,
                                       const mpd_line_sequence *sequence, uint64_t address,
                                       mpd_line_walk *walk) {
    if (address < sequence->first.address || address >= sequence->end)
        return NULL;
    if (walk->sequence != sequence || address < walk->row.address)
        *walk = (mpd_line_walk){sequence, sequence->position, sequence->first};
    mpd_cursor in = table->program;
    in.position = walk->position;
    for (mpd_line_row state = walk->row;
         run_to_next_row(table, &in, &state) == MADE_ROW && state.address <= address;) {
        walk->position = in.position;
        walk->row.address = state.address;
        walk->row.file = state.file;
        walk->row.line = state.line;
        walk->row.column = state.column;
    }
    return &walk->row;
}
