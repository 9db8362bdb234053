#include "allocator/heap/backing.h"

#include "allocator/files.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

bool mpd_backing_is_memory(const char *directory) {
    struct statfs about;
    uint32_t type = statfs(directory, &about) == 0 ? (uint32_t)about.f_type : 0;
    return type == TMPFS_MAGIC || type == RAMFS_MAGIC || type == HUGETLBFS_MAGIC;
}

/* These need fresh space to overwrite a block, whatever was set aside. */
static bool copies_on_write(int file) {
    static const uint32_t bcachefs = 0xca451a4e;
    static const uint32_t zfs = 0x2fc12fc1;
    struct statfs about;
    uint32_t type = fstatfs(file, &about) == 0 ? (uint32_t)about.f_type : 0;
    return type == BTRFS_SUPER_MAGIC || type == bcachefs || type == zfs;
}

/* Returns an errno. */
static int prepare(int file, size_t size) {
    if (copies_on_write(file))
        return EOPNOTSUPP;
    /* Trying would raise SIGXFSZ. */
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < size)
        return EFBIG;
    /* The kernel pages out only what the caller may write, and the program may change its user.
     * Nobody else can open a file without a name. */
    fchmod(file, 0666);
    while (fallocate(file, 0, 0, (off_t)size) != 0) {
        if (errno != EINTR)
            return errno;
    }
    return 0;
}

void *mpd_backing_map(const char *directory, void *wanted, size_t size) {
    int file = mpd_open_above_standard(directory, O_TMPFILE | O_EXCL | O_RDWR, 0600);
    if (file < 0)
        return MAP_FAILED;
    void *start = MAP_FAILED;
    int cause = prepare(file, size);
    if (!cause) {
        start = mmap(wanted, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
        cause = errno;
    }
    close(file);
    errno = cause;
    return start;
}
