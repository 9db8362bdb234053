/* Whether a file's entries can be used as they come, without being sorted or combined. */
#ifndef MPD_FORMAT_PLAIN_ORDER_H
#define MPD_FORMAT_PLAIN_ORDER_H

#include "format/profile.h"

/* Reads and checks all of the profile without keeping its entries. It is plain if its chains and
 * its stacks strictly ascend, and every entry is a context in its usual records. Profiles of real
 * programs are. */
mpd_status mpd_profile_check_plain(const mpd_profile *profile, bool *is_plain, mpd_error *err);

#endif
