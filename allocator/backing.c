#include "allocator/backing.h"

#include "allocator/settings.h"

#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <sys/vfs.h>
#include <unistd.h>

/* These need fresh space to overwrite a block, whatever was set aside. */
static bool copies_on_write(int file) {
    static const uint32_t btrfs = 0x9123683e;
    static const uint32_t bcachefs = 0xca451a4e;
    static const uint32_t zfs = 0x2fc12fc1;
    struct statfs about;
    uint32_t type = fstatfs(file, &about) == 0 ? (uint32_t)about.f_type : 0;
    return type == btrfs || type == bcachefs || type == zfs;
}

/* Returns an errno. */
static int set_aside(int file, size_t size) {
    if (copies_on_write(file))
        return EOPNOTSUPP;
    if (!mpd_alloc_may_write(size))
        return EFBIG;
    while (fallocate(file, 0, 0, (off_t)size) != 0) {
        if (errno != EINTR)
            return errno;
    }
    return 0;
}

int mpd_backing_file(const char *directory, size_t size) {
    int file = open(directory, O_TMPFILE | O_EXCL | O_RDWR | O_CLOEXEC, 0600);
    int cause = file < 0 ? 0 : set_aside(file, size);
    if (!cause)
        return file;
    close(file);
    errno = cause;
    return -1;
}
