#include "sample/builder.h"

#include "format/ids.h"

#include <string.h>

/* Records a shortage of memory unless `allocated` holds. */
static bool got(mpd_sample_builder *builder, bool allocated) {
    builder->failed |= !allocated;
    return allocated;
}

/* The number of a key, which has a row in the caller's table unless it is that table's count. */
static uint32_t number_of(mpd_sample_builder *builder, mpd_intern *table, const void *key,
                          size_t size) {
    uint32_t number = builder->failed ? MPD_NONE : mpd_intern_add(table, key, size);
    got(builder, number != MPD_NONE);
    return number;
}

uint32_t mpd_sample_name_of_guid(mpd_sample_builder *builder, uint64_t guid) {
    uint32_t *name = mpd_map_at(&builder->name_of_guid, guid);
    if (!got(builder, name))
        return MPD_NONE;
    if (*name == MPD_NONE &&
        got(builder, mpd_vec_push(&builder->names, (mpd_sample_known_name){.guid = guid})))
        *name = (uint32_t)builder->names.count - 1;
    return *name;
}

static uint32_t name_of_text(mpd_sample_builder *builder, const char *text, size_t size,
                             const uint64_t *guid) {
    uint32_t number = number_of(builder, &builder->texts, text, size);
    if (number == MPD_NONE)
        return MPD_NONE;
    if (number < builder->name_of_text.count)
        return builder->name_of_text.items[number];
    uint32_t name = mpd_sample_name_of_guid(builder, guid ? *guid : mpd_guid_of_bytes(text, size));
    if (!got(builder, name != MPD_NONE && mpd_vec_push(&builder->name_of_text, name)))
        return MPD_NONE;
    /* The compiler cannot tell two texts of one GUID apart. The lesser stands for both. */
    const char *copy = builder->texts.keys.items[number].data;
    mpd_sample_known_name *known = &builder->names.items[name];
    if (!known->text || strcmp(copy, known->text) < 0)
        known->text = copy;
    return name;
}

uint32_t mpd_sample_name_of_text(mpd_sample_builder *builder, const char *text, size_t size) {
    return name_of_text(builder, text, size, NULL);
}

uint32_t mpd_sample_name_like(mpd_sample_builder *builder, const mpd_sample_name *name) {
    uint32_t known = mpd_sample_name_of_guid(builder, name->guid);
    if (known == MPD_NONE || name->is_hashed || builder->names.items[known].text)
        return known;
    return name_of_text(builder, name->text, strlen(name->text), &name->guid);
}

static mpd_sample_node *new_node(mpd_sample_builder *builder) {
    mpd_sample_node *node = mpd_arena_array(&builder->storage, mpd_sample_node, 1);
    if (got(builder, node))
        *node = (mpd_sample_node){0};
    return node;
}

mpd_sample_node *mpd_sample_function_at(mpd_sample_builder *builder, const mpd_sample_frame *frames,
                                        size_t count) {
    if (builder->failed)
        return NULL;
    mpd_sample_node **without_callers = &builder->names.items[frames->name].function;
    if (count == 1 && *without_callers)
        return *without_callers;
    uint32_t number = number_of(builder, &builder->contexts, frames, count * sizeof *frames);
    if (number == MPD_NONE)
        return NULL;
    if (number == builder->functions.count &&
        !got(builder, mpd_vec_push(&builder->functions, new_node(builder))))
        return NULL;
    if (count == 1)
        *without_callers = builder->functions.items[number];
    return builder->functions.items[number];
}

mpd_sample_node *mpd_sample_function_like(mpd_sample_builder *builder, const mpd_sample_name *name,
                                          const mpd_sample_caller *callers, size_t caller_count) {
    mpd_sample_frame *frames = mpd_new_array(mpd_sample_frame, caller_count + 1);
    if (!got(builder, frames))
        return NULL;
    for (size_t i = 0; i < caller_count; i++)
        frames[i] = (mpd_sample_frame){mpd_sample_name_like(builder, callers[i].name),
                                       mpd_sample_pack(callers[i].location)};
    frames[caller_count].name = mpd_sample_name_like(builder, name);
    mpd_sample_node *node = mpd_sample_function_at(builder, frames, caller_count + 1);
    free(frames);
    return node;
}

mpd_sample_node *mpd_sample_inlinee_at(mpd_sample_builder *builder, mpd_sample_node *parent,
                                       uint64_t location, uint32_t name) {
    mpd_sample_cell *cell =
        parent ? mpd_sample_cell_at(builder, parent, location, mpd_pair(MPD_CELL_INLINEE, name))
               : NULL;
    if (cell && !cell->inlinee)
        cell->inlinee = new_node(builder);
    return cell ? cell->inlinee : NULL;
}

mpd_sample_node *mpd_sample_version(mpd_sample_builder *builder, mpd_sample_node *node,
                                    uint64_t checksum) {
    if (node && !node->is_version) {
        node->is_version = true;
        node->checksum = node->checksum ? node->checksum : checksum;
    }
    if (!node || node->checksum == checksum)
        return node;
    uint64_t key[] = {(uintptr_t)node, checksum};
    uint32_t number = number_of(builder, &builder->versions, key, sizeof key);
    if (number == MPD_NONE)
        return NULL;
    if (number == builder->node_of_version.count) {
        mpd_sample_node *version = new_node(builder);
        if (!got(builder, version && mpd_vec_push(&builder->node_of_version, version)))
            return NULL;
        *version = (mpd_sample_node){
            .checksum = checksum, .is_version = true, .other_version = node->other_version};
        node->other_version = version;
    }
    return builder->node_of_version.items[number];
}

/* 4, 6, 8, 12, 16 and so on. */
static size_t capacity_of(unsigned size_class) {
    return (size_t)(size_class % 2 ? 6 : 4) << size_class / 2;
}

/* An array that a node has outgrown serves the next that needs its size. */
static bool make_room(mpd_sample_builder *builder, mpd_sample_node *node) {
    if (node->cells && node->cell_count < capacity_of(node->size_class))
        return true;
    unsigned size_class = node->cells ? node->size_class + 1U : 0;
    mpd_sample_cell *cells = builder->spare_cells[size_class];
    if (cells)
        memcpy(&builder->spare_cells[size_class], cells, sizeof(void *));
    else if (capacity_of(size_class) < MPD_NONE)
        cells = mpd_arena_array(&builder->storage, mpd_sample_cell, capacity_of(size_class));
    if (!got(builder, cells))
        return false;
    if (node->cells) {
        memcpy(cells, node->cells, node->cell_count * sizeof *cells);
        memcpy(node->cells, &builder->spare_cells[node->size_class], sizeof(void *));
        builder->spare_cells[node->size_class] = node->cells;
    }
    node->cells = cells;
    node->size_class = (uint8_t)size_class;
    return true;
}

static mpd_sample_cell *insert(mpd_sample_builder *builder, mpd_sample_node *node, uint32_t at,
                               uint64_t location, uint64_t what) {
    if (!make_room(builder, node))
        return NULL;
    mpd_sample_cell *cell = &node->cells[at];
    if (at < node->cell_count)
        memmove(cell + 1, cell, (node->cell_count - at) * sizeof *cell);
    node->cell_count++;
    *cell = (mpd_sample_cell){.location = location, .what = what};
    return cell;
}

static mpd_sample_cell *crowded_cell(mpd_sample_builder *builder, mpd_sample_node *node,
                                     uint64_t location, uint64_t what) {
    uint64_t key[] = {(uintptr_t)node, location, what};
    uint32_t number = number_of(builder, &builder->crowded, key, sizeof key);
    if (number == MPD_NONE)
        return NULL;
    if (number < builder->cell_of_crowded.count)
        return &node->cells[builder->cell_of_crowded.items[number]];
    if (!got(builder, mpd_vec_push(&builder->cell_of_crowded, node->cell_count)))
        return NULL;
    return insert(builder, node, node->cell_count, location, what);
}

/* The first of the ordered cells that does not precede the key. */
static uint32_t place_of(const mpd_sample_node *node, uint32_t count, uint64_t location,
                         uint64_t what) {
    enum {
        NEARBY = 16
    };
    const mpd_sample_cell *cells = node->cells;
    uint32_t low = node->hint, high = count;
    if (low && !mpd_sample_cell_precedes(&cells[low - 1], location, what)) {
        high = low - 1;
        bool is_just_before = high && mpd_sample_cell_precedes(&cells[high - 1], location, what);
        low = is_just_before ? high : 0;
    }
    for (uint32_t end = MPD_MIN(high, low + NEARBY); low < end; low++) {
        if (!mpd_sample_cell_precedes(&cells[low], location, what))
            return low;
    }
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (mpd_sample_cell_precedes(&cells[middle], location, what))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

mpd_sample_cell *mpd_sample_seek_cell(mpd_sample_builder *builder, mpd_sample_node *node,
                                      uint64_t location, uint64_t what) {
    uint32_t sorted = MPD_MIN(node->cell_count, MPD_SAMPLE_SORTED_CELLS);
    node->hint = MPD_MIN(node->hint, sorted);
    uint32_t at = place_of(node, sorted, location, what);
    node->hint = at + 1;
    if (at < sorted && node->cells[at].location == location && node->cells[at].what == what)
        return &node->cells[at];
    return sorted < MPD_SAMPLE_SORTED_CELLS ? insert(builder, node, at, location, what)
                                            : crowded_cell(builder, node, location, what);
}

void mpd_sample_add_symbol(mpd_sample_builder *builder, const char *text, size_t size) {
    number_of(builder, &builder->symbols, text, size);
}

void mpd_sample_builder_free(mpd_sample_builder *builder) {
    free(builder->names.items);
    mpd_map_free(&builder->name_of_guid);
    mpd_intern_free(&builder->texts);
    free(builder->name_of_text.items);
    mpd_intern_free(&builder->contexts);
    free(builder->functions.items);
    mpd_intern_free(&builder->symbols);
    mpd_intern_free(&builder->crowded);
    free(builder->cell_of_crowded.items);
    mpd_intern_free(&builder->versions);
    free(builder->node_of_version.items);
    mpd_arena_free(&builder->storage);
    *builder = (mpd_sample_builder){0};
}
