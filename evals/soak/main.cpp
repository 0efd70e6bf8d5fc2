#include "core/base/text.h"
#include "evals/soak/soak.h"

#include <fmt/format.h>

#include <filesystem>
#include <fstream>

#include <unistd.h>

namespace stillgreen::soak {

Footprint Footprint::of(const std::string& process) {
    double allPages = 0;
    double residentPages = 0;
    std::ifstream("/proc/" + process + "/statm") >> allPages >> residentPages;
    Footprint footprint{residentPages * ::getpagesize()};
    for (const auto& descriptor : std::filesystem::directory_iterator("/proc/" + process + "/fd")) {
        std::error_code closedSince;
        const std::filesystem::path file = std::filesystem::read_symlink(descriptor, closedSince);
        // Each connection has its own descriptor of the log.
        if (file.extension() == ".db-wal")
            ++footprint.sqliteConnections;
        else if (file.extension() != ".db")
            ++footprint.descriptors;
    }
    return footprint;
}

void require(bool holds, const std::string& promise) {
    if (!holds)
        throw std::runtime_error("this did not hold: " + promise);
}

void requireFlat(const std::string& what, double early, double late, double mostRatio) {
    fmt::print("{}: {:.1f} early, {:.1f} at the end\n", what, early, late);
    require(late <= early * mostRatio, what + " stays flat");
}

} // namespace stillgreen::soak

int main(int argc, char** argv) try {
    using namespace stillgreen;
    std::setvbuf(stdout, nullptr, _IOLBF, 0);
    const std::string_view part = argc > 1 ? argv[1] : "";
    const std::optional<std::int64_t> length = argc > 2 ? parseInteger(argv[2]) : std::nullopt;
    if (part == "year")
        soak::simulateFleet(static_cast<int>(length.value_or(365)));
    else if (part == "hour")
        soak::injectFaults(std::chrono::minutes(length.value_or(60)));
    else
        throw std::runtime_error("usage: stillgreen-soak year [DAYS] | hour [MINUTES]");
    return 0;
} catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 1;
}
