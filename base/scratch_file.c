#include "base/scratch_file.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

static const char *temporary_directory(void) {
    const char *directory = secure_getenv("TMPDIR");
    return directory && *directory ? directory : "/tmp";
}

FILE *mpd_scratch_file_open(void) {
    int descriptor = open(temporary_directory(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
    FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, "w+");
    if (!file && descriptor >= 0)
        close(descriptor);
    return file;
}

mpd_status mpd_scratch_file_failed(mpd_error *err) {
    return mpd_fail_errno(err, "cannot keep working data in %s, which TMPDIR can change",
                          temporary_directory());
}
