// A server's sessions: one in eight is busy and the rest are idle, but one `new` makes them all, so
// they share every page. It prints how much memory it touches while it serves the busy ones.
#include <chrono>
#include <cstdio>
#include <fstream>
#include <memory>
#include <string>
#include <vector>

struct Session {
    long requests = 0;
    char buffer[248];
};

using Sessions = std::vector<std::unique_ptr<Session>>;

// The calls stay calls, as they would between the files of a larger program.
[[gnu::noinline]] static void open_session(Sessions &sessions) {
    sessions.push_back(std::make_unique<Session>());
}

[[gnu::noinline]] static void log_in(Sessions &busy) {
    open_session(busy);
    busy.back()->requests++;
}

[[gnu::noinline]] static void restore(Sessions &idle) {
    open_session(idle);
    idle.back()->buffer[0] = 'r';
}

static void serve(Sessions &busy, std::chrono::seconds duration) {
    auto end = std::chrono::steady_clock::now() + duration;
    while (std::chrono::steady_clock::now() < end) {
        for (auto &session : busy) {
            for (int i = 0; i < 16; i++)
                static_cast<volatile char &>(session->buffer[i]) = char(session->requests++);
        }
    }
}

static double megabytes(const std::string &name) {
    std::ifstream figures("/proc/self/smaps_rollup");
    double kilobytes = 0;
    for (std::string word; figures >> word;) {
        if (word == name)
            figures >> kilobytes;
    }
    return kilobytes / 1024;
}

int main() {
    Sessions busy;
    Sessions idle;
    for (int i = 0; i < 400000; i++) {
        if (i % 8 == 0)
            log_in(busy);
        else
            restore(idle);
    }
    serve(busy, std::chrono::seconds(2));
    std::ofstream("/proc/self/clear_refs") << 1;
    serve(busy, std::chrono::seconds(1));
    printf("touched %.0f MiB, resident %.0f MiB\n", megabytes("Referenced:"), megabytes("Rss:"));
}
