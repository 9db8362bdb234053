#include "tools/view/unattributed_changes.h"

#include "base/arithmetic.h"
#include "base/sort.h"
#include "tools/text/units.h"

typedef struct unattributed_change {
    mpd_unattributed row; /* first, for compare_unattributed_names */
    uint64_t bytes[2];    /* old and new */
} change;

static uint64_t size_of(const change *each) {
    return MPD_MAX(each->bytes[0], each->bytes[1]) - MPD_MIN(each->bytes[0], each->bytes[1]);
}

static int largest_first(const void *left, const void *right) {
    int order = MPD_ORDER(size_of(right), size_of(left));
    return order ? order : compare_unattributed_names(left, right);
}

bool unattributed_changes_find(unattributed_changes *changes, const unattributed_list *before,
                               const unattributed_list *after) {
    const unattributed_list *sides[] = {before, after};
    changes->old_bytes = before->bytes;
    changes->new_bytes = after->bytes;
    for (size_t side = 0; side < COUNT_OF(sides); side++) {
        for (size_t i = 0; i < sides[side]->rows.count; i++) {
            change added = {.row = sides[side]->rows.items[i]};
            added.bytes[side] = added.row.bytes;
            if (!mpd_vec_push(&changes->list, added))
                return false;
        }
    }
    change *list = changes->list.items;
    size_t count = changes->list.count, kept = 0;
    mpd_sort(list, count, sizeof *list, compare_unattributed_names);
    for (size_t i = 0; i < count; i++) {
        change joined = list[i];
        if (i + 1 < count && compare_unattributed_names(&joined, &list[i + 1]) == 0) {
            joined.bytes[0] += list[++i].bytes[0];
            joined.bytes[1] += list[i].bytes[1];
        }
        if (size_of(&joined))
            list[kept++] = joined;
    }
    changes->list.count = kept;
    mpd_sort(list, kept, sizeof *list, largest_first);
    return true;
}

void print_unattributed_changes(line_printer *line, const unattributed_changes *changes,
                                size_t limit) {
    size_t count = changes->list.count;
    if (count == 0)
        return;
    line_end(line);
    line_format(line, STYLE_BOLD, "Unattributed, and changed: %s symbol%s", human_count(count).text,
                plural(count));
    if (limit && limit < count)
        line_format(line, STYLE_PLAIN, ", the largest %s listed", human_count(limit).text);
    line_end(line);
    for (size_t i = 0; i < count && (!limit || i < limit); i++) {
        const change *each = &changes->list.items[i];
        line_format(line, STYLE_PLAIN, "%9s %9s %10s  ", human_bytes(each->bytes[0]).text,
                    human_bytes(each->bytes[1]).text,
                    human_change(each->bytes[0], each->bytes[1], human_bytes).text);
        print_unattributed_source(line, &each->row);
        line_end(line);
    }
}

void json_unattributed_changes(json_writer *json, const unattributed_changes *changes,
                               size_t limit) {
    json_open_object(json, "unattributed");
    json_number(json, "old_bytes", changes->old_bytes);
    json_number(json, "new_bytes", changes->new_bytes);
    json_number(json, "row_count", changes->list.count);
    json_open_array(json, "rows");
    for (size_t i = 0; i < changes->list.count && (!limit || i < limit); i++) {
        const change *each = &changes->list.items[i];
        json_open_object(json, NULL);
        json_text(json, "module", each->row.module);
        json_text(json, "symbol", *each->row.symbol ? each->row.symbol : NULL);
        json_number(json, "old_bytes", each->bytes[0]);
        json_number(json, "new_bytes", each->bytes[1]);
        json_close_object(json);
    }
    json_close_array(json);
    json_close_object(json);
}
