#include "app/storage/reports.h"

#include "core/base/text.h"
#include "core/base/version.h"

#include <fmt/core.h>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace stillgreen {

Report report(const Ledger::Pruned& pruned, bool dryRun) {
    return {[&, dryRun] {
                if (std::ranges::none_of(pruned.removed, [](const auto& each) { return each.second > 0; }))
                    return Page().line(
                        fmt::format("There is nothing to prune before {}.", formatInstant(pruned.horizon)));
                return Page().line(fmt::format(
                    "{} {} and {}. No instant before {} {} be verified.", dryRun ? "Would remove" : "Removed",
                    counted(pruned.count(EventKind::Run), "run") +
                        (pruned.count(EventKind::Log) > 0
                             ? ", " + counted(pruned.count(EventKind::Log), "log line")
                             : ""),
                    counted(pruned.count(EventKind::Dashboard), "dashboard"), formatInstant(pruned.horizon),
                    dryRun ? "could then" : "can now"));
            },
            [&, dryRun]() -> Json {
                return {{"horizon", toJson(pruned.horizon)},
                        {"runs", pruned.count(EventKind::Run)},
                        {"dashboards", pruned.count(EventKind::Dashboard)},
                        {"logLines", pruned.count(EventKind::Log)},
                        {"dryRun", dryRun}};
            }};
}

Report report(const Ledger::Health& health, const Ledger& ledger) {
    const StoreHealth& store = health.store;
    const Result<Zone> zone = Zone::local();
    const std::string zoneName = zone ? zone->name() : zone.error().message;
    return {[&, zoneName] {
                const bool created = store.formatVersion > 0;
                return Page()
                    .table({.rows = {{"Stillgreen", version()},
                                     {"Ledger", ledger.path()},
                                     {"Format", created ? fmt::format("version {}, on {}",
                                                                      store.formatVersion, store.engine)
                                                        : "not created yet"},
                                     {"Holds", fmt::format("{}, {}", counted(store.events, "event"),
                                                           counted(store.runs, "run"))},
                                     {"Pruned", health.horizon > distantPast
                                                    ? "before " + formatInstant(health.horizon)
                                                    : "never"},
                                     {"Zone", zoneName},
                                     {"Integrity", store.faults.empty() ? Line("ok", Tone::Good)
                                                                        : Line("damaged", Tone::Bad)}}})
                    .bullets("Faults", store.faults)
                    .bullets("Spooled, for the next command that writes to deliver", health.spooled);
            },
            [&, zoneName]() -> Json {
                return {{"ok", store.faults.empty()},
                        {"version", version()},
                        {"ledger", ledger.path()},
                        {"formatVersion", store.formatVersion},
                        {"engine", store.engine},
                        {"events", store.events},
                        {"runs", store.runs},
                        {"horizon", health.horizon > distantPast ? toJson(health.horizon) : Json()},
                        {"zone", zoneName},
                        {"faults", store.faults},
                        {"spooled", health.spooled}};
            }};
}

} // namespace stillgreen
