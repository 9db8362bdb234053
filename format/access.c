#include "format/access.h"

#include "base/arithmetic.h"
#include "base/sort.h"

#include <string.h>

static int compare_optional_text(const char *a, const char *b) {
    if (a == b || !a || !b)
        return MPD_ORDER(a != NULL, b != NULL);
    return strcmp(a, b);
}

int mpd_access_compare(const mpd_access_fact *a, const mpd_access_fact *b) {
    int order = compare_optional_text(a->symbol, b->symbol);
    if (!order)
        order = MPD_ORDER(a->hash, b->hash);
    if (!order)
        order = MPD_ORDER(a->kind, b->kind);
    if (order || a->kind != MPD_ACCESS_LOCATION)
        return order;
    order = compare_optional_text(a->file, b->file);
    return order ? order : MPD_ORDER(a->number, b->number);
}

static int compare_facts(const void *a, const void *b) {
    return mpd_access_compare(a, b);
}

void mpd_access_combine(mpd_access_facts *facts) {
    mpd_sort(facts->items, facts->count, sizeof *facts->items, compare_facts);
    size_t kept = 0;
    for (size_t i = 0; i < facts->count; i++) {
        mpd_access_fact *last = kept ? &facts->items[kept - 1] : NULL;
        if (!last || mpd_access_compare(last, &facts->items[i]) != 0)
            facts->items[kept++] = facts->items[i];
        else if (last->kind == MPD_ACCESS_SAMPLED)
            last->number = mpd_add_saturating(last->number, facts->items[i].number);
    }
    facts->count = kept;
}

size_t mpd_access_location_count(const mpd_access_facts *facts, const mpd_access_fact *sample) {
    const mpd_access_fact *next = sample + 1;
    while (next < facts->items + facts->count && next->kind == MPD_ACCESS_LOCATION)
        next++;
    return (size_t)(next - sample) - 1;
}

static int compare_selected(const void *left, const void *right) {
    const mpd_access_fact *a = *(const mpd_access_fact *const *)left;
    const mpd_access_fact *b = *(const mpd_access_fact *const *)right;
    return a->number != b->number ? MPD_ORDER(b->number, a->number) : MPD_ORDER(a, b);
}

bool mpd_access_select(const mpd_access_facts *facts, mpd_access_kind kind,
                       mpd_access_selection *selection) {
    for (size_t i = 0; i < facts->count; i++) {
        if (facts->items[i].kind == kind && !mpd_vec_push(selection, &facts->items[i]))
            return false;
    }
    mpd_sort(selection->items, selection->count, sizeof *selection->items, compare_selected);
    return true;
}
