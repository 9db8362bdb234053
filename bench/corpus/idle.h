// LLVM calls memory cold only after an average lifetime of 200 s. The profiling
// runtime times lifetimes with clock_gettime, so a driver can pass that time
// without waiting by moving its own clock. Include in one source file only.
#pragma once
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static time_t skippedSeconds;

extern "C" int clock_gettime(clockid_t clock, timespec *now) noexcept {
    int result = int(syscall(SYS_clock_gettime, clock, now));
    if (result == 0)
        now->tv_sec += skippedSeconds;
    return result;
}

static void idle(int seconds) {
    skippedSeconds += seconds;
}
