#include "reader/symbolize/dwarf/forms.h"

#include "reader/symbolize/dwarf/codes.h"

static const mpd_form standard_forms[] = {
    [DW_FORM_addr] = {MPD_LAYOUT_ADDRESS, MPD_VALUE_ADDRESS},
    [DW_FORM_addrx] = {MPD_LAYOUT_LEB, MPD_VALUE_ADDRESS_INDEX},
    [DW_FORM_addrx1] = {1, MPD_VALUE_ADDRESS_INDEX},
    [DW_FORM_addrx2] = {2, MPD_VALUE_ADDRESS_INDEX},
    [DW_FORM_addrx3] = {3, MPD_VALUE_ADDRESS_INDEX},
    [DW_FORM_addrx4] = {4, MPD_VALUE_ADDRESS_INDEX},
    [DW_FORM_block] = {MPD_LAYOUT_BLOCK_LEB, MPD_VALUE_BLOCK},
    [DW_FORM_block1] = {MPD_LAYOUT_BLOCK_1, MPD_VALUE_BLOCK},
    [DW_FORM_block2] = {MPD_LAYOUT_BLOCK_2, MPD_VALUE_BLOCK},
    [DW_FORM_block4] = {MPD_LAYOUT_BLOCK_4, MPD_VALUE_BLOCK},
    [DW_FORM_exprloc] = {MPD_LAYOUT_BLOCK_LEB, MPD_VALUE_BLOCK},
    [DW_FORM_data16] = {16, MPD_VALUE_BLOCK},
    [DW_FORM_data1] = {1, MPD_VALUE_CONSTANT},
    [DW_FORM_data2] = {2, MPD_VALUE_CONSTANT},
    [DW_FORM_data4] = {4, MPD_VALUE_CONSTANT},
    [DW_FORM_data8] = {8, MPD_VALUE_CONSTANT},
    [DW_FORM_udata] = {MPD_LAYOUT_LEB, MPD_VALUE_CONSTANT},
    [DW_FORM_sdata] = {MPD_LAYOUT_SIGNED_LEB, MPD_VALUE_CONSTANT},
    [DW_FORM_implicit_const] = {0, MPD_VALUE_CONSTANT},
    [DW_FORM_sec_offset] = {MPD_LAYOUT_OFFSET, MPD_VALUE_CONSTANT},
    [DW_FORM_flag] = {1, MPD_VALUE_FLAG},
    [DW_FORM_flag_present] = {0, MPD_VALUE_FLAG},
    [DW_FORM_indirect] = {MPD_LAYOUT_INDIRECT, MPD_VALUE_FLAG},
    [DW_FORM_loclistx] = {MPD_LAYOUT_LEB, MPD_VALUE_LIST_INDEX},
    [DW_FORM_rnglistx] = {MPD_LAYOUT_LEB, MPD_VALUE_LIST_INDEX},
    [DW_FORM_string] = {MPD_LAYOUT_TEXT, MPD_VALUE_TEXT},
    [DW_FORM_strp] = {MPD_LAYOUT_OFFSET, MPD_VALUE_STRING_OFFSET},
    [DW_FORM_line_strp] = {MPD_LAYOUT_OFFSET, MPD_VALUE_LINE_STRING_OFFSET},
    [DW_FORM_strp_sup] = {MPD_LAYOUT_OFFSET, MPD_VALUE_COMMON_STRING_OFFSET},
    [DW_FORM_strx] = {MPD_LAYOUT_LEB, MPD_VALUE_STRING_INDEX},
    [DW_FORM_strx1] = {1, MPD_VALUE_STRING_INDEX},
    [DW_FORM_strx2] = {2, MPD_VALUE_STRING_INDEX},
    [DW_FORM_strx3] = {3, MPD_VALUE_STRING_INDEX},
    [DW_FORM_strx4] = {4, MPD_VALUE_STRING_INDEX},
    [DW_FORM_ref1] = {1, MPD_VALUE_UNIT_REFERENCE},
    [DW_FORM_ref2] = {2, MPD_VALUE_UNIT_REFERENCE},
    [DW_FORM_ref4] = {4, MPD_VALUE_UNIT_REFERENCE},
    [DW_FORM_ref8] = {8, MPD_VALUE_UNIT_REFERENCE},
    [DW_FORM_ref_udata] = {MPD_LAYOUT_LEB, MPD_VALUE_UNIT_REFERENCE},
    [DW_FORM_ref_addr] = {MPD_LAYOUT_FILE_REFERENCE, MPD_VALUE_FILE_REFERENCE},
    [DW_FORM_ref_sup4] = {4, MPD_VALUE_COMMON_REFERENCE},
    [DW_FORM_ref_sup8] = {8, MPD_VALUE_COMMON_REFERENCE},
    [DW_FORM_ref_sig8] = {8, MPD_VALUE_SIGNATURE}};

static mpd_form form_in_any_unit(uint64_t code) {
    switch (code) {
    case DW_FORM_GNU_addr_index:
        return standard_forms[DW_FORM_addrx];
    case DW_FORM_GNU_str_index:
        return standard_forms[DW_FORM_strx];
    case DW_FORM_GNU_strp_alt:
        return standard_forms[DW_FORM_strp_sup];
    case DW_FORM_GNU_ref_alt:
        return (mpd_form){MPD_LAYOUT_OFFSET, MPD_VALUE_COMMON_REFERENCE};
    case DW_FORM_LLVM_addrx_offset:
        return (mpd_form){MPD_LAYOUT_LEB_AND_4, MPD_VALUE_ADDRESS_INDEX};
    default:
        return code < sizeof standard_forms / sizeof *standard_forms ? standard_forms[code]
                                                                     : (mpd_form){0};
    }
}

mpd_form mpd_form_of(uint64_t code, mpd_dwarf_encoding encoding) {
    mpd_form form = form_in_any_unit(code);
    if (form.layout == MPD_LAYOUT_FILE_REFERENCE)
        form.layout = encoding.version == 2 ? MPD_LAYOUT_ADDRESS : MPD_LAYOUT_OFFSET;
    if (form.layout == MPD_LAYOUT_ADDRESS)
        form.layout = encoding.address_size;
    else if (form.layout == MPD_LAYOUT_OFFSET)
        form.layout = encoding.offset_size;
    return form;
}

uint64_t mpd_read_leb(mpd_cursor *in, bool is_signed) {
    uint64_t value = 0, shift = 0, byte;
    do {
        byte = mpd_cursor_uint(in, 1);
        value |= shift < 64 ? (byte & 0x7f) << shift : 0;
        shift += 7;
    } while (byte & 0x80);
    return is_signed && shift < 64 && (byte & 0x40) ? value | UINT64_MAX << shift : value;
}

/* The usual widths are spelled out, so that each becomes one load. */
static uint64_t read_fixed(mpd_cursor *in, size_t width) {
    return width == 1   ? mpd_cursor_uint(in, 1)
           : width == 2 ? mpd_cursor_uint(in, 2)
           : width == 4 ? mpd_cursor_u32(in)
                        : mpd_cursor_uint(in, width);
}

static mpd_value read_bytes(mpd_cursor *in, mpd_form form, uint64_t size) {
    const uint8_t *bytes = mpd_cursor_bytes(in, size);
    return (mpd_value){.meaning = form.meaning, .number = bytes ? size : 0, .bytes = bytes};
}

mpd_value mpd_value_read(mpd_cursor *in, mpd_form form, mpd_dwarf_encoding encoding) {
    while (form.layout == MPD_LAYOUT_INDIRECT) {
        uint64_t code = mpd_read_leb(in, false);
        form = mpd_form_of(code, encoding);
        if (form.meaning == MPD_VALUE_UNKNOWN)
            return (mpd_value){.number = code};
    }
    mpd_value value = {.meaning = form.meaning};
    switch (form.layout) {
    case MPD_LAYOUT_LEB:
    case MPD_LAYOUT_SIGNED_LEB:
    case MPD_LAYOUT_LEB_AND_4:
        value.number = mpd_read_leb(in, form.layout == MPD_LAYOUT_SIGNED_LEB);
        value.addend = form.layout == MPD_LAYOUT_LEB_AND_4 ? mpd_cursor_u32(in) : 0;
        return value;
    case MPD_LAYOUT_TEXT:
        return read_bytes(in, form,
                          strnlen((const char *)in->data + in->position, mpd_cursor_left(in)) + 1);
    case MPD_LAYOUT_BLOCK_1:
    case MPD_LAYOUT_BLOCK_2:
    case MPD_LAYOUT_BLOCK_4:
        return read_bytes(in, form, read_fixed(in, 1U << (form.layout - MPD_LAYOUT_BLOCK_1)));
    case MPD_LAYOUT_BLOCK_LEB:
        return read_bytes(in, form, mpd_read_leb(in, false));
    case MPD_LAYOUT_LARGEST_FIXED:
        return read_bytes(in, form, form.layout);
    default:
        value.number = read_fixed(in, form.layout);
        return value;
    }
}

static const char *text_at(const mpd_debug_sections *sections, mpd_debug_section which,
                           uint64_t offset) {
    if (!sections)
        return NULL;
    return mpd_string_in_table(sections->of[which].data, sections->of[which].size, offset);
}

const char *mpd_value_text(mpd_value value, const mpd_debug_sections *sections,
                           const mpd_debug_sections *common) {
    switch (value.meaning) {
    case MPD_VALUE_TEXT:
        return (const char *)value.bytes;
    case MPD_VALUE_STRING_OFFSET:
        return text_at(sections, MPD_DEBUG_STR, value.number);
    case MPD_VALUE_LINE_STRING_OFFSET:
        return text_at(sections, MPD_DEBUG_LINE_STR, value.number);
    case MPD_VALUE_COMMON_STRING_OFFSET:
        return text_at(common, MPD_DEBUG_STR, value.number);
    default:
        return NULL;
    }
}

mpd_status mpd_unknown_form(const mpd_debug_sections *sections, const mpd_cursor *in,
                            uint64_t offset, uint64_t code, mpd_error *err) {
    return mpd_fail(err, MPD_E_BINARY,
                    "%s: the debug info at offset 0x%" PRIx64 " of %s uses form 0x%" PRIx64
                    ", which this release does not know; " MPD_UNKNOWN_DWARF_ADVICE,
                    sections->path, offset, in->part, code);
}
