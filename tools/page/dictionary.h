/* Numbers the texts, functions, frames and calls that a page's contexts use, in order of first use,
 * and packs each kind as data.h describes. */
#ifndef MPDATA_TOOLS_PAGE_DICTIONARY_H
#define MPDATA_TOOLS_PAGE_DICTIONARY_H

#include "base/buffer.h"
#include "base/intern.h"
#include "tools/page/sides.h"

typedef struct packed_table {
    mpd_intern keys;
    mpd_buffer bytes;
} packed_table;

enum {
    TABLE_OF_TEXTS,
    TABLE_OF_FUNCTIONS,
    TABLE_OF_FRAMES,
    TABLE_OF_CALLS,
    TABLE_COUNT
};

/* Set `sides` and zero the rest. Once memory has run out, numbers mean nothing. */
typedef struct dictionary {
    const page_sides *sides;
    packed_table tables[TABLE_COUNT];
    uint32_t *call_numbers[MAX_SIDES]; /* plus one; spares most calls a lookup */
    bool out_of_memory;
} dictionary;

uint32_t dictionary_text(dictionary *self, const char *text);
uint32_t dictionary_frame(dictionary *self, int side, const mpd_frame *frame);
uint32_t dictionary_call(dictionary *self, int side, uint32_t call);

/* False if memory ran out. */
bool dictionary_pack(const dictionary *self, mpd_buffer *out);
void dictionary_free(dictionary *self);

#endif
