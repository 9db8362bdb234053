/* The counters that debug info describes. */
#include "base/error.h"

#include <mpdata/pgo.h>

#include <stdlib.h>

mpd_status mpd_pgo_probes_open(mpd_pgo_probes **out, const char *path,
                               const mpd_diagnostics *diagnostics, mpd_error *err) {
    (void)diagnostics;
    *out = NULL;
    MPD_TRY(mpd_check_path(path, err));
    return mpd_fail(err, MPD_E_UNSUPPORTED, "%s: counters are not read from debug info", path);
}

void mpd_pgo_probes_free(mpd_pgo_probes *probes) {
    free(probes);
}
