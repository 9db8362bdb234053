/* Units made by hand, for the forms and faults that no compiler at hand writes. */
#include "base/buffer.h"
#include "reader/symbolize/unit.h"
#include "tests/support/support.h"

enum {
    TRIED = 0x2222, /* an attribute of nobody's */
    AN_ADDRESS = 100,
    AN_OFFSET,
    A_FILE_REFERENCE
};

/* The bytes are written out, so that they do not come from the table that is tested. */
typedef struct sample {
    uint64_t form;
    size_t size;
    const char *bytes;
    mpd_meaning meaning;
    uint64_t number;
} sample;

#define WORD "\x07\0\0\0\0\0\0\0"

static const sample samples[] = {
    {0x01, AN_ADDRESS, WORD, MPD_VALUE_ADDRESS, 7},
    {0x03, 4, "\x02\0ab", MPD_VALUE_BLOCK, 2},
    {0x04, 5, "\x01\0\0\0a", MPD_VALUE_BLOCK, 1},
    {0x05, 2, "\x01\x02", MPD_VALUE_CONSTANT, 0x201},
    {0x06, 4, "\x01\0\0\x80", MPD_VALUE_CONSTANT, 0x80000001},
    {0x07, 8, "\x01\0\0\0\0\0\0\x02", MPD_VALUE_CONSTANT, 0x200000000000001},
    {0x08, 3, "ab", MPD_VALUE_TEXT, 3},
    {0x09, 4, "\x82\0ab", MPD_VALUE_BLOCK, 2},
    {0x0a, 2, "\x01z", MPD_VALUE_BLOCK, 1},
    {0x0b, 1, "\xff", MPD_VALUE_CONSTANT, 255},
    {0x0c, 1, "\x01", MPD_VALUE_FLAG, 1},
    {0x0d, 2, "\x80\x7f", MPD_VALUE_CONSTANT, (uint64_t)-128},
    {0x0e, AN_OFFSET, WORD, MPD_VALUE_STRING_OFFSET, 7},
    {0x0f, 12, "\x85\x80\x80\x80\x80\x80\x80\x80\x80\x80\x80", MPD_VALUE_CONSTANT, 5},
    {0x10, A_FILE_REFERENCE, WORD, MPD_VALUE_FILE_REFERENCE, 7},
    {0x11, 1, WORD, MPD_VALUE_UNIT_REFERENCE, 7},
    {0x12, 2, WORD, MPD_VALUE_UNIT_REFERENCE, 7},
    {0x13, 4, WORD, MPD_VALUE_UNIT_REFERENCE, 7},
    {0x14, 8, WORD, MPD_VALUE_UNIT_REFERENCE, 7},
    {0x15, 2, "\x81\x01", MPD_VALUE_UNIT_REFERENCE, 129},
    {0x16, 4, "\x16\x05\x01\x02", MPD_VALUE_CONSTANT, 0x201},
    {0x17, AN_OFFSET, WORD, MPD_VALUE_CONSTANT, 7},
    {0x18, 3, "\x02xy", MPD_VALUE_BLOCK, 2},
    {0x19, 0, "", MPD_VALUE_FLAG, 0},
    {0x1a, 3, "\x80\x80\x01", MPD_VALUE_STRING_INDEX, 16384},
    {0x1b, 1, WORD, MPD_VALUE_ADDRESS_INDEX, 7},
    {0x1c, 4, WORD, MPD_VALUE_COMMON_REFERENCE, 7},
    {0x1d, AN_OFFSET, WORD, MPD_VALUE_COMMON_STRING_OFFSET, 7},
    {0x1e, 16, WORD WORD, MPD_VALUE_BLOCK, 16},
    {0x1f, AN_OFFSET, WORD, MPD_VALUE_LINE_STRING_OFFSET, 7},
    {0x20, 8, WORD, MPD_VALUE_SIGNATURE, 7},
    {0x21, 0, "", MPD_VALUE_CONSTANT, (uint64_t)-2},
    {0x22, 1, WORD, MPD_VALUE_LIST_INDEX, 7},
    {0x23, 1, WORD, MPD_VALUE_LIST_INDEX, 7},
    {0x24, 8, WORD, MPD_VALUE_COMMON_REFERENCE, 7},
    {0x25, 1, WORD, MPD_VALUE_STRING_INDEX, 7},
    {0x26, 2, WORD, MPD_VALUE_STRING_INDEX, 7},
    {0x27, 3, "\0\0\x01", MPD_VALUE_STRING_INDEX, 65536},
    {0x28, 4, WORD, MPD_VALUE_STRING_INDEX, 7},
    {0x29, 1, WORD, MPD_VALUE_ADDRESS_INDEX, 7},
    {0x2a, 2, WORD, MPD_VALUE_ADDRESS_INDEX, 7},
    {0x2b, 3, "\0\0\x01", MPD_VALUE_ADDRESS_INDEX, 65536},
    {0x2c, 4, WORD, MPD_VALUE_ADDRESS_INDEX, 7},
    {0x1f01, 1, WORD, MPD_VALUE_ADDRESS_INDEX, 7},
    {0x1f02, 1, WORD, MPD_VALUE_STRING_INDEX, 7},
    {0x1f20, AN_OFFSET, WORD, MPD_VALUE_COMMON_REFERENCE, 7},
    {0x1f21, AN_OFFSET, WORD, MPD_VALUE_COMMON_STRING_OFFSET, 7},
    {0x2001, 5, "\x07\x10\0\0\0", MPD_VALUE_ADDRESS_INDEX, 7}};

static const mpd_dwarf_encoding encodings[] = {{2, 8, 4}, {2, 4, 4}, {3, 8, 4},
                                               {4, 4, 8}, {5, 8, 4}, {5, 8, 8}};

typedef struct made_file {
    mpd_buffer info, abbreviations;
    mpd_debug_sections sections;
    mpd_dwarf dwarf;
    mpd_error fault;
} made_file;

static size_t size_of(const sample *value, mpd_dwarf_encoding encoding) {
    if (value->size == AN_ADDRESS || (value->size == A_FILE_REFERENCE && encoding.version == 2))
        return encoding.address_size;
    return value->size < AN_ADDRESS ? value->size : encoding.offset_size;
}

/* A root with two children that hold the value and then a line. Their code is far out of order. */
static void make(made_file *file, const sample *value, mpd_dwarf_encoding encoding, size_t cut) {
    enum {
        FAR_CODE = 70000
    };
    *file = (made_file){.sections.path = "made"};
    mpd_buffer *table = &file->abbreviations, *info = &file->info;
    mpd_put_varint(table, FAR_CODE);
    mpd_put(table, "\x2e\0", 2);
    mpd_put_varint(table, TRIED);
    mpd_put_varint(table, value->form);
    mpd_put(table, "\x7e", value->form == 0x21);
    mpd_put(table, "\x3b\x0b\0\0\x01\x11\x01\0\0\0", 10);

    mpd_put(info, "\xff\xff\xff\xff", encoding.offset_size == 8 ? 4 : 0);
    mpd_put_uint(info, 0, encoding.offset_size);
    size_t start = info->count;
    mpd_put_uint(info, encoding.version, 2);
    mpd_put_uint(info, 1U | encoding.address_size << 8U, encoding.version >= 5 ? 2 : 0);
    mpd_put_uint(info, 0, encoding.offset_size);
    mpd_put_uint(info, encoding.address_size, encoding.version < 5);
    mpd_put_uint(info, 1, 1);
    for (uint64_t line = 41; line <= 42; line++) {
        mpd_put_varint(info, FAR_CODE);
        mpd_put(info, value->bytes, size_of(value, encoding));
        mpd_put_uint(info, line, 1);
    }
    mpd_put_uint(info, 0, 1);
    info->count -= cut;
    mpd_store(info->items + start - encoding.offset_size, info->count - start,
              encoding.offset_size);
    file->sections.of[MPD_DEBUG_INFO].data = info->items;
    file->sections.of[MPD_DEBUG_INFO].size = info->count;
    file->sections.of[MPD_DEBUG_ABBREV].data = table->items;
    file->sections.of[MPD_DEBUG_ABBREV].size = table->count;
}

static void discard(made_file *file) {
    mpd_dwarf_close(&file->dwarf);
    free(file->info.items);
    free(file->abbreviations.items);
}

/* Returns the sum of the children's lines. */
static uint64_t walk(made_file *file, mpd_value *last) {
    if (mpd_dwarf_open(&file->dwarf, &file->sections, &file->fault) != MPD_OK)
        return 0;
    ck_assert_uint_eq(file->dwarf.units.count, 1);
    mpd_die root = mpd_die_root(&file->dwarf.units.items[0]);
    uint64_t sum = 0;
    MPD_EACH_CHILD (die, &root) {
        sum += mpd_die_number(&die, DW_AT_decl_line);
        *last = mpd_die_stored(&die, TRIED);
    }
    const uint8_t *end = mpd_die_end(&root);
    ck_assert(file->fault.status != MPD_OK || end == root.unit->end);
    return sum;
}

START_TEST(each_form_is_read_and_passed_in_each_encoding) {
    for (size_t i = 0; i < sizeof encodings / sizeof *encodings; i++) {
        for (size_t cut = 0; cut <= 1; cut++) { /* the end of the last list may be missing */
            made_file file;
            mpd_value value = {0};
            make(&file, &samples[_i], encodings[i], cut);
            ck_assert_uint_eq(walk(&file, &value), 41 + 42);
            ck_assert_msg(file.fault.status == MPD_OK, "%s", file.fault.message);
            ck_assert_int_eq(value.meaning, samples[_i].meaning);
            ck_assert_uint_eq(value.number, samples[_i].number);
            ck_assert_uint_eq(value.addend, samples[_i].form == 0x2001 ? 16 : 0);
            discard(&file);
        }
    }
}
END_TEST

START_TEST(a_unit_that_ends_inside_an_entry_is_damaged) {
    for (size_t cut = 2; cut < size_of(&samples[_i], encodings[4]) + 5; cut++) {
        made_file file;
        mpd_value value;
        make(&file, &samples[_i], encodings[4], cut);
        walk(&file, &value);
        ASSERT_CONTAINS(file.fault.message, "of .debug_info is damaged");
        discard(&file);
    }
}
END_TEST

START_TEST(an_unknown_form_is_named) {
    static const sample unknown[] = {{.form = 0x1f7f, .bytes = ""},
                                     {.form = 0x16, .size = 2, .bytes = "\xff\x3e"}};
    made_file file;
    mpd_value value;
    make(&file, &unknown[_i], encodings[4], 0);
    walk(&file, &value);
    ASSERT_CONTAINS(file.fault.message, "uses form 0x1f7f, which this release does not know");
    discard(&file);
}
END_TEST

START_TEST(a_later_version_is_named) {
    made_file file;
    mpd_value value;
    make(&file, &samples[0], (mpd_dwarf_encoding){6, 8, 4}, 0);
    walk(&file, &value);
    ASSERT_CONTAINS(file.fault.message, "made: the debug info at offset 0x0 of .debug_info has "
                                        "DWARF version 6, which this release does not know");
    discard(&file);
}
END_TEST

START_TEST(siblings_that_are_also_children_end_the_walk) {
    enum {
        DEPTH = 40,
        HEADER = 12
    };
    static const uint8_t table[] = {1, 0x11, 1, 0, 0, 2, 0x2e, 1, DW_AT_sibling, DW_FORM_ref1,
                                    0, 0,    0};
    uint8_t entries[HEADER + 2 * DEPTH] = {sizeof entries - 4, 0, 0, 0, 4, 0, 0, 0, 0, 0, 8, 1};
    for (size_t at = HEADER; at < sizeof entries; at += 2) {
        entries[at] = 2;
        entries[at + 1] = (uint8_t)(at + 2);
    }
    mpd_debug_info info = {
        .program.sections = {.path = "made",
                             .of = {[MPD_DEBUG_INFO] = {entries, sizeof entries},
                                    [MPD_DEBUG_ABBREV] = {table, sizeof table}}}};
    mpd_error err = {0};
    mpd_unit_reader reader = {.info = &info, .err = &err};
    mpd_compile_unit unit = {0};
    ck_assert_int_eq(mpd_unit_reader_open(&reader), MPD_OK);
    ck_assert_int_eq(mpd_unit_index(&reader, &unit, true), MPD_E_BINARY);
    ASSERT_CONTAINS(err.message, "is damaged");
    mpd_unit_close(&unit);
    mpd_unit_reader_close(&reader);
}
END_TEST

void add_tests(TCase *tests) {
    int count = sizeof samples / sizeof *samples;
    tcase_add_loop_test(tests, each_form_is_read_and_passed_in_each_encoding, 0, count);
    tcase_add_loop_test(tests, a_unit_that_ends_inside_an_entry_is_damaged, 0, count);
    tcase_add_loop_test(tests, an_unknown_form_is_named, 0, 2);
    tcase_add_test(tests, a_later_version_is_named);
    tcase_add_test(tests, siblings_that_are_also_children_end_the_walk);
}
