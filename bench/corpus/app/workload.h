// Each source file registers one workload; main runs all that were linked in.
#pragma once
#include <cstdint>
#include <memory>
#include <string>

// The same seed gives the same inputs with any standard library.
class Random {
    uint64_t state;

  public:
    explicit Random(uint64_t seed) : state(seed) {
    }
    unsigned below(unsigned n) {
        state = state * 6364136223846793005u + 1442695040888963407u;
        return unsigned(state >> 33) % n;
    }
    std::string word() {
        std::string w(2 + below(22), 'a');
        for (char &c : w)
            c = char('a' + below(8));
        return w;
    }
};

// Runs one round on inputs nested up to `depth`; returns a checksum.
using Workload = size_t(Random &, int depth);
bool addWorkload(const char *name, Workload *);

// Holds an object, untouched, until the end of the run, which makes it cold.
void retainErased(std::shared_ptr<void>);
template <class T> void retain(T object) {
    retainErased(std::make_shared<T>(std::move(object)));
}
