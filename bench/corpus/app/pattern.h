// Random regular expressions over the letters of Random::word.
#pragma once
#include "workload.h"

inline std::string makePattern(Random &r, int depth) {
    static const char *const atoms[] = {"a", "bc",          "[a-d]", "[^e]", "\\w",
                                        ".", "[[:alpha:]]", "f+",    "g?"};
    switch (depth > 0 ? r.below(5) : 4) {
    case 0: {
        std::string left = makePattern(r, depth - 1);
        return "(" + left + "|" + makePattern(r, depth - 1) + ")";
    }
    case 1:
        return "(?:h" + makePattern(r, depth - 1) + "){1,2}";
    case 2:
    case 3: {
        std::string left = makePattern(r, depth - 1);
        return left + makePattern(r, depth - 1);
    }
    default:
        return atoms[r.below(9)];
    }
}
