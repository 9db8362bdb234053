// Indexes the words of some made-up pages. It has a temporary, a large table and a leak.
#include <cstdio>
#include <map>
#include <string>
#include <vector>

using Index = std::map<std::string, std::vector<int>>;

struct Statistics {
    long lengths[64];
};

std::vector<std::string> readPage(int page) {
    std::vector<std::string> words;
    for (int i = 0; i < 500; i++)
        words.push_back("w" + std::to_string((page * 31 + i * i) % 20000)); // NOLINT: it may grow
    return words;
}

void countLengths(const std::vector<std::string> &words) {
    static Statistics *volatile latest;
    latest = new Statistics();
    for (const std::string &word : words)
        latest->lengths[word.size()]++;
}

void addPage(Index &index, int page) {
    std::vector<std::string> words = readPage(page);
    countLengths(words);
    for (const std::string &word : words) {
        std::vector<int> &pages = index[word];
        pages.push_back(page);
    }
}

int main() {
    Index index;
    for (int page = 0; page < 2000; page++)
        addPage(index, page);
    std::printf("%zu words\n", index.size());
}
