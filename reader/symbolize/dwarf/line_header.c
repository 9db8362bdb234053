/* The header of a line program, with its directories and files. */
#include "base/path.h"
#include "reader/symbolize/dwarf/codes.h"
#include "reader/symbolize/dwarf/forms.h"
#include "reader/symbolize/dwarf/lines.h"

#include <stdio.h>

typedef struct header_reader {
    mpd_line_table *table;
    const mpd_debug_sections *common;
    mpd_cursor *in;
    mpd_dwarf_encoding encoding;
    mpd_error *err;
} header_reader;

static mpd_status read_column(const header_reader *self, uint64_t content, uint64_t form_code,
                              mpd_line_file *file) {
    mpd_cursor *in = self->in;
    const mpd_debug_sections *sections = self->table->sections;
    mpd_form form = mpd_form_of(form_code, self->encoding);
    mpd_value value = form.meaning == MPD_VALUE_UNKNOWN ? (mpd_value){.number = form_code}
                                                        : mpd_value_read(in, form, self->encoding);
    MPD_TRY(mpd_debug_check(sections, in, self->table->offset, self->err));
    if (value.meaning == MPD_VALUE_UNKNOWN ||
        (content == DW_LNCT_path && value.meaning == MPD_VALUE_STRING_INDEX))
        return mpd_unknown_form(sections, in, self->table->offset, form_code, self->err);
    if (content == DW_LNCT_directory_index)
        file->directory = value.number;
    if (content == DW_LNCT_path && !(file->name = mpd_value_text(value, sections, self->common)))
        return mpd_debug_damage(sections, MPD_DEBUG_LINE, self->table->offset, self->err);
    return MPD_OK;
}

/* From DWARF 5, a list says what its entries hold. */
static mpd_status read_described_list(const header_reader *self, mpd_line_files *list) {
    mpd_cursor *in = self->in;
    uint64_t contents[UINT8_MAX], forms[UINT8_MAX];
    size_t column_count = mpd_cursor_uint(in, 1);
    for (size_t i = 0; i < column_count; i++) {
        contents[i] = mpd_cursor_varint(in);
        forms[i] = mpd_cursor_varint(in);
    }
    size_t count = mpd_cursor_varint_count(in, 1);
    for (size_t row = 0; row < count && in->status == MPD_OK; row++) {
        mpd_line_file file = {.name = ""};
        for (size_t i = 0; i < column_count; i++)
            MPD_TRY(read_column(self, contents[i], forms[i], &file));
        MPD_TRY_ALLOC(mpd_vec_push(list, file), self->err);
    }
    return MPD_OK;
}

static mpd_status read_plain_list(const header_reader *self, mpd_line_files *list, bool of_files) {
    mpd_cursor *in = self->in;
    for (mpd_line_file file = {0};;) {
        MPD_TRY_ALLOC(mpd_vec_push(list, file), self->err);
        file.name = mpd_cursor_text(in);
        if (!*file.name)
            return MPD_OK;
        if (of_files) {
            file.directory = mpd_cursor_varint(in);
            mpd_cursor_varint(in); /* time */
            mpd_cursor_varint(in); /* size */
        }
    }
}

mpd_status mpd_line_table_open(mpd_line_table *table, const mpd_debug_sections *sections,
                               const mpd_debug_sections *common, uint64_t offset,
                               const char *compiled_in, mpd_error *err) {
    *table = (mpd_line_table){.sections = sections,
                              .offset = offset,
                              .compiled_in = compiled_in,
                              .program = mpd_debug_cursor(sections, MPD_DEBUG_LINE, offset)};
    mpd_cursor *in = &table->program;
    uint64_t size = mpd_cursor_u32(in);
    header_reader self = {table, common, in, {5, 8, size == UINT32_MAX ? 8 : 4}, err};
    size = mpd_cursor_fit(in, size == UINT32_MAX ? mpd_cursor_u64(in) : size, 1);
    in->end = in->position + size;
    uint64_t version = mpd_cursor_uint(in, 2);
    mpd_cursor_bytes(in, version >= 5 ? 2 : 0); /* sizes of addresses and selectors */
    size_t header_size = mpd_cursor_fit(in, mpd_cursor_uint(in, self.encoding.offset_size), 1);
    size_t start = in->position + header_size;
    table->instruction_size = (uint8_t)mpd_cursor_uint(in, 1);
    mpd_cursor_bytes(in, version >= 4 ? 2 : 1); /* operations for VLIW, and default_is_stmt */
    table->line_base = (int8_t)mpd_cursor_uint(in, 1);
    table->line_range = (uint8_t)mpd_cursor_uint(in, 1);
    table->first_special = (uint8_t)mpd_cursor_uint(in, 1);
    if (version < 2 || version > 5 || !table->line_range || !table->first_special)
        mpd_cursor_set_failure(in, "its header is wrong");
    table->operand_counts = mpd_cursor_bytes(in, table->first_special - 1U);
    if (version >= 5) {
        MPD_TRY(read_described_list(&self, &table->directories));
        MPD_TRY(read_described_list(&self, &table->files));
    } else {
        MPD_TRY(read_plain_list(&self, &table->directories, false));
        MPD_TRY(read_plain_list(&self, &table->files, true));
    }
    mpd_cursor_seek(in, start, in->part);
    return mpd_debug_check(sections, in, offset, err);
}

void mpd_line_table_free(mpd_line_table *table) {
    free(table->directories.items);
    free(table->files.items);
    free(table->sequences.items);
}

static const char *directory_at(const mpd_line_table *table, uint64_t index) {
    const char *name =
        index < table->directories.count ? table->directories.items[index].name : NULL;
    return name && *name ? name : index == 0 && table->compiled_in ? table->compiled_in : "";
}

mpd_status mpd_line_table_path(mpd_line_table *table, uint64_t file, mpd_arena *storage,
                               const char **path, mpd_error *err) {
    mpd_line_file *entry = file < table->files.count ? &table->files.items[file] : NULL;
    *path = entry ? entry->path : NULL;
    if (!entry || !entry->name || entry->path)
        return MPD_OK;
    const char *inner =
        *entry->name == '/' || !entry->directory ? "" : directory_at(table, entry->directory);
    const char *outer = *entry->name == '/' || *inner == '/' ? "" : directory_at(table, 0);
    size_t size = strlen(outer) + strlen(inner) + strlen(entry->name) + 3;
    if (size > MPD_MAX_TEXT_SIZE)
        return mpd_fail(err, MPD_E_LIMIT, "%s: a path is longer than the limit of 1 MiB",
                        table->sections->path);
    char *joined = mpd_arena_array(storage, char, size);
    MPD_TRY_ALLOC(joined, err);
    snprintf(joined, size, "%s%s%s%s%s", outer, *outer ? "/" : "", inner, *inner ? "/" : "",
             entry->name);
    mpd_tidy_path(joined);
    *path = entry->path = *joined ? joined : NULL;
    return MPD_OK;
}
