#include "recorder/shared/programs.h"

#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/xattr.h>
#include <unistd.h>

extern __attribute__((visibility("hidden"))) const ElfW(Ehdr) own_header __asm__("__ehdr_start");

static bool read_at(long file, void *out, size_t size, size_t offset) {
    return syscall(SYS_pread64, file, out, size, offset) == (long)size;
}

/* The loader can itself be run as a program. Unlike a static one, it has a name as a library. */
static bool has_library_name(long file, const ElfW(Phdr) * dynamic) {
    ElfW(Dyn) tag;
    for (size_t at = 0;
         at < dynamic->p_filesz && read_at(file, &tag, sizeof tag, dynamic->p_offset + at);
         at += sizeof tag) {
        if (tag.d_tag == DT_SONAME)
            return true;
    }
    return false;
}

static mpd_obstacle obstacle_of_content(long file) {
    ElfW(Ehdr) header;
    if (!read_at(file, &header, sizeof header, 0) || memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
        return MPD_NO_OBSTACLE;
    if (header.e_ident[EI_CLASS] != own_header.e_ident[EI_CLASS] ||
        header.e_machine != own_header.e_machine)
        return MPD_OBSTACLE_FOREIGN;
    for (size_t i = 0; i < header.e_phnum; i++) {
        ElfW(Phdr) segment;
        if (!read_at(file, &segment, sizeof segment, header.e_phoff + i * sizeof segment) ||
            segment.p_type == PT_INTERP ||
            (segment.p_type == PT_DYNAMIC && has_library_name(file, &segment)))
            return MPD_NO_OBSTACLE;
    }
    return MPD_OBSTACLE_STATIC;
}

static bool gains_privileges(const char *path, const struct stat *about) {
    return (about->st_mode & S_ISUID ? about->st_uid : geteuid()) != getuid() ||
           (about->st_mode & S_ISGID ? about->st_gid : getegid()) != getgid() ||
           (getuid() != 0 && getxattr(path, "security.capability", NULL, 0) > 0);
}

/* False if the file cannot be run. */
static bool examine(const char *path, mpd_obstacle *obstacle) {
    struct stat about;
    if (stat(path, &about) != 0 || !S_ISREG(about.st_mode) || access(path, X_OK) != 0)
        return false;
    const long file = syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
    if (file >= 0) {
        *obstacle = obstacle_of_content(file);
        syscall(SYS_close, file);
    }
    if (*obstacle == MPD_NO_OBSTACLE && gains_privileges(path, &about))
        *obstacle = MPD_OBSTACLE_PRIVILEGED;
    return true;
}

bool mpd_examine_program(const char *name, bool search, mpd_obstacle *obstacle) {
    *obstacle = MPD_NO_OBSTACLE;
    if (!search || strchr(name, '/'))
        return examine(name, obstacle);
    const char *directories = getenv("PATH");
    const size_t name_size = strlen(name) + 1;
    for (const char *at = directories ? directories : "/bin:/usr/bin";; at++) {
        char path[PATH_MAX];
        const size_t size = strcspn(at, ":");
        if (size + 1 + name_size <= sizeof path) {
            memcpy(path, at, size);
            path[size] = '/';
            memcpy(path + size + (size != 0), name, name_size);
            if (examine(path, obstacle))
                return true;
        }
        at += size;
        if (!*at)
            return false;
    }
}
