/* The members are laid out anew as a compiler would, one nested struct at a time. Their names tell
 * the nesting: "at.x" and "at.y" are the members of the struct "at", which is at level 0. */
#include "summary/packing.h"

#include "base/arithmetic.h"
#include "base/map.h"
#include "base/sort.h"
#include "base/vec.h"

#include <string.h>

/* A member or a nested struct that stays. */
typedef struct part {
    uint64_t start, end; /* where it lies today */
    uint64_t size, alignment;
    bool comes_first;
} part;

typedef struct packer {
    const mpd_type *type;
    const mpd_field *fields;
    uint32_t *remarks;
    mpd_map used_declarations;
    part *parts; /* a struct uses the slots of its members */
} packer;

/* The members from `first` to before `end`, whose names agree in `prefix_size` characters. */
typedef struct nested_struct {
    size_t first, end;
    size_t level, prefix_size;
} nested_struct;

/* A profile from an earlier release has no traits, so this assumes the worst that is likely. */
static mpd_member_traits traits_of(const packer *self, size_t index) {
    const mpd_member *member = &self->type->members[index];
    if (member->traits.alignment)
        return member->traits;
    return (mpd_member_traits){
        .alignment = (uint32_t)mpd_lowest_bit(member->offset | member->size | sizeof(long double)),
        .library_levels = strncmp(self->type->name, "std::", 5) == 0 ? UINT16_MAX : 0};
}

bool mpd_is_virtual_table(const mpd_member *member) {
    return strstr(member->name, "_vptr") != NULL;
}

static bool is_used(const packer *self, size_t index) {
    const mpd_member *member = &self->type->members[index];
    return self->fields[index].accesses || member->traits.is_opaque || mpd_is_virtual_table(member);
}

/* A struct that occurs twice, as in an array, cannot lose a member in only one of the places. */
static bool is_needed(const packer *self, nested_struct inner, size_t level) {
    const mpd_member *members = self->type->members;
    bool is_own_declaration = level == 0 && inner.prefix_size > 1 &&
                              members[inner.first].name[inner.prefix_size - 2] != ']';
    for (size_t i = inner.first; i < inner.end; i++) {
        if (is_used(self, i) ||
            (!is_own_declaration &&
             mpd_map_get(&self->used_declarations, members[i].traits.declaration) != MPD_NONE))
            return true;
    }
    return false;
}

static uint64_t round_up(uint64_t size, uint64_t alignment) {
    return mpd_add_saturating(size, (alignment - size % alignment) % alignment);
}

static int compare_parts(const void *left, const void *right) {
    const part *a = left, *b = right;
    int order = MPD_ORDER(b->comes_first, a->comes_first);
    order = order ? order : MPD_ORDER(b->alignment, a->alignment);
    return order ? order : MPD_ORDER(a->start, b->start);
}

/* Bit-fields and the members of a union overlap, and go on doing so. */
static size_t add_part(part *parts, size_t count, part added) {
    if (count == 0 || added.start >= parts[count - 1].end) {
        parts[count] = added;
        return count + 1;
    }
    part *last = &parts[count - 1];
    last->end = MPD_MAX(last->end, added.end);
    last->size = last->end - last->start;
    last->alignment = MPD_MAX(last->alignment, added.alignment);
    return count;
}

/* The struct within `outer` that member `index` starts. If the member is a direct one of `outer`,
 * the result is that member alone, with the level of `outer`. */
static nested_struct struct_at(const packer *self, nested_struct outer, size_t index) {
    const mpd_member *members = self->type->members;
    const char *name = members[index].name, *dot = strchr(name + outer.prefix_size, '.');
    if (!dot || outer.level + 1 == MPD_MEMBER_LEVELS)
        return (nested_struct){index, index + 1, outer.level, outer.prefix_size};
    nested_struct inner = {index, index + 1, outer.level + 1, (size_t)(dot + 1 - name)};
    while (inner.end < outer.end && strncmp(members[inner.end].name, name, inner.prefix_size) == 0)
        inner.end++;
    return inner;
}

static part member_as_part(const packer *self, size_t index) {
    const mpd_member *member = &self->type->members[index];
    return (part){member->offset, member->offset + member->size, member->size,
                  traits_of(self, index).alignment, mpd_is_virtual_table(member)};
}

/* NOLINTNEXTLINE(misc-no-recursion): at most MPD_MEMBER_LEVELS deep */
static part pack(packer *self, nested_struct outer, uint64_t least_alignment) {
    part *parts = self->parts + outer.first;
    part whole = {.start = self->type->members[outer.first].offset, .alignment = least_alignment};
    size_t count = 0;
    bool keeps_order = false;
    for (nested_struct inner = {.end = outer.first}; inner.end < outer.end;) {
        inner = struct_at(self, outer, inner.end);
        mpd_member_traits traits = traits_of(self, inner.first);
        bool is_librarys = traits.library_levels >> outer.level & 1;
        keeps_order |= is_librarys;
        bool stays = is_librarys || is_needed(self, inner, outer.level);
        if (stays && inner.level > outer.level) {
            count = add_part(parts, count, pack(self, inner, 1));
        } else if (stays) {
            if (is_librarys || (traits.is_opaque && !self->fields[inner.first].accesses))
                self->remarks[inner.first] |= MPD_FIELD_LIBRARY;
            whole.alignment = MPD_MAX(whole.alignment, traits.struct_alignment);
            count = add_part(parts, count, member_as_part(self, inner.first));
        }
    }
    if (!keeps_order)
        mpd_sort(parts, count, sizeof *parts, compare_parts);
    for (size_t i = 0; i < count; i++) {
        whole.size = mpd_add_saturating(round_up(whole.size, parts[i].alignment), parts[i].size);
        whole.alignment = MPD_MAX(whole.alignment, parts[i].alignment);
        whole.end = MPD_MAX(whole.end, parts[i].end);
    }
    whole.size = round_up(MPD_MAX(whole.size, 1), whole.alignment);
    whole.end = MPD_MAX(whole.end, whole.start + 1);
    return whole;
}

bool mpd_pack_type(const mpd_type *type, const mpd_field *fields, uint32_t *remarks,
                   uint64_t *size) {
    packer self = {
        .type = type, .fields = fields, .parts = mpd_new_array(part, type->member_count)};
    self.remarks = remarks;
    bool done = self.parts != NULL;
    for (size_t i = 0; done && i < type->member_count; i++) {
        uint32_t declaration = type->members[i].traits.declaration;
        if (!fields[i].accesses || !declaration)
            continue;
        uint32_t *slot = mpd_map_at(&self.used_declarations, declaration);
        if ((done = slot != NULL))
            *slot = 0;
    }
    if (done) {
        nested_struct all = {.end = type->member_count};
        uint64_t packed = pack(&self, all, MPD_MAX(type->alignment, 1)).size;
        *size = MPD_MIN(packed, type->size);
    }
    mpd_map_free(&self.used_declarations);
    free(self.parts);
    return done;
}
