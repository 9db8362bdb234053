#include "summary/names/wrappers.h"

#include "base/arithmetic.h"

#include <stdlib.h>
#include <string.h>

/* A wrapper's name is a prefix and one of that prefix's words. Each word has a space on both sides.
 */
#define BASIC " malloc calloc realloc strdup strndup "
#define CAPITALIZED " Malloc Calloc Realloc "
#define REDIS                                                                                      \
    " malloc calloc realloc malloc_usable calloc_usable realloc_usable malloc_usable_internal "    \
    "calloc_usable_internal realloc_usable_internal calloc_num strdup strdup_usable "
#define GLIB " malloc malloc0 malloc_n malloc0_n realloc realloc_n "

static const struct {
    const char *prefix, *words;
} families[] = {
    /* The C library, and the habits of GNU, Git, BSD and PHP. */
    {"", BASIC "reallocarray aligned_alloc posix_memalign "},
    {"x",
     BASIC "zalloc mallocz nmalloc nrealloc 2realloc 2nrealloc imalloc icalloc irealloc palloc "
           "reallocarray recallocarray memdup memdupz memalign "},
    {"do_x", BASIC},
    {"e", BASIC},
    {"_e", BASIC},
    {"__zend_", BASIC},
    /* Redis and Valkey. */
    {"z", REDIS},
    {"ztry", REDIS},
    {"valkey_", BASIC},
    /* Lua. */
    {"l_", " alloc "},
    {"luaL_", " alloc "},
    {"luaM_", " malloc_ realloc_ saferealloc_ growaux_ shrinkvector_ "},
    /* SQLite. */
    {"sqlite3_", " malloc malloc64 realloc realloc64 "},
    {"sqlite3", " Malloc MallocZero Realloc MemMalloc MemRealloc PageMalloc Fts3MallocZero "},
    {"sqlite3Db", " MallocRaw MallocRawNN MallocZero Realloc ReallocOrFree StrDup StrNDup "},
    {"", " mallocWithAlarm dbMallocRawFinish dbReallocFinish "},
    /* Python, Ruby, Perl and Tcl. */
    {"PyMem_", CAPITALIZED},
    {"PyMem_Raw", CAPITALIZED},
    {"PyObject_", CAPITALIZED},
    {"_PyMem_Raw", CAPITALIZED},
    {"_PyObject_", CAPITALIZED},
    {"pymalloc_", " alloc realloc "},
    {"ruby_x", " malloc malloc2 malloc_body malloc2_body calloc calloc_body realloc realloc2 "},
    {"objspace_x", " malloc0 calloc realloc "},
    {"Perl_safesys", BASIC},
    {"Tcl_", " Alloc Realloc AttemptAlloc AttemptRealloc "},
    {"Tclp", " Alloc Realloc "},
    /* Libraries and servers. */
    {"g_", GLIB "strdup strndup memdup memdup2 slice_alloc slice_alloc0 "},
    {"g_try_", GLIB},
    {"CRYPTO_", " malloc zalloc realloc clear_realloc memdup strdup strndup "},
    {"OPENSSL_", " malloc zalloc realloc "},
    {"av_", BASIC "mallocz malloc_array realloc_array realloc_f reallocp memdup "},
    {"uv__", BASIC "reallocf "},
    {"event_mm_", " malloc_ calloc_ realloc_ strdup_ "},
    {"ngx_", " alloc calloc memalign "},
    {"pg_", " malloc malloc0 malloc_internal malloc_extended realloc strdup "},
    {"SDL_", BASIC},
    {"ZSTD_custom", CAPITALIZED},
    {"jv_mem_", " alloc alloc_unguarded calloc calloc_unguarded realloc strdup "},
    /* Rust. */
    {"__rust_", " alloc alloc_zeroed realloc "},
    {"__rdl_", " alloc alloc_zeroed realloc "},
};

enum {
    LONGEST_NAME = 40
};

/* C code that was compiled as C++ has mangled names, such as _ZL7xmallocm. */
static const char *plain_name(const char *name, size_t *size) {
    if (strncmp(name, "_Z", 2) != 0) {
        *size = strcspn(name, ". ");
        return name;
    }
    char *plain;
    *size = strtoul(name + 2 + (name[2] == 'L'), &plain, 10);
    *size = strnlen(plain, *size);
    return plain;
}

bool mpd_is_known_wrapper(const char *name) {
    size_t size;
    name = plain_name(name, &size);
    for (size_t i = 0; size <= LONGEST_NAME && i < MPD_COUNT_OF(families); i++) {
        size_t skipped = strlen(families[i].prefix);
        if (size <= skipped || memcmp(name, families[i].prefix, skipped) != 0)
            continue;
        char word[LONGEST_NAME + sizeof "  "] = " ";
        memcpy(word + 1, name + skipped, size - skipped);
        word[1 + size - skipped] = ' ';
        if (strstr(families[i].words, word))
            return true;
    }
    return false;
}
