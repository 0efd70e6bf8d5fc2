#include "evals/bench/ratios.h"

#include <cstdio>

int main(int argc, char** argv) try {
    benchmark::Initialize(&argc, argv);
    if (benchmark::ReportUnrecognizedArguments(argc, argv))
        return 2;
    benchmark::RunSpecifiedBenchmarks();
    std::printf("\n%s", stillgreen::bench::ratioTable().c_str());
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "stillgreen-bench: %s\n", error.what());
    return 2;
}
