/* The tables belong to code that is running, and are trusted as its C++ runtime trusts them. What
 * is unusual in them ends the stack. */
#include "recorder/unwind/frame_info.h"

#include <stdbool.h>
#include <stddef.h>

#if defined(__x86_64__)
enum {
    FRAME_POINTER = 6,
    STACK_POINTER = 7
};
#elif defined(__aarch64__)
enum {
    FRAME_POINTER = 29,
    STACK_POINTER = 31
};
#endif

/* DW_EH_PE_* */
enum {
    POINTER_FORM = 0x0f,
    POINTER_UDATA4 = 0x03,
    POINTER_SDATA4 = 0x0b,
    POINTER_BASE = 0x70,
    POINTER_PCREL = 0x10,
    POINTER_DATAREL = 0x30
};

/* DW_CFA_*, and two of DW_OP_*. The first three hold an operand in their low bits. */
enum {
    ADVANCE_LOC = 0x40,
    OFFSET = 0x80,
    RESTORE = 0xc0,
    LOW_BITS = 0x3f,
    NOP = 0x00,
    ADVANCE_LOC1 = 0x02,
    ADVANCE_LOC2 = 0x03,
    ADVANCE_LOC4 = 0x04,
    OFFSET_EXTENDED = 0x05,
    RESTORE_EXTENDED = 0x06,
    UNDEFINED = 0x07,
    SAME_VALUE = 0x08,
    REGISTER = 0x09,
    REMEMBER_STATE = 0x0a,
    RESTORE_STATE = 0x0b,
    DEF_CFA = 0x0c,
    DEF_CFA_REGISTER = 0x0d,
    DEF_CFA_OFFSET = 0x0e,
    DEF_CFA_EXPRESSION = 0x0f,
    EXPRESSION = 0x10,
    OFFSET_EXTENDED_SF = 0x11,
    DEF_CFA_SF = 0x12,
    DEF_CFA_OFFSET_SF = 0x13,
    VAL_EXPRESSION = 0x16,
    NEGATE_RA_STATE = 0x2d,
    GNU_ARGS_SIZE = 0x2e,
    OP_DEREF = 0x06,
    OP_BREG_FP = 0x70 + FRAME_POINTER
};

enum {
    MOST_REMEMBERED = 4
};

typedef enum saving {
    UNCHANGED,
    AT_CFA,
    AT_FP,
    NOWHERE,
    ELSEWHERE
} saving;

typedef struct register_rule {
    saving how;
    int32_t offset;
} register_rule;

typedef struct frame_state {
    mpd_step_kind cfa_kind;
    int32_t cfa_offset;
    register_rule fp, return_address;
} frame_state;

typedef struct interpreter {
    const uint8_t *at;
    uint64_t code_factor, return_register;
    int64_t data_factor;
    uint8_t pointer_encoding;
    bool has_augmentation, is_signal_frame, has_failed;
    uintptr_t location;
    frame_state state, initial, remembered[MOST_REMEMBERED];
    unsigned remembered_count;
} interpreter;

static uint64_t read_fixed(interpreter *self, unsigned size) {
    uint64_t value = 0;
    for (unsigned i = 0; i < size; i++)
        value |= (uint64_t)*self->at++ << 8 * i;
    return value;
}

static uint64_t read_varint(interpreter *self, bool is_signed) {
    uint64_t value = 0;
    unsigned shift = 0;
    uint8_t byte;
    do {
        byte = *self->at++;
        value |= shift < 64 ? (uint64_t)(byte & 0x7f) << shift : 0;
        shift += 7;
    } while (byte & 0x80);
    return is_signed && shift < 64 && byte & 0x40 ? value | UINT64_MAX << shift : value;
}

static uint64_t read_unsigned(interpreter *self) {
    return read_varint(self, false);
}

static int64_t read_signed(interpreter *self) {
    return (int64_t)read_varint(self, true);
}

static uintptr_t read_pointer(interpreter *self, unsigned encoding) {
    const uintptr_t base = (encoding & POINTER_BASE) == POINTER_PCREL ? (uintptr_t)self->at : 0;
    self->has_failed |= (encoding & POINTER_BASE) > POINTER_PCREL;
    switch (encoding & POINTER_FORM) {
    case POINTER_UDATA4:
        return base + read_fixed(self, 4);
    case POINTER_SDATA4:
        return base + (uintptr_t)(int32_t)read_fixed(self, 4);
    default: /* an address, or 8 bytes with or without a sign */
        self->has_failed |= (encoding & 3) != 0;
        return base + read_fixed(self, 8);
    }
}

/* Returns where the entry at the cursor ends. */
static const uint8_t *read_length(interpreter *self) {
    const uint64_t length = read_fixed(self, 4);
    self->has_failed |= length == UINT32_MAX;
    return self->at + length;
}

static void set_rule(interpreter *self, uint64_t number, saving how, int64_t offset) {
    if (number == FRAME_POINTER)
        self->state.fp = (register_rule){how, (int32_t)offset};
    else if (number == self->return_register)
        self->state.return_address = (register_rule){how, (int32_t)offset};
}

static void restore_rule(interpreter *self, uint64_t number) {
    const register_rule rule =
        number == FRAME_POINTER ? self->initial.fp : self->initial.return_address;
    set_rule(self, number, rule.how, rule.offset);
}

static void read_cfa_register(interpreter *self) {
    const uint64_t number = read_unsigned(self);
    self->state.cfa_kind = number == STACK_POINTER   ? MPD_STEP_FROM_SP
                           : number == FRAME_POINTER ? MPD_STEP_FROM_FP
                                                     : MPD_STEP_UNKNOWN;
}

/* Reads an expression. True if it is the frame pointer plus `offset`, and perhaps then a load. GCC
 * writes these for a function that realigns its stack. */
static bool read_expression(interpreter *self, bool with_load, int32_t *offset) {
    const uint64_t size = read_unsigned(self);
    const uint8_t *end = self->at + size;
    bool matches = size > 1 && *self->at++ == OP_BREG_FP;
    *offset = matches ? (int32_t)read_signed(self) : 0;
    matches = matches && self->at + with_load == end && (!with_load || *self->at == OP_DEREF);
    self->at = end;
    return matches;
}

static void run_register_instruction(interpreter *self, uint8_t code) {
    const uint64_t number = read_unsigned(self);
    int32_t offset;
    switch (code) {
    case OFFSET_EXTENDED:
    case OFFSET_EXTENDED_SF:
        set_rule(self, number, AT_CFA,
                 (int64_t)read_varint(self, code == OFFSET_EXTENDED_SF) * self->data_factor);
        break;
    case RESTORE_EXTENDED:
        restore_rule(self, number);
        break;
    case UNDEFINED:
    case SAME_VALUE:
        set_rule(self, number, code == UNDEFINED ? NOWHERE : UNCHANGED, 0);
        break;
    case REGISTER:
        read_unsigned(self);
        set_rule(self, number, ELSEWHERE, 0);
        break;
    case EXPRESSION:
    case VAL_EXPRESSION: {
        const bool is_at_fp = read_expression(self, false, &offset) && !offset;
        set_rule(self, number, is_at_fp && code == EXPRESSION ? AT_FP : ELSEWHERE, 0);
        break;
    }
    default:
        self->has_failed = true;
    }
}

static void run_instruction(interpreter *self) {
    const uint8_t code = *self->at++;
    frame_state *state = &self->state;
    switch (code > LOW_BITS ? code & ~LOW_BITS : code) {
    case ADVANCE_LOC:
        self->location += (code & LOW_BITS) * self->code_factor;
        break;
    case ADVANCE_LOC1:
    case ADVANCE_LOC2:
    case ADVANCE_LOC4:
        self->location += read_fixed(self, 1U << (code - ADVANCE_LOC1)) * self->code_factor;
        break;
    case OFFSET:
        set_rule(self, code & LOW_BITS, AT_CFA, (int64_t)read_unsigned(self) * self->data_factor);
        break;
    case RESTORE:
        restore_rule(self, code & LOW_BITS);
        break;
    case REMEMBER_STATE:
        self->has_failed |= self->remembered_count == MOST_REMEMBERED;
        self->remembered[self->remembered_count++ % MOST_REMEMBERED] = *state;
        break;
    case RESTORE_STATE:
        self->has_failed |= self->remembered_count == 0;
        *state = self->remembered[--self->remembered_count % MOST_REMEMBERED];
        break;
    case DEF_CFA:
    case DEF_CFA_SF:
        read_cfa_register(self);
        /* fallthrough */
    case DEF_CFA_OFFSET:
    case DEF_CFA_OFFSET_SF:
        state->cfa_offset = code == DEF_CFA || code == DEF_CFA_OFFSET
                                ? (int32_t)read_unsigned(self)
                                : (int32_t)(read_signed(self) * self->data_factor);
        break;
    case DEF_CFA_REGISTER:
        read_cfa_register(self);
        break;
    case DEF_CFA_EXPRESSION:
        state->cfa_kind =
            read_expression(self, true, &state->cfa_offset) ? MPD_STEP_REALIGNED : MPD_STEP_UNKNOWN;
        break;
    case GNU_ARGS_SIZE:
        read_unsigned(self);
        break;
    case NOP:
    case NEGATE_RA_STATE:
        break;
    default:
        run_register_instruction(self, code);
    }
}

static void run_until(interpreter *self, const uint8_t *end, uintptr_t address) {
    while (!self->has_failed && self->at < end && self->location <= address)
        run_instruction(self);
}

static void read_augmentation(interpreter *self, const uint8_t *letters) {
    const uint64_t size = read_unsigned(self);
    const uint8_t *end = self->at + size;
    for (; *letters; letters++) {
        if (*letters == 'R')
            self->pointer_encoding = *self->at++;
        else if (*letters == 'P')
            read_pointer(self, *self->at++ & POINTER_FORM);
        else if (*letters == 'L')
            self->at++;
        else if (*letters == 'S')
            self->is_signal_frame = true;
    }
    self->at = end;
}

/* Reads the entry that several functions have in common (CIE), and runs its instructions. */
static void read_common_entry(interpreter *self) {
    const uint8_t *end = read_length(self);
    self->at += 4;
    const uint8_t version = *self->at++;
    const uint8_t *letters = self->at;
    while (*self->at++)
        continue;
    self->has_augmentation = *letters == 'z';
    self->has_failed |= (version != 1 && version != 3) || (*letters && !self->has_augmentation);
    self->code_factor = read_unsigned(self);
    self->data_factor = read_signed(self);
    self->return_register = version == 1 ? *self->at++ : read_unsigned(self);
    if (self->has_augmentation)
        read_augmentation(self, letters + 1);
    run_until(self, end, UINTPTR_MAX);
    self->initial = self->state;
}

/* The entry (FDE) of the last function that starts at or before the address, or NULL. Every linker
 * writes the index in this one encoding. */
static const uint8_t *find_function_entry(const uint8_t *index, uintptr_t address) {
    if (!index || index[0] != 1 || (index[1] & POINTER_FORM) != POINTER_SDATA4 ||
        index[2] != POINTER_UDATA4 || index[3] != (POINTER_DATAREL | POINTER_SDATA4))
        return NULL;
    const struct { int32_t start, entry; } *rows = (const void *)(index + 12);
    size_t low = 0, high = *(const uint32_t *)(index + 8);
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if ((uintptr_t)(index + rows[middle].start) <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? index + rows[low - 1].entry : NULL;
}

static bool is_in_frame(register_rule rule) {
    return rule.how == AT_CFA && rule.offset <= -(int32_t)sizeof(uintptr_t);
}

static mpd_step step_of(const frame_state *state) {
    const register_rule fp = state->fp, return_address = state->return_address;
    const bool knows_fp = state->cfa_kind == MPD_STEP_REALIGNED
                              ? fp.how == AT_FP
                              : fp.how == UNCHANGED || is_in_frame(fp);
    if (return_address.how == NOWHERE)
        return (mpd_step){.kind = MPD_STEP_ROOT};
    if (!is_in_frame(return_address) || !knows_fp)
        return (mpd_step){.kind = MPD_STEP_UNKNOWN};
    return (mpd_step){state->cfa_kind, state->cfa_offset, return_address.offset, fp.offset};
}

mpd_step mpd_read_step(const uint8_t *index, uintptr_t address) {
    const mpd_step unknown = {.kind = MPD_STEP_UNKNOWN};
    interpreter self = {.at = find_function_entry(index, address),
                        .state.cfa_kind = MPD_STEP_UNKNOWN};
    if (!self.at)
        return unknown;
    const uint8_t *end = read_length(&self), *link = self.at;
    const uint64_t distance = read_fixed(&self, 4);
    if (self.has_failed)
        return unknown;
    self.at = link - distance;
    read_common_entry(&self);
    self.at = link + 4;
    self.location = read_pointer(&self, self.pointer_encoding);
    const uintptr_t size = read_pointer(&self, self.pointer_encoding & POINTER_FORM);
    if (self.has_failed || address - self.location >= size)
        return unknown;
    if (self.is_signal_frame)
        return (mpd_step){.kind = MPD_STEP_SIGNAL};
    const uint64_t augmentation_size = self.has_augmentation ? read_unsigned(&self) : 0;
    self.at += augmentation_size;
    run_until(&self, end, address);
    return self.has_failed ? unknown : step_of(&self.state);
}
