#include "recorder/entry/next.h"

#include "recorder/entry/withdraw.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>

#define SYMBOL(form, symbol) symbol,
static const char *const operator_symbols[] = {MPD_EACH_OPERATOR(SYMBOL, SYMBOL)};

mpd_next_functions mpd_next;

/* GCC's AddressSanitizer would end a program in which another library comes before its own. */
__attribute__((visibility("default"))) const char *__asan_default_options(void);

const char *__asan_default_options(void) {
    return "verify_asan_link_order=0";
}

static mpd_any_function *as_function(void *address) {
    /* ISO C has no cast between the two kinds of pointer. */
    union {
        void *data;
        mpd_any_function *code;
    } both = {address};
    return both.code;
}

/* NOLINTNEXTLINE(bugprone-macro-parentheses) */
#define FIND_IN(scope, target, symbol)                                                             \
    target = (__typeof__(target))as_function(dlsym(scope, symbol))
#define FIND(name) FIND_IN(RTLD_NEXT, mpd_next.name, #name)

/* NULL if the address is in none. */
static const struct link_map *module_of(const void *address) {
    struct dl_find_object object;
    return _dl_find_object((void *)address, &object) == 0 ? object.dlfo_link_map : NULL;
}

/* Whether the program's calls reach us. A program that is not position-independent has a stub for
 * each function whose address it takes, and the stub leads on to the first library. */
static bool is_ours(const char *symbol) {
    void *address = dlsym(RTLD_DEFAULT, symbol), *entry = NULL;
    Dl_info about;
    return module_of(address) == module_of(&mpd_next) ||
           (dladdr1(address, &about, &entry, RTLD_DL_SYMENT) && entry &&
            ((const ElfW(Sym) *)entry)->st_shndx == SHN_UNDEF);
}

static bool is_cxx_runtime(const struct link_map *module) {
    const char *name = basename(module->l_name);
    return strcmp(name, "libstdc++.so.6") == 0 || strcmp(name, "libc++.so.1") == 0 ||
           strcmp(name, "libc++abi.so.1") == 0;
}

/* The module of jemalloc, tcmalloc or mimalloc, or NULL. Their operators do not call malloc, so we
 * would not see their blocks otherwise. */
static const struct link_map *known_allocator(void) {
    static const char *const marks[] = {"mallctl", "tc_malloc", "mi_malloc"};
    const struct link_map *module = NULL;
    for (size_t i = 0; !module && i < sizeof marks / sizeof *marks; i++)
        module = module_of(dlsym(RTLD_NEXT, marks[i]));
    return module;
}

/* Behind us, libmpdata-alloc only passes calls on. */
static bool is_our_allocator(const struct link_map *module) {
    return module && strstr(basename(module->l_name), "libmpdata-alloc.so") != NULL;
}

/* A C++ runtime's operators call each other and malloc, any of which the program may replace. If
 * it replaces none, skipping them saves a frame and tells us which form was called. */
static void find_operators(void) {
    const struct link_map *known = known_allocator();
    const struct link_map *allocator =
        known == module_of(dlsym(RTLD_NEXT, "malloc")) ? known : NULL;
    bool are_all_standard = !mpd_next.is_bypassed;
    for (size_t form = 0; form < MPD_OPERATORS; form++) {
        void *next = dlsym(RTLD_NEXT, operator_symbols[form]);
        const struct link_map *module = module_of(next);
        mpd_next.operators[form] = (mpd_next_operator){
            as_function(next), known && is_our_allocator(module), module && module == allocator};
        are_all_standard = are_all_standard && module && is_ours(operator_symbols[form]) &&
                           (module == allocator || is_cxx_runtime(module));
    }
    for (size_t form = 0; are_all_standard && form < MPD_OPERATORS; form++)
        mpd_next.operators[form].is_plain = true;
}

static void find_plain_functions(void) {
    void *scope = is_ours("malloc") ? RTLD_NEXT : RTLD_DEFAULT;
    FIND_IN(scope, mpd_next.plain.memalign, "memalign");
    FIND_IN(scope, mpd_next.plain.free, "free");
    FIND_IN(scope, mpd_next.plain.malloc_usable_size, "malloc_usable_size");
}

static bool lacks_next(const char *symbol) {
    return !dlsym(RTLD_NEXT, symbol);
}

void mpd_find_next(void) {
    /* A lookup that fails allocates its message, so these come first. */
    FIND(malloc);
    FIND(calloc);
    FIND(realloc);
    FIND(free);
    FIND(reallocarray);
    FIND(aligned_alloc);
    FIND(posix_memalign);
    FIND(memalign);
    FIND(valloc);
    FIND(pvalloc);
    FIND(malloc_usable_size);
    FIND(mallocx);
    FIND(rallocx);
    FIND(xallocx);
    FIND(dallocx);
    FIND(sdallocx);
    FIND(execve);
    FIND(execvpe);
    FIND(fexecve);
    FIND(posix_spawn);
    FIND(posix_spawnp);
    /* Asking for a version passes over libraries that replace the clock, such as libfaketime. */
    mpd_next.clock_gettime = (__typeof__(mpd_next.clock_gettime))as_function(
        dlvsym(RTLD_NEXT, "clock_gettime", "GLIBC_2.17"));

    struct dl_find_object loader;
    if (_dl_find_object(dlsym(RTLD_NEXT, "_r_debug"), &loader) == 0) {
        mpd_next.loader_start = (uintptr_t)loader.dlfo_map_start;
        mpd_next.loader_size = (uintptr_t)loader.dlfo_map_end - mpd_next.loader_start;
    }
    mpd_next.own_path = module_of(&mpd_next)->l_name;
    mpd_next.is_bypassed = !is_ours("malloc") || dlsym(RTLD_NEXT, "__asan_init");
    find_plain_functions();
    find_operators();
    mpd_withdraw_symbols(lacks_next);
    /* A lookup that succeeds clears the error. dlerror would also call realloc, which a sanitizer
     * that is still starting refuses. */
    FIND(malloc);
}
