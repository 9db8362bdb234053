/* The records of heap data, for `mpdata show`. Functions return an exit status. */
#ifndef MPDATA_TOOLS_COMMANDS_SHOW_RECORDS_H
#define MPDATA_TOOLS_COMMANDS_SHOW_RECORDS_H

#include "base/vec.h"
#include "tools/text/json.h"

#include <mpdata/mpdata.h>

typedef MPD_VEC(uint64_t) guid_list;

/* The functions with a record that a GUID, a linkage name or a demangled name stands for. */
int find_functions(const mpd_profile *profile, const char *wanted, guid_list *found);

int print_record(FILE *out, const mpd_profile *profile, uint64_t guid,
                 const mpd_thresholds *thresholds);

/* Adds "records": those of `only`, or if that is NULL all of them and "data_accesses". */
int json_records(json_writer *json, const mpd_profile *profile, const guid_list *only,
                 const mpd_thresholds *thresholds);

#endif
