#include "app/storage/operations.h"

#include "app/service/configuration.h"
#include "core/base/text.h"
#include "core/base/version.h"

#include <filesystem>
#include <fmt/core.h>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace stillgreen {
namespace {

std::string sizeInWords(double bytes) {
    return bytes >= 1e9   ? fmt::format("{:.1f} GB", bytes / 1e9)
           : bytes >= 1e6 ? fmt::format("{:.1f} MB", bytes / 1e6)
                          : fmt::format("{:.0f} KB", bytes / 1e3);
}

Result<int> runDump(const Call& call) {
    constexpr std::size_t chunkBytes = 1U << 16U;
    const bool oneDocument = call.format() == Format::Json;
    std::string pending = oneDocument ? "{\"events\": [\n" : "";
    std::string_view separator;
    const Result<void> dumped = call.ledger().dump([&](std::string_view line) {
        pending.append(separator).append(line).append(oneDocument ? "" : "\n");
        separator = oneDocument ? ",\n" : "";
        // One document has to be whole or absent, so only lines are streamed.
        if (!oneDocument && pending.size() >= chunkBytes)
            orRefuse(call.write(std::exchange(pending, {})));
    });
    // What could be read of a damaged ledger is worth having.
    if (dumped || !oneDocument)
        TRY(call.write(oneDocument ? pending + "\n]}\n" : pending));
    return dumped.map([] { return exitFine; });
}

Operation dumpOperation() {
    return {.name = "dump",
            .summary = "Write the ledger's whole history as JSON Lines, which `import` and `status` read.",
            .example = "stillgreen dump > history.jsonl",
            .run = runDump};
}

Result<int> runBackup(const Call& call) {
    const std::string file = call.text("FILE");
    TRY(call.ledger().backUp(file));
    std::error_code error;
    const std::uintmax_t bytes = std::filesystem::file_size(file, error);
    return call.answer({[&] {
                            return Page().line(fmt::format("Wrote {}, of {}.", file,
                                                           sizeInWords(static_cast<double>(bytes))));
                        },
                        [&]() -> Json {
                            return {{"file", file}, {"bytes", bytes}};
                        }});
}

Operation backupOperation() {
    return {.name = "backup",
            .summary = "Make a consistent copy of the ledger, while others go on writing.",
            .details = "The copy is a SQLite ledger, also of one in PostgreSQL. It has none of the "
                       "configuration or its keys.",
            .example = "stillgreen backup ledger-copy.db\nstillgreen status --db ledger-copy.db",
            .parameters = {{"FILE", "", "It is replaced whole, or not at all.", Parameter::Count::Required}},
            .run = runBackup,
            .usesClock = true};
}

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

Result<int> runPrune(const Call& call) {
    const Duration age = *TRY(call.duration("--older-than"));
    const Instant horizon = std::min(call.asOf().value_or(never), call.now()) - age;
    const Ledger::Pruned pruned = TRY(call.ledger().prune(horizon, call.has("--dry-run")));
    return call.answer(report(pruned, call.has("--dry-run")));
}

Operation pruneOperation() {
    return {
        .name = "prune",
        .summary = "Remove old runs and dashboards. The present answer never changes.",
        .details = "A run that still decides a lane is kept, however old. Earlier instants can no longer "
                   "be verified.",
        .example = "stillgreen prune --older-than 90d",
        .parameters = {{"--older-than", "DURATION", "How much history to keep.", Parameter::Count::Required},
                       {"--dry-run", "", "Say what would go, and remove nothing."}},
        .run = runPrune};
}

Report report(const Ledger::Health& health, const Ledger& ledger,
              const Result<std::shared_ptr<const service::Configuration>>& configuration) {
    const StoreHealth& store = health.store;
    const Result<Zone> zone = Zone::local();
    const std::string zoneName = zone ? zone->name() : zone.error().message;
    return {
        [&, zoneName] {
            const bool created = store.formatVersion > 0;
            return Page()
                .table(
                    {.rows = {{"Stillgreen", version()},
                              {"Ledger", ledger.path()},
                              {"Format",
                               created ? fmt::format("version {}, on {}", store.formatVersion, store.engine)
                                       : "not created yet"},
                              {"Holds", fmt::format("{}, {}", counted(store.events, "event"),
                                                    counted(store.runs, "run"))},
                              {"Pruned", health.horizon > distantPast
                                             ? "before " + formatInstant(health.horizon)
                                             : "never"},
                              {"Zone", zoneName},
                              {"Configuration",
                               configuration
                                   ? Line(fmt::format(
                                         "{}, with {} and {}", service::Configuration::path(),
                                         counted((*configuration)->sources.size(), "source"),
                                         counted((*configuration)->notifications.channels.size(), "channel")))
                                   : Line(describe(configuration.error()) + ". " + configuration.error().help,
                                          Tone::Bad)},
                              {"Integrity",
                               store.faults.empty() ? Line("ok", Tone::Good) : Line("damaged", Tone::Bad)}}})
                .bullets("Faults", store.faults)
                .bullets("Spooled, for the next command that writes to deliver", health.spooled);
        },
        [&, zoneName]() -> Json {
            return {{"ok", store.faults.empty() && configuration},
                    {"version", version()},
                    {"ledger", ledger.path()},
                    {"formatVersion", store.formatVersion},
                    {"engine", store.engine},
                    {"events", store.events},
                    {"runs", store.runs},
                    {"horizon", health.horizon > distantPast ? toJson(health.horizon) : Json()},
                    {"zone", zoneName},
                    {"configuration",
                     {{"file", service::Configuration::path()},
                      {"sources", configuration ? Json((*configuration)->sources.size()) : Json()},
                      {"channels",
                       configuration ? Json((*configuration)->notifications.channels.size()) : Json()},
                      {"error", configuration ? Json() : toJson(configuration.error())}}},
                    {"faults", store.faults},
                    {"spooled", health.spooled}};
        }};
}

Result<int> runDoctor(const Call& call) {
    const Ledger ledger = call.ledger();
    const auto configuration = service::Configuration::load();
    const Result<Ledger::Health> health = ledger.examine(call.now());
    if (!health) {
        Problem problem = health.error();
        if (!configuration)
            problem.details.push_back(configuration.error());
        return fail(std::move(problem));
    }
    return call.answer(report(*health, ledger, configuration),
                       health->store.faults.empty() && configuration ? exitFine : exitProblem);
}

Operation doctorOperation() {
    return {.name = "doctor",
            .summary = "Check the ledger's integrity and the configuration, and show versions and paths.",
            .details =
                "It changes nothing. Exits 2 if the ledger is absent or damaged, or config.yaml has a fault.",
            .example = "stillgreen doctor",
            .run = runDoctor};
}

} // namespace

Operations storageOperations() {
    return {dumpOperation(), backupOperation(), pruneOperation(), doctorOperation()};
}

} // namespace stillgreen
