/* The linkage of a program that loads the shared library. Symbols are looked up at start-up only:
 * later, that would lose the program's dlerror, and could wait for a thread that is in dlopen. */
#include "allocator/entry/linkage.h"

#include "allocator/entry/c_functions.h"
#include "allocator/entry/operators.h"
#include "allocator/heap/fork.h"
#include "allocator/message.h"

#include <dlfcn.h>
#include <link.h>
#include <stdatomic.h>
#include <string.h>

#define SYMBOL(form, symbol) symbol,
static const char *const new_symbols[] = {MPD_EACH_NEW(SYMBOL)};
static const char *const delete_symbols[] = {MPD_EACH_DELETE(SYMBOL)};
static const char *const runtimes[] = {"libc++.so.1", "libc++abi.so.1", "libstdc++.so.6"};
#define RUNTIME_COUNT (sizeof runtimes / sizeof *runtimes)

static mpd_operators next_operators;
static mpd_operators recorders_operators; /* under `mpdata record`; they lead on to ours */
static bool owns_operators, has_glibc_malloc;
static const char *obstacle = "the program has an operator new or delete of its own, and a malloc "
                              "other than the C library's";

/* ISO C has no cast between the two kinds of pointer. */
typedef union address {
    void *data;
    mpd_function *code;
} address;

static mpd_function *find(void *scope, const char *symbol) {
    return (address){.data = dlsym(scope, symbol)}.code;
}

/* NOLINTNEXTLINE(bugprone-macro-parentheses) */
#define FIND_NEXT(name) next->name = (__typeof__(next->name))find(RTLD_NEXT, #name)

void mpd_linkage_find_next(mpd_c_functions *next) {
    FIND_NEXT(malloc);
    FIND_NEXT(aligned_alloc);
    FIND_NEXT(posix_memalign);
    FIND_NEXT(free);
    FIND_NEXT(realloc);
    FIND_NEXT(malloc_usable_size);
}

/* Empty if it is in none. */
static const char *file_of(mpd_function *function) {
    Dl_info about;
    return function && dladdr((address){.code = function}.data, &about) && about.dli_fname
               ? about.dli_fname
               : "";
}

static bool is_in_runtime(mpd_function *function) {
    const char *name = basename(file_of(function));
    for (size_t i = 0; i < RUNTIME_COUNT; i++) {
        if (strcmp(name, runtimes[i]) == 0)
            return true;
    }
    return false;
}

/* A program that is not position-independent has a stub for each function whose address it takes.
 */
static bool is_stub(mpd_function *function) {
    Dl_info about;
    void *symbol = NULL;
    return function && dladdr1((address){.code = function}.data, &about, &symbol, RTLD_DL_SYMENT) &&
           symbol && ((const ElfW(Sym) *)symbol)->st_shndx == SHN_UNDEF;
}

/* Takes a stub for the way to ours, which it is if free's is. */
static mpd_function *find_target(void *scope, const char *symbol, mpd_function *ours) {
    mpd_function *found = find(scope, symbol);
    return found != ours && scope != RTLD_NEXT && is_stub(found) ? ours : found;
}

static void find_operators(void *scope, mpd_operators *found) {
    const mpd_operators *ours = &mpd_our_operators;
    for (unsigned form = 0; form < MPD_NEW_FORMS; form++)
        found->news[form] = find_target(scope, new_symbols[form], ours->news[form]);
    for (unsigned form = 0; form < MPD_DELETE_FORMS; form++)
        found->deletes[form] = find_target(scope, delete_symbols[form], ours->deletes[form]);
}

static bool leads_to(void *program, const char *symbol, mpd_function *ours) {
    return find_target(program, symbol, ours) == ours;
}

#define OWNS(name) leads_to(program, #name, (mpd_function *)mpd_our_c_functions.name)

/* The call shows where a stub leads, and whether a tool such as valgrind diverts it. */
static bool owns_c_functions(void *program) {
    return OWNS(malloc) && OWNS(aligned_alloc) && OWNS(posix_memalign) && OWNS(free) &&
           OWNS(realloc) && OWNS(malloc_usable_size) &&
           mpd_leads_to_our_free((void (*)(void *))find(program, "free"));
}

typedef struct operator_census {
    const char *allocator; /* the file of the next malloc */
    bool are_ours, are_standard, only_call_free;
} operator_census;

/* Those of a C++ runtime or of an allocator do nothing that a program could miss. */
static void count_operator(operator_census *census, mpd_function *global, mpd_function *ours,
                           mpd_function *next) {
    bool is_default = !next || is_in_runtime(next);
    census->are_ours &= global == ours;
    census->are_standard &= is_default || strcmp(file_of(next), census->allocator) == 0;
    census->only_call_free &= is_default;
}

static void take_over_operators(const mpd_operators *global) {
    const mpd_c_functions *next = mpd_next_c_functions();
    const mpd_operators *ours = &mpd_our_operators;
    operator_census census = {file_of((mpd_function *)next->malloc), true, true, true};
    for (unsigned form = 0; form < MPD_NEW_FORMS; form++)
        count_operator(&census, global->news[form], ours->news[form], next_operators.news[form]);
    for (unsigned form = 0; form < MPD_DELETE_FORMS; form++)
        count_operator(&census, global->deletes[form], ours->deletes[form],
                       next_operators.deletes[form]);
    /* Another allocator has further ways to free a block from malloc, which a delete may take. */
    has_glibc_malloc =
        strcmp(census.allocator, file_of(find(RTLD_NEXT, "gnu_get_libc_version"))) == 0;
    owns_operators = census.are_ours && census.are_standard;
    if (owns_operators)
        mpd_operators_take_cold_blocks(census.only_call_free ? next->free : NULL);
}

/* After dlopen, the next operators may belong to a library that dlclose would take away. */
static void keep_loaded(mpd_function *function) {
    if (*file_of(function))
        dlopen(file_of(function), RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

typedef int fork_registrar(mpd_function *before, mpd_function *in_parent, mpd_function *in_child,
                           void *library);

extern __attribute__((visibility("hidden"))) void *this_library __asm__("__dso_handle");

/* glibc's pthread_atfork ends here. Libraries that start before this one may have handlers which
 * write to cold blocks, so ours are registered ahead of whichever comes first. */
__attribute__((visibility("default"))) fork_registrar __register_atfork;

int __register_atfork(mpd_function *before, mpd_function *in_parent, mpd_function *in_child,
                      void *library) {
    static fork_registrar *_Atomic next;
    if (!next)
        next = (fork_registrar *)find(RTLD_NEXT, "__register_atfork");
    mpd_fork_watch();
    /* exit drops a library's handlers, but the destructors of later ones may still fork. */
    return next(before, in_parent, in_child, library == this_library ? NULL : library);
}

/* dladdr takes the loader's lock. */
void mpd_linkage_wait_for_loader(void) {
    file_of(mpd_linkage_wait_for_loader);
}

static mpd_function *if_in_recorder(mpd_function *function) {
    return strcmp(basename(file_of(function)), "libmpdata-record.so") == 0 ? function : NULL;
}

static void find_recorders_operators(const mpd_operators *global) {
    for (unsigned form = 0; form < MPD_NEW_FORMS; form++)
        recorders_operators.news[form] = if_in_recorder(global->news[form]);
    for (unsigned form = 0; form < MPD_DELETE_FORMS; form++)
        recorders_operators.deletes[form] = if_in_recorder(global->deletes[form]);
}

/* The program's handle gives what every library sees, even if ours was loaded with RTLD_DEEPBIND.
 */
void mpd_linkage_start(void) {
    void *program = dlopen(NULL, RTLD_LAZY);
    mpd_operators global;
    find_operators(RTLD_NEXT, &next_operators);
    find_operators(program, &global);
    mpd_operators_pass_to(&next_operators, &global);
    if (program && owns_c_functions(program)) {
        take_over_operators(&global);
    } else {
        obstacle = "a sanitizer, the program or an earlier library replaces operator delete or "
                   "free, or only a library links this one";
        find_recorders_operators(&global);
        keep_loaded(next_operators.news[0]);
        keep_loaded(next_operators.deletes[0]);
    }
    dlerror(); /* forgets the symbols that were not there */
}

static bool has_only_our_operators(const mpd_alloc_module *module) {
    bool are_ours = true;
    for (unsigned form = 0; form < MPD_NEW_FORMS; form++)
        are_ours &= !module->news[form] || module->news[form] == mpd_our_operators.news[form];
    for (unsigned form = 0; form < MPD_DELETE_FORMS; form++)
        are_ours &=
            !module->deletes[form] || module->deletes[form] == mpd_our_operators.deletes[form];
    return are_ours;
}

mpd_route mpd_linkage_route(const mpd_alloc_module *module) {
    if (owns_operators && has_only_our_operators(module))
        return MPD_ROUTE_DIRECT;
    return has_glibc_malloc ? MPD_ROUTE_THROUGH_MALLOC : MPD_ROUTE_NONE;
}

static bool has_our_new(const mpd_alloc_module *module, unsigned form) {
    mpd_function *linked = module->news[form];
    return linked == mpd_our_operators.news[form] ||
           (linked && linked == recorders_operators.news[form]);
}

static bool has_our_delete(const mpd_alloc_module *module, unsigned form) {
    mpd_function *linked = module->deletes[form];
    return linked == mpd_our_operators.deletes[form] ||
           (linked && linked == recorders_operators.deletes[form]);
}

/* What the linker left open is bound to ours. That will not do if no runtime is behind ours, or if
 * the module has a static one, whose delete goes with the module's basic new. */
bool mpd_linkage_is_missing(const mpd_alloc_module *module, unsigned form) {
    const unsigned basic = form & MPD_FORM_ALIGNED;
    const unsigned matching = form & (MPD_FORM_ALIGNED | MPD_FORM_ARRAY);
    if (!has_our_new(module, form))
        return !module->news[form];
    return !next_operators.news[form] ||
           (!has_our_new(module, basic) && !has_our_delete(module, matching));
}

const char *mpd_linkage_obstacle(void) {
    return obstacle;
}

/* The caller's runtime was loaded after us, or is hidden. A runtime's own new calls the handler and
 * throws, and any runtime catches the std::bad_alloc of another. */
void *mpd_linkage_fail_new(unsigned form, size_t size, size_t alignment) {
    const unsigned basic = form & MPD_FORM_ALIGNED;
    if (form & MPD_FORM_NOTHROW)
        return NULL;
    for (size_t i = 0; i < RUNTIME_COUNT; i++) {
        void *runtime = dlopen(runtimes[i], RTLD_LAZY | (i + 1 < RUNTIME_COUNT ? RTLD_NOLOAD : 0));
        mpd_function *function = runtime ? find(runtime, new_symbols[basic]) : NULL;
        if (function)
            return mpd_call_new(function, basic, size, alignment);
    }
    mpd_alloc_abort("memory has run out, and the program has no std::bad_alloc to throw");
}
