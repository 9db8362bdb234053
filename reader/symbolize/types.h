/* The type that a call allocates, from the debug info. */
#ifndef MPD_READER_SYMBOLIZE_TYPES_H
#define MPD_READER_SYMBOLIZE_TYPES_H

#include "reader/symbolize/unit.h"

/* Gives the symbol, in the detail that it asks for, the type that the attribute names. */
mpd_status mpd_describe_type(mpd_unit_reader *reader, mpd_die *die, unsigned attribute,
                             mpd_symbol *symbol);

/* The same if the frame, `depth` above the call, is a standard function that allocates its
 * template argument. */
mpd_status mpd_describe_type_of_frame(mpd_unit_reader *reader, mpd_die function,
                                      const char *linkage_name, size_t depth, mpd_symbol *symbol);

void mpd_type_reader_free(mpd_type_reader *types);

/* The rest are for the files behind this header. */

enum {
    MPD_MAX_TYPE_STEPS = 64 /* against circles */
};

/* Follows a reference to a type, into its type unit if it has one. `type` may be `die`. */
mpd_status mpd_type_follow(mpd_unit_reader *reader, mpd_die *die, unsigned attribute,
                           mpd_die *type);

/* Passes typedefs and qualifiers. */
mpd_status mpd_type_peel(mpd_unit_reader *reader, mpd_die *type);

/* Sets `reader->types.name`, with a NUL; it is empty if the type has no name. */
mpd_status mpd_type_name(mpd_unit_reader *reader, mpd_die type);

/* Sets `reader->types.members`, and the figures of `head` but for their count. */
mpd_status mpd_type_layout(mpd_unit_reader *reader, mpd_die type, mpd_type *head);

bool mpd_is_class_tag(unsigned tag);

/* The length of one dimension of an array; 0 if it has none. */
uint64_t mpd_subrange_count(mpd_die *subrange);

static inline bool mpd_starts_with(const char *text, const char *start) {
    return text && strncmp(text, start, strlen(start)) == 0;
}

/* The first type among the template arguments of a class or function. */
mpd_status mpd_type_argument(mpd_unit_reader *reader, mpd_die *owner, mpd_die *type);

#endif
