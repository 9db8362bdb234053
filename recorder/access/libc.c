/* The C library is not instrumented, so its common functions are counted here. Otherwise a block
 * that only strlen or write reads would look cold. */
#include "recorder/access/counting.h"

#include <ctype.h>
#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/uio.h>

typedef const char *text;
typedef const void *source;
typedef const struct iovec *pieces;

/* The headers may declare any of these as a macro or an inline function, so each is defined under
 * a name of our own. A row has the symbol, its type, parameters and arguments, and what to count
 * once it has returned `result`. */
/* clang-format off */
#define EACH_FUNCTION(X) \
    X(strlen, size_t, (text s), (s), range(s, result + 1)) \
    X(strnlen, size_t, (text s, size_t n), (s, n), range(s, result + (result < n))) \
    X(memcpy, void *, (void *to, source from, size_t n), (to, from, n), both(to, from, n)) \
    X(memmove, void *, (void *to, source from, size_t n), (to, from, n), both(to, from, n)) \
    X(mempcpy, void *, (void *to, source from, size_t n), (to, from, n), both(to, from, n)) \
    X(memset, void *, (void *to, int c, size_t n), (to, c, n), range(to, n)) \
    X(memcmp, int, (source a, source b, size_t n), (a, b, n), compared(a, b, n, result)) \
    X(bcmp, int, (source a, source b, size_t n), (a, b, n), compared(a, b, n, result)) \
    X(memchr, text, (text s, int c, size_t n), (s, c, n), range(s, result ? up_to(s, result) : n)) \
    X(memrchr, text, (text s, int c, size_t n), (s, c, n), \
      result ? range(result, (size_t)(s + n - result)) : range(s, n)) \
    X(memmem, text, (text s, size_t n, text part, size_t size), (s, n, part, size), \
      (range(s, result ? (size_t)(result - s) + size : n), range(part, size))) \
    X(strcmp, int, (text a, text b), (a, b), both(a, b, common(a, b, (size_t)-1, false))) \
    X(strncmp, int, (text a, text b, size_t n), (a, b, n), both(a, b, common(a, b, n, false))) \
    X(strcasecmp, int, (text a, text b), (a, b), both(a, b, common(a, b, (size_t)-1, true))) \
    X(strncasecmp, int, (text a, text b, size_t n), (a, b, n), both(a, b, common(a, b, n, true))) \
    X(strcoll, int, (text a, text b), (a, b), (string(a), string(b))) \
    X(strchr, text, (text s, int c), (s, c), searched(s, result)) \
    X(strchrnul, text, (text s, int c), (s, c), searched(s, result)) \
    X(strrchr, text, (text s, int c), (s, c), string(s)) \
    X(strstr, text, (text s, text part), (s, part), (searched(s, result), string(part))) \
    X(strcasestr, text, (text s, text part), (s, part), (searched(s, result), string(part))) \
    X(strpbrk, text, (text s, text set), (s, set), (searched(s, result), string(set))) \
    X(strspn, size_t, (text s, text set), (s, set), (range(s, result + 1), string(set))) \
    X(strcspn, size_t, (text s, text set), (s, set), (range(s, result + 1), string(set))) \
    X(strcpy, text, (char *to, text from), (to, from), both(to, from, size_of(to))) \
    X(stpcpy, text, (char *to, text from), (to, from), both(to, from, up_to(to, result))) \
    X(strncpy, text, (char *to, text from, size_t n), (to, from, n), \
      (range(to, n), prefix(from, n))) \
    X(strcat, text, (char *to, text from), (to, from), (string(to), string(from))) \
    X(strncat, text, (char *to, text from, size_t n), (to, from, n), \
      (string(to), prefix(from, n))) \
    X(strdup, text, (text s), (s), (string(s), string(result))) \
    X(strndup, text, (text s, size_t n), (s, n), (prefix(s, n), string(result))) \
    X(strtol, long, (text s, char **end, int base), (s, end, base), parsed(s, end)) \
    X(strtoul, long, (text s, char **end, int base), (s, end, base), parsed(s, end)) \
    X(strtoll, long, (text s, char **end, int base), (s, end, base), parsed(s, end)) \
    X(strtoull, long, (text s, char **end, int base), (s, end, base), parsed(s, end)) \
    X(strtod, double, (text s, char **end), (s, end), parsed(s, end)) \
    X(read, ssize_t, (int f, void *to, size_t n), (f, to, n), moved(to, result)) \
    X(write, ssize_t, (int f, source from, size_t n), (f, from, n), moved(from, result)) \
    X(pread, ssize_t, (int f, void *to, size_t n, off_t at), (f, to, n, at), moved(to, result)) \
    X(pread64, ssize_t, (int f, void *to, size_t n, off_t at), (f, to, n, at), moved(to, result)) \
    X(pwrite, ssize_t, (int f, source from, size_t n, off_t at), (f, from, n, at), \
      moved(from, result)) \
    X(pwrite64, ssize_t, (int f, source from, size_t n, off_t at), (f, from, n, at), \
      moved(from, result)) \
    X(readv, ssize_t, (int f, pieces p, int n), (f, p, n), gathered(p, result)) \
    X(writev, ssize_t, (int f, pieces p, int n), (f, p, n), gathered(p, result)) \
    X(recv, ssize_t, (int f, void *to, size_t n, int how), (f, to, n, how), \
      received(to, n, result)) \
    X(recvfrom, ssize_t, (int f, void *to, size_t n, int how, void *peer, void *size), \
      (f, to, n, how, peer, size), received(to, n, result)) \
    X(send, ssize_t, (int f, source from, size_t n, int how), (f, from, n, how), \
      moved(from, result)) \
    X(sendto, ssize_t, (int f, source from, size_t n, int how, source peer, socklen_t size), \
      (f, from, n, how, peer, size), moved(from, result)) \
    X(recvmsg, ssize_t, (int f, struct msghdr *m, int how), (f, m, how), \
      result > 0 && !(how & MSG_TRUNC) ? gathered(m->msg_iov, result) : (void)0) \
    X(sendmsg, ssize_t, (int f, const struct msghdr *m, int how), (f, m, how), \
      result > 0 ? gathered(m->msg_iov, result) : (void)0) \
    X(fread, size_t, (void *to, size_t size, size_t n, FILE *f), (to, size, n, f), \
      range(to, size * result)) \
    X(fwrite, size_t, (source from, size_t size, size_t n, FILE *f), (from, size, n, f), \
      range(from, size * result)) \
    X(fgets, text, (char *to, int n, FILE *f), (to, n, f), string(result)) \
    X(getline, ssize_t, (char **line, size_t *n, FILE *f), (line, n, f), \
      result > 0 ? moved(*line, result) : (void)0) \
    X(fputs, int, (text s, FILE *f), (s, f), string(s)) \
    X(puts, int, (text s), (s), string(s)) \
    X(__memcpy_chk, void *, (void *to, source from, size_t n, size_t room), (to, from, n, room), \
      both(to, from, n)) \
    X(__memmove_chk, void *, (void *to, source from, size_t n, size_t room), (to, from, n, room), \
      both(to, from, n)) \
    X(__memset_chk, void *, (void *to, int c, size_t n, size_t room), (to, c, n, room), \
      range(to, n)) \
    X(__strcpy_chk, text, (char *to, text from, size_t room), (to, from, room), \
      both(to, from, size_of(to))) \
    X(__read_chk, ssize_t, (int f, void *to, size_t n, size_t room), (f, to, n, room), \
      moved(to, result))

/* A row has the symbol that takes `...` and the one that takes a va_list, the parameters before
 * that with their names, and what to count beside the format and its strings. */
#define EACH_PRINTER(X) \
    X(printf, vprintf, (text format), (format), (void)0) \
    X(fprintf, vfprintf, (FILE *f, text format), (f, format), (void)0) \
    X(sprintf, vsprintf, (char *to, text format), (to, format), moved(to, result + 1L)) \
    X(snprintf, vsnprintf, (char *to, size_t n, text format), (to, n, format), \
      received(to, n, result + 1L)) \
    X(__printf_chk, __vprintf_chk, (int how, text format), (how, format), (void)0) \
    X(__fprintf_chk, __vfprintf_chk, (FILE *f, int how, text format), (f, how, format), (void)0) \
    X(__sprintf_chk, __vsprintf_chk, (char *to, int how, size_t room, text format), \
      (to, how, room, format), moved(to, result + 1L)) \
    X(__snprintf_chk, __vsnprintf_chk, (char *to, size_t n, int how, size_t room, text format), \
      (to, n, how, room, format), received(to, n, result + 1L))
/* clang-format on */

#define UNWRAP(...) __VA_ARGS__

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define DECLARE(name, type, parameters, ...)                                                       \
    MPD_EXPORT type counted_##name parameters __asm__(#name);                                      \
    static union {                                                                                 \
        void *address;                                                                             \
        type(*call) parameters;                                                                    \
    } next_##name;
/* NOLINTEND(bugprone-macro-parentheses) */
#define DECLARE_PRINTER(name, list_name, parameters, ...)                                          \
    MPD_EXPORT int counted_##name(UNWRAP parameters, ...) __asm__(#name);                          \
    DECLARE(list_name, int, (UNWRAP parameters, va_list list), )
EACH_FUNCTION(DECLARE)
EACH_PRINTER(DECLARE_PRINTER)

#define FIND(name, ...) next_##name.address = dlsym(RTLD_NEXT, #name);
#define FIND_PRINTER(name, list_name, ...) FIND(list_name, )

/* A library that starts earlier may call first. A later lookup would lose the program's dlerror. */
__attribute__((constructor, cold)) static void find_all(void) {
    EACH_FUNCTION(FIND)
    EACH_PRINTER(FIND_PRINTER)
}

#define NEXT(name) (next_##name.address ? (void)0 : find_all(), next_##name.call)

static void range(source start, size_t size) {
    mpd_count_range(start, size);
}

static void both(source first, source second, size_t size) {
    range(first, size);
    range(second, size);
}

static size_t size_of(text s) {
    return next_strlen.call(s) + 1;
}

static size_t up_to(text start, text last) {
    return (size_t)(last - start) + 1;
}

static void string(text s) {
    if (s)
        range(s, size_of(s));
}

static void prefix(text s, size_t most) {
    const size_t length = next_strnlen.call(s, most);
    range(s, length + (length < most));
}

static void searched(text s, text found) {
    range(s, found ? up_to(s, found) : size_of(s));
}

/* Counts only up to the first difference, since a size may run past the end of a block. */
static void compared(text a, text b, size_t size, int result) {
    size_t same = result ? 0 : size;
    while (same < size && a[same] == b[same])
        same++;
    both(a, b, same + (same < size));
}

/* How many bytes a comparison of strings reads. */
static size_t common(text a, text b, size_t most, bool ignores_case) {
    size_t same = 0;
    while (same < most && a[same] &&
           (a[same] == b[same] ||
            (ignores_case && tolower((unsigned char)a[same]) == tolower((unsigned char)b[same]))))
        same++;
    return same + (same < most);
}

/* After a bad base, `end` is not set. */
static void parsed(text s, char *const *end) {
    enum {
        LONGEST_NUMBER = 64
    };
    range(s, end && up_to(s, *end) <= LONGEST_NUMBER ? up_to(s, *end) : 1);
}

static void moved(source start, ssize_t size) {
    range(start, size > 0 ? (size_t)size : 0);
}

/* The result may tell how much did not fit. */
static void received(source start, size_t room, ssize_t size) {
    moved(start, size > 0 && (size_t)size > room ? (ssize_t)room : size);
}

static void gathered(pieces piece, ssize_t size) {
    for (; size > 0; size -= (ssize_t)piece++->iov_len)
        received(piece->iov_base, piece->iov_len, size);
}

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define DEFINE(name, type, parameters, arguments, count)                                           \
    type counted_##name parameters {                                                               \
        type result = NEXT(name) arguments;                                                        \
        count;                                                                                     \
        return result;                                                                             \
    }
#define DEFINE_PRINTER(name, list_name, parameters, arguments, count)                              \
    int counted_##list_name(UNWRAP parameters, va_list list) {                                     \
        mpd_count_format(format, list);                                                            \
        const int result = NEXT(list_name)(UNWRAP arguments, list);                                \
        count;                                                                                     \
        return result;                                                                             \
    }                                                                                              \
    int counted_##name(UNWRAP parameters, ...) {                                                   \
        va_list list;                                                                              \
        va_start(list, format);                                                                    \
        const int result = counted_##list_name(UNWRAP arguments, list);                            \
        va_end(list);                                                                              \
        return result;                                                                             \
    }
/* NOLINTEND(bugprone-macro-parentheses) */
EACH_FUNCTION(DEFINE)
EACH_PRINTER(DEFINE_PRINTER)

/* Instrumented code calls these in place of the compiler's own copies. */
#define ALSO_FOR_CLANG(name)                                                                       \
    MPD_EXPORT __typeof__(counted_##name) __memprof_##name __attribute__((alias(#name)))
ALSO_FOR_CLANG(memcpy);
ALSO_FOR_CLANG(memmove);
ALSO_FOR_CLANG(memset);
