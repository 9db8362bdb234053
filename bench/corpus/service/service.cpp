// A gateway that keeps two yaml-cpp documents for each tenant, loaded in turn: limits, which
// requests read, and a manifest, which only one request in a thousand does. Both consist of the
// same kinds of object, so an ordinary heap mixes them. It prints the 99th percentile of all its
// requests.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <fcntl.h>
#include <random>
#include <string>
#include <unistd.h>
#include <vector>
#include <yaml-cpp/yaml.h>

namespace {

struct Tenant {
    YAML::Node limits, manifest;
};

__attribute__((noinline)) YAML::Node load_limits(size_t id) {
    return YAML::Load("rate: " + std::to_string(100 + id % 900) + "\nzone: z" +
                      std::to_string(id % 7));
}

__attribute__((noinline)) YAML::Node load_manifest(size_t id) {
    std::string text;
    for (size_t field = 0; field < 14; field++)
        text += "field" + std::to_string(field) + ": v" + std::to_string(id * 31 + field) + "\n";
    // The parser is recursive, and hints do not pass through recursion. So a copy is kept.
    YAML::Node manifest;
    for (const auto &entry : YAML::Load(text))
        manifest.force_insert(entry.first.Scalar(), entry.second.Scalar());
    return manifest;
}

size_t size_of(const YAML::Node &document) {
    size_t size = 0;
    for (const auto &entry : document)
        size += entry.first.Scalar().size() + entry.second.Scalar().size();
    return size;
}

size_t serve(const std::vector<Tenant> &tenants, std::mt19937 &random) {
    size_t answer = 0;
    for (int i = 0; i < 32; i++) {
        const YAML::Node &limits = tenants[random() % tenants.size()].limits;
        answer += limits["rate"].Scalar().size() + limits["zone"].Scalar().size();
    }
    if (random() % 1000 == 0)
        answer += size_of(tenants[random() % tenants.size()].manifest);
    return answer;
}

// Seconds, less those that this thread waited for a core: on a busy machine they would be the whole
// tail. Waiting for the disk counts.
double now() {
    static const int statistics = open("/proc/thread-self/schedstat", O_RDONLY);
    auto waited = [] {
        char text[80] = "";
        unsigned long long nanoseconds = 0;
        if (pread(statistics, text, sizeof text - 1, 0) > 0)
            sscanf(text, "%*u %llu", &nanoseconds);
        return static_cast<double>(nanoseconds) / 1e9;
    };
    for (;;) {
        double before = waited();
        std::chrono::duration<double> time = std::chrono::steady_clock::now().time_since_epoch();
        if (waited() == before)
            return time.count() - before;
    }
}

} // namespace

int main(int argc, char **argv) {
    if (argc != 3)
        return fputs("usage: service TENANTS REQUESTS\n", stderr), 2;
    std::vector<Tenant> tenants;
    for (size_t id = 0, count = std::stoul(argv[1]); id < count; id++)
        tenants.push_back({load_limits(id), load_manifest(id)});

    std::vector<float> seconds(std::stoul(argv[2]));
    std::mt19937 random(1); // NOLINT(cert-msc32-c,cert-msc51-cpp): every run is the same
    size_t answers = 0;
    for (float &each : seconds) {
        double start = now();
        answers += serve(tenants, random);
        each = static_cast<float>(now() - start);
    }
    std::sort(seconds.begin(), seconds.end());
    printf("answers %zu\np99 %g\n", answers, seconds[seconds.size() * 99 / 100]);
}
