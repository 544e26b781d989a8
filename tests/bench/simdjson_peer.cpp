// The peer: prints the kernels that simdjson finds in a trace, and its least CPU time with the file in
// memory.
#include <algorithm>
#include <cstdio>
#include <ctime>
#include <simdjson.h>
#include <unordered_map>

int main(int argc, char **argv) {
    if (argc != 2)
        return 2;
    simdjson::padded_string text = simdjson::padded_string::load(argv[1]);
    simdjson::ondemand::parser parser;
    double best = 1e9;
    long launches = 0;
    for (int round = 0; round < 3; round++) {
        std::clock_t start = std::clock();
        std::unordered_map<std::string_view, double> totals;
        simdjson::ondemand::document trace = parser.iterate(text);
        launches = 0;
        for (simdjson::ondemand::object event : trace["traceEvents"]) {
            std::string_view category;
            if (event["cat"].get(category) || category != "kernel")
                continue;
            std::string_view name = event["name"];
            totals[name] += double(event["dur"]);
            launches++;
        }
        best = std::min(best, double(std::clock() - start) / CLOCKS_PER_SEC);
    }
    std::printf("%ld %f\n", launches, best);
}
