#include "app/cli/check_options.h"

namespace stillgreen::cli {

std::vector<Option> withCheckOptions(std::vector<Option> others) {
    others.insert(others.end(),
                  {{"--budget", "DURATION", "The most that all of the checking may take. By default 30s."},
                   {"--workers", "N", "How many sources are probed at once. By default 8."}});
    return others;
}

Result<CheckOptions> checkOptionsFrom(const Call& call) {
    CheckOptions options{.now = call.now(), .zone = call.zone(), .offline = call.has("--offline")};
    if (call.text("--as-of") != "now")
        options.asOf = call.asOf();
    options.budget = TRY(call.duration("--budget")).value_or(options.budget);
    options.workers = TRY(call.integer("--workers", 1, CheckOptions::maxWorkers)).value_or(options.workers);
    return options;
}

int exitStatusOf(Freshness state) {
    return state == Freshness::Current ? exitFine : isStale(state) ? exitAttention : exitUnverified;
}

} // namespace stillgreen::cli
