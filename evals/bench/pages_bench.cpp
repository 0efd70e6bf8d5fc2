#include "core/net/http_client.h"
#include "evals/bench/histories.h"
#include "evals/bench/ratios.h"
#include "evals/harness/served.h"

#include <fmt/format.h>

namespace stillgreen::bench {
namespace {

/// The pages of a server with 10,000 hourly lanes and a day of their runs, each just after a write.
void measurePages(benchmark::State& state) {
    harness::Home home;
    home.environment = {{"STILLGREEN_PING_KEY", "key"}, {"STILLGREEN_DB", home.path("ledger.db")}};
    fillLedger(Ledger(home.path("ledger.db")), fleetSize, 24);
    harness::Served server(home);
    const auto bytesOf = [&](const std::string& path) {
        const http::Response response =
            orRefuse(http::exchange({.url = server.url(path),
                                     .headers = {"Authorization: Bearer " + server.madeToken()},
                                     .deadline = Deadline(std::chrono::minutes(2)),
                                     .maxBytes = 100'000'000}));
        if (response.status != 200)
            throw std::runtime_error("the server refused " + path);
        return static_cast<double>(response.body.size());
    };
    int writes = 0;
    const auto secondsAfterWrite = [&](const std::string& path) {
        std::vector<double> seconds;
        for (int round = 0; round < 11; ++round) {
            bytesOf(fmt::format("/ping/key/lane-{}", ++writes * 97 % fleetSize));
            seconds.push_back(secondsOf([&] { bytesOf(path); }));
        }
        return quantile(seconds, 0.5);
    };

    const double first = secondsOf([&] { bytesOf("/"); });
    const double baseline = secondsAfterWrite("/v1/status");
    record(state, {"the first page after a start, 10,000 lanes", first, "`/v1/status`", baseline});
    double largest = 0;
    for (const char* path : {"/", "/?q=lane-9", "/lanes/lane-23", "/incidents", "/handover"}) {
        record(state,
               {fmt::format("the page `{}`", path), secondsAfterWrite(path), "`/v1/status`", baseline});
        largest = std::max(largest, bytesOf(path));
    }
    record(state,
           {"the largest of those pages", largest, "`/v1/status`", bytesOf("/v1/status"), Unit::Bytes});
}

const bool pagesAdded = add("server/pages", measurePages);

} // namespace
} // namespace stillgreen::bench
