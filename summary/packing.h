/* The least size that a programmer can give a type by dropping and reordering its members. */
#ifndef MPD_SUMMARY_PACKING_H
#define MPD_SUMMARY_PACKING_H

#include "format/type.h"

#include <mpdata/fields.h>

/* Whether the member is the pointer to a virtual table, which must stay, and stay first. */
bool mpd_is_virtual_table(const mpd_member *member);

/* `fields` and `remarks` have one item for each member. This adds MPD_FIELD_LIBRARY to the remarks
 * and sets `*size`, which is at most the type's. False if memory ran out. */
bool mpd_pack_type(const mpd_type *type, const mpd_field *fields, uint32_t *remarks,
                   uint64_t *size);

#endif
