// The calls that clang makes for hinted allocations, and what the programs here share.
#ifndef MPD_TESTS_HINTED_H
#define MPD_TESTS_HINTED_H

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <new>
#include <sys/wait.h>
#include <unistd.h>

// NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the name is LLVM's
enum class __hot_cold_t : uint8_t {
};
using hint = __hot_cold_t;
using std::align_val_t;
using std::nothrow;
using std::nothrow_t;

void *operator new(size_t, hint);
void *operator new[](size_t, hint);
void *operator new(size_t, const nothrow_t &, hint) noexcept;
void *operator new[](size_t, const nothrow_t &, hint) noexcept;
void *operator new(size_t, align_val_t, hint);
void *operator new[](size_t, align_val_t, hint);
void *operator new(size_t, align_val_t, const nothrow_t &, hint) noexcept;
void *operator new[](size_t, align_val_t, const nothrow_t &, hint) noexcept;

#ifndef __cpp_sized_deallocation
// NOLINTBEGIN(cert-dcl54-cpp,misc-new-delete-overloads): the runtime has them
void operator delete(void *, size_t) noexcept;
void operator delete[](void *, size_t) noexcept;
void operator delete(void *, size_t, align_val_t) noexcept;
void operator delete[](void *, size_t, align_val_t) noexcept;
// NOLINTEND(cert-dcl54-cpp,misc-new-delete-overloads)
#endif

#define CHECK(claim)                                                                               \
    ((claim) ? (void)0 : (fprintf(stderr, "%s:%d\n", __FILE__, __LINE__), _exit(1)))

constexpr hint cold{1}, warm{128};
constexpr size_t mebibyte = 1 << 20;

inline char *filled(size_t size, int byte, hint how = cold) {
    return static_cast<char *>(memset(operator new(size, how), byte, size));
}

inline bool holds(const char *block, size_t size, char byte) {
    return *block == byte && memcmp(block, block + 1, size - 1) == 0;
}

inline void wait_for(pid_t child) {
    int status = 1;
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}

template <class Work> void in_child(Work work) {
    pid_t child = fork();
    if (child == 0) {
        alarm(60);
        work();
        _exit(0);
    }
    wait_for(child);
}

// Whether /proc/self/smaps gives the block's mapping a flag, such as " sh" for a shared one.
inline bool has_flag(const void *block, const char *flag) {
    auto address = reinterpret_cast<uintptr_t>(block);
    FILE *mappings = fopen("/proc/self/smaps", "r");
    CHECK(mappings);
    bool is_inside = false, is_found = false;
    for (char line[512], *rest; fgets(line, sizeof line, mappings);) {
        uintptr_t start = strtoul(line, &rest, 16);
        if (*rest == '-')
            is_inside = start <= address && address < strtoul(rest + 1, nullptr, 16);
        is_found |= is_inside && strncmp(line, "VmFlags", 7) == 0 && strstr(line, flag);
    }
    fclose(mappings);
    return is_found;
}

// A program's argument names the scenario to play.
struct scenario {
    const char *name;
    void (*play)();
};

template <size_t count> int play(const scenario (&scenarios)[count], int argc, char **argv) {
    for (const scenario &each : scenarios) {
        if (argc == 2 && strcmp(each.name, argv[1]) == 0)
            return each.play(), 0;
    }
    return 2;
}

#define SCENARIO(name)                                                                             \
    { #name, name }

#endif
