/* A sample profile in the making. Adding is commutative and associative, and saturates.
 *
 * A zeroed builder is empty. Running out of memory sets `failed`, after which names and nodes may
 * come back as MPD_NONE and NULL. Every call accepts those, so a caller checks only the result of
 * mpd_sample_finish. */
#ifndef MPD_SAMPLE_BUILDER_H
#define MPD_SAMPLE_BUILDER_H

#include "base/error.h"
#include "base/intern.h"

#include <mpdata/sample.h>

/* A location as one number, which sorts as locations do. */
static inline uint64_t mpd_sample_pack(mpd_sample_location location) {
    return mpd_pair(location.line_offset, location.discriminator);
}

static inline mpd_sample_location mpd_sample_unpack(uint64_t location) {
    return (mpd_sample_location){(uint32_t)(location >> 32), (uint32_t)location};
}

typedef enum mpd_sample_cell_kind {
    MPD_CELL_LINE,   /* its name is 0 */
    MPD_CELL_TARGET, /* implies a line at its location */
    MPD_CELL_VTABLE,
    MPD_CELL_INLINEE
} mpd_sample_cell_kind;

/* One thing that a function has at a location. */
typedef struct mpd_sample_cell {
    uint64_t location;
    uint64_t what; /* mpd_pair(kind, name) */
    union {
        uint64_t count;
        struct mpd_sample_node *inlinee;
    };
} mpd_sample_cell;

static inline bool mpd_sample_cell_precedes(const mpd_sample_cell *cell, uint64_t location,
                                            uint64_t what) {
    return cell->location < location || (cell->location == location && cell->what < what);
}

/* A node keeps up to this many cells in order. Later ones are appended, and found by a hash. */
#define MPD_SAMPLE_SORTED_CELLS 4096

/* A function or an inlinee. It never moves, and a caller may set the first four fields. */
typedef struct mpd_sample_node {
    uint64_t total, head, checksum;
    uint32_t attributes;

    uint32_t cell_count;
    uint32_t hint;      /* the cell after the one that was last asked for */
    uint8_t size_class; /* of `cells` */
    bool is_version;    /* its checksum is settled, even if that is 0 */
    mpd_sample_cell *cells;
    struct mpd_sample_node *other_version; /* see mpd_sample_version */
} mpd_sample_node;

/* One function of a context. The location of the last is 0. */
typedef struct mpd_sample_frame {
    uint64_t name, location;
} mpd_sample_frame;

typedef struct mpd_sample_known_name {
    const char *text; /* NULL if only the GUID is known */
    uint64_t guid;
    mpd_sample_node *function; /* the one without callers, if there is one */
} mpd_sample_known_name;

#define MPD_SAMPLE_SIZE_CLASSES 64

typedef struct mpd_sample_builder {
    uint64_t kinds; /* for the caller to set; those that concern names are worked out */
    bool failed;
    bool saturated; /* a sum or product did not fit */

    MPD_VEC(mpd_sample_known_name) names;
    mpd_map name_of_guid;
    mpd_intern texts;
    mpd_u32s name_of_text;

    mpd_intern contexts;                  /* arrays of mpd_sample_frame */
    MPD_VEC(mpd_sample_node *) functions; /* by context */
    mpd_intern symbols;

    mpd_intern crowded; /* finds the cells of large nodes */
    mpd_u32s cell_of_crowded;
    mpd_intern versions;
    MPD_VEC(mpd_sample_node *) node_of_version;

    mpd_arena storage;
    void *spare_cells[MPD_SAMPLE_SIZE_CLASSES];
} mpd_sample_builder;

/* The builder's number for a name. A text and its GUID are one name. */
uint32_t mpd_sample_name_of_text(mpd_sample_builder *builder, const char *text, size_t size);
uint32_t mpd_sample_name_of_guid(mpd_sample_builder *builder, uint64_t guid);
/* The same for a name of a finished profile. */
uint32_t mpd_sample_name_like(mpd_sample_builder *builder, const mpd_sample_name *name);

/* Finds or adds the function of a context: at least one frame, the outermost first. */
mpd_sample_node *mpd_sample_function_at(mpd_sample_builder *builder, const mpd_sample_frame *frames,
                                        size_t count);
/* The same for a name and callers of a finished profile. There may be no callers. */
mpd_sample_node *mpd_sample_function_like(mpd_sample_builder *builder, const mpd_sample_name *name,
                                          const mpd_sample_caller *callers, size_t caller_count);

/* Finds or adds an inlinee. */
mpd_sample_node *mpd_sample_inlinee_at(mpd_sample_builder *builder, mpd_sample_node *parent,
                                       uint64_t location, uint32_t name);

/* Finds or adds the version of a node that has this checksum. Of several versions,
 * mpd_sample_finish keeps the one with the most samples, and warns. The version without a checksum
 * is added to that one. */
mpd_sample_node *mpd_sample_version(mpd_sample_builder *builder, mpd_sample_node *node,
                                    uint64_t checksum);

mpd_sample_cell *mpd_sample_seek_cell(mpd_sample_builder *builder, mpd_sample_node *node,
                                      uint64_t location, uint64_t what);

/* Finds or adds a cell of a node that is not NULL. It is valid until the node gets another. Files
 * list cells nearly in order, so the next one is tried first. */
static inline mpd_sample_cell *mpd_sample_cell_at(mpd_sample_builder *builder,
                                                  mpd_sample_node *node, uint64_t location,
                                                  uint64_t what) {
    if (node->hint < node->cell_count) {
        mpd_sample_cell *next = &node->cells[node->hint];
        if (next->location == location && next->what == what) {
            node->hint++;
            return next;
        }
    }
    return mpd_sample_seek_cell(builder, node, location, what);
}

static inline void mpd_sample_add(mpd_sample_builder *builder, uint64_t *sum, uint64_t count) {
    if (__builtin_add_overflow(*sum, count, sum)) {
        *sum = UINT64_MAX;
        builder->saturated = true;
    }
}

/* Adds to the count of a line, a target or a vtable. */
static inline void mpd_sample_add_count(mpd_sample_builder *builder, mpd_sample_node *node,
                                        uint64_t location, mpd_sample_cell_kind kind, uint32_t name,
                                        uint64_t count) {
    mpd_sample_cell *cell =
        node ? mpd_sample_cell_at(builder, node, location, mpd_pair(kind, name)) : NULL;
    if (cell)
        mpd_sample_add(builder, &cell->count, count);
}

/* Adds the lines, targets and vtables of a finished function, and nothing else. */
void mpd_sample_add_body(mpd_sample_builder *builder, mpd_sample_node *node,
                         const mpd_sample_function *function);

/* Adds all of a finished function: its total, head, attributes, body and inlinees. A node without
 * a checksum takes the function's. */
void mpd_sample_add_tree(mpd_sample_builder *builder, mpd_sample_node *node,
                         const mpd_sample_function *function);

void mpd_sample_add_symbol(mpd_sample_builder *builder, const char *text, size_t size);

/* Takes over the kinds and the symbols of a profile that is being transformed. */
void mpd_sample_inherit(mpd_sample_builder *builder, const mpd_sample_profile *profile);

void mpd_sample_builder_free(mpd_sample_builder *builder);

#endif
