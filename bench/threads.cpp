// Eight threads build and drop maps of strings, and hand some of them to each other.
#include <map>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

using table = std::map<std::string, std::vector<int>>;

static std::mutex lock;
static table handed_over;

static void work(unsigned state) {
    for (int round = 0; round < 12; round++) {
        table own;
        for (int i = 0; i < 20000; i++) {
            state = state * 1664525 + 1013904223;
            own["a key that is too long to be inline " + std::to_string(state >> 17)].push_back(i);
        }
        if (round % 4 == 0) {
            const std::lock_guard<std::mutex> guard(lock);
            own.swap(handed_over);
        }
    }
}

int main() {
    std::thread threads[8];
    unsigned seed = 0;
    for (std::thread &thread : threads)
        thread = std::thread(work, ++seed);
    for (std::thread &thread : threads)
        thread.join();
}
