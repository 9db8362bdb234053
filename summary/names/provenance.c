#include "base/prefixes.h"
#include "format/bare_frames.h"
#include "summary/names/wrappers.h"

#include <mpdata/names.h>

#include <ctype.h>
#include <string.h>

/* Parts of paths. A frame without debug info has the path of its binary. */
static const char *const runtime_paths[] = {"/include/c++/",
                                            "/lib/gcc/",
                                            "/lib/clang/",
                                            "/libstdc++-v3/",
                                            "/libcxx/",
                                            "/compiler-rt/",
                                            "/sysdeps/",
                                            "/rustc/",
                                            "/src/rustc-",
                                            "/rust/deps/",
                                            "/rustlib/",
                                            "/libc.so",
                                            "/ld-linux",
                                            "/libstdc++.so",
                                            "/libc++.so",
                                            "/libc++abi.so",
                                            "/libgcc_s.so",
                                            "/libmpdata-access.so",
                                            NULL};
static const char *const library_paths[] = {"/usr/include/",    "/usr/local/include/",
                                            "/third_party/",    "/third-party/",
                                            "/_deps/",          "/vendor/",
                                            "/.conan",          "/vcpkg_installed/",
                                            "/nix/store/",      "/.cargo/",
                                            "/cargo/registry/", "-linux-gnu/lib",
                                            "/usr/lib64/",      NULL};

/* As mangled: std and its abbreviations, the GNU extensions, operator new, and Rust's own. */
static const char *const runtime_scopes[] = {"St",    "Sa",     "Sb",         "Ss",         "Si",
                                             "So",    "Sd",     "nw",         "na",         "3std",
                                             "4core", "5alloc", "9hashbrown", "9__gnu_cxx", NULL};
static const char *const library_scopes[] = {"5boost", "4absl",     "5folly",           "3fmt",
                                             "5Eigen", "8nlohmann", "6google8protobuf", NULL};
static const char *const runtime_functions[] = {"__libc_", "__cxa_", "__interceptor_", NULL};

static bool contains_any(const char *text, const char *const *parts) {
    while (*parts && !strstr(text, *parts))
        parts++;
    return *parts != NULL;
}

/* Rust's newer names give a crate as Cs, a hash, an underscore and the crate's name. Its older ones
 * spell the type of `<alloc::vec::Vec<T> as Trait>::method` with escapes. */
static bool is_of_rusts_runtime(const char *name) {
    static const char *const crates[] = {"_3std", "_4core", "_5alloc", "_9hashbrown", NULL};
    static const char *const types[] = {"_$LT$std..", "_$LT$core..", "_$LT$alloc..",
                                        "_$LT$hashbrown..", NULL};
    const char *crate = mpd_starts_with(name, "_R") ? strstr(name, "Cs") : NULL;
    if (crate)
        return mpd_starts_with_any(strchr(crate, '_'), crates);
    return mpd_starts_with(name, "_ZN") &&
           mpd_starts_with_any(name + 3 + strspn(name + 3, "0123456789"), types);
}

static uint32_t provenance_of_name(const char *name, bool has_file) {
    if (!has_file && is_of_rusts_runtime(name))
        return MPD_MARK_RUNTIME;
    if (strncmp(name, "_Z", 2) != 0)
        return mpd_starts_with_any(name, runtime_functions) || strcmp(name, "_start") == 0
                   ? MPD_MARK_RUNTIME
                   : 0;
    /* Step over the marks of nested and local names, and over qualifiers. */
    const char *scope = name + 2 + strspn(name + 2, "ZNKVROL");
    /* A program may have its own "core", so spelled-out scopes do not overrule a file. */
    if (mpd_starts_with_any(scope, runtime_scopes) &&
        (!has_file || !isdigit((unsigned char)*scope)))
        return MPD_MARK_RUNTIME;
    return mpd_starts_with_any(scope, library_scopes) ? MPD_MARK_LIBRARY : 0;
}

uint32_t mpd_mark_provenance(void *user, const mpd_function *function) {
    (void)user;
    if (function->name && mpd_is_known_wrapper(function->name))
        return MPD_MARK_RUNTIME;
    if (function->file && contains_any(function->file, runtime_paths))
        return MPD_MARK_RUNTIME;
    bool is_library = function->file && contains_any(function->file, library_paths);
    bool is_bare = mpd_function_is_bare(function);
    /* An offset tells a reader little, so a named frame nearby makes a better site. */
    if (is_bare && function->name && strstr(function->name, "+0x"))
        return is_library ? MPD_MARK_RUNTIME : MPD_MARK_LIBRARY;
    if (is_library)
        return MPD_MARK_LIBRARY;
    bool has_source = function->file && !is_bare;
    return function->name ? provenance_of_name(function->name, has_source) : 0;
}
