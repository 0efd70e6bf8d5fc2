#include "app/doctor/operations.h"

#include "app/doctor/calendars.h"
#include "app/operation/client_operations.h"
#include "app/operation/server_client.h"
#include "app/runner/backlog.h"
#include "app/service/configuration.h"
#include "app/storage/operations.h"
#include "core/base/text.h"
#include "core/base/version.h"
#include "core/time/duration.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <cmath>

namespace stillgreen {
namespace {

std::string growthInWords(const Ledger::Health& health, const Retention& retention) {
    std::string size = sizeInWords(static_cast<double>(health.store.bytes));
    if (!health.bytesPerDay)
        return size;
    if (*health.bytesPerDay == 0)
        return size + ", and not growing";
    const std::string daily =
        fmt::format("{}, and about {} more each day", size, sizeInWords(*health.bytesPerDay));
    return retention.history ? daily
                             : fmt::format("{}, or {} a year", daily, sizeInWords(*health.bytesPerDay * 365));
}

std::string retentionInWords(const Retention& retention) {
    const auto span = [](std::optional<Duration> kept) { return kept ? formatDuration(*kept) : "ever"; };
    return retention == Retention() ? "none, so nothing is deleted"
                                    : fmt::format("history for {}, the audit for {}", span(retention.history),
                                                  span(retention.audit));
}

struct Diagnosis {
    std::string ledger;
    std::optional<Ledger::Health> health; ///< Empty on a machine that reports to a server, and has no ledger.
    Result<std::shared_ptr<const service::Configuration>> configuration;
    Backlog backlog;
    std::string zone;
    /// Who the server that the user has named takes them for. Empty if they have named none.
    std::optional<Result<Caller>> caller;
    std::vector<std::string> holidayFaults;

    Retention retention() const { return configuration ? (*configuration)->retention : Retention(); }
    std::vector<std::string> revoked() const {
        return configuration ? (*configuration)->access.revoked() : std::vector<std::string>();
    }
    int exitStatus() const {
        const bool isSound =
            configuration && (!health || health->store.faults.empty()) && (!caller || *caller);
        return isSound ? exitAttentionIf(!backlog.empty() || !holidayFaults.empty()) : exitProblem;
    }
};

Line configurationLine(const Diagnosis& diagnosis) {
    const auto& configuration = diagnosis.configuration;
    if (!configuration)
        return {describe(configuration.error()) + ". " + configuration.error().help, Tone::Bad};
    return fmt::format("{}, with {} and {}", configurationFile(),
                       counted((*configuration)->sources.size(), "source"),
                       counted((*configuration)->notifications.channels.size(), "channel"));
}

Line serverLine(const Result<Caller>& caller) {
    if (caller)
        return fmt::format("The server answers. You are {}.", callerInWords(*caller));
    return {fmt::format("The server cannot be used: {}. {}", describe(caller.error()), caller.error().help),
            Tone::Bad};
}

Page checksPage(const Diagnosis& diagnosis) {
    if (!diagnosis.health)
        return Page().table({.rows = {{"Stillgreen", version()},
                                      {"Ledger", "none at " + diagnosis.ledger},
                                      {"Undelivered", diagnosis.backlog.empty()
                                                          ? "nothing"
                                                          : counted(diagnosis.backlog.size(), "report")}}});
    const Ledger::Health& health = *diagnosis.health;
    const StoreHealth& store = health.store;
    const bool isCreated = store.formatVersion > 0;
    return Page()
        .table({.rows = {{"Stillgreen", version()},
                         {"Ledger", diagnosis.ledger},
                         {"Format", isCreated
                                        ? fmt::format("version {}, on {}", store.formatVersion, store.engine)
                                        : "not created yet"},
                         {"Holds",
                          fmt::format("{}, {}", counted(store.events, "event"), counted(store.runs, "run"))},
                         {"Size", growthInWords(health, diagnosis.retention())},
                         {"Retention",
                          diagnosis.configuration ? retentionInWords(diagnosis.retention()) : "unknown"},
                         {"Pruned",
                          health.horizon > distantPast ? "before " + formatInstant(health.horizon) : "never"},
                         {"Zone", diagnosis.zone},
                         {"Configuration", configurationLine(diagnosis)},
                         {"Integrity",
                          store.faults.empty() ? Line("ok", Tone::Good) : Line("damaged", Tone::Bad)}}})
        .bullets("Faults", store.faults)
        .bullets("Holidays", diagnosis.holidayFaults)
        .bullets("Revoked", diagnosis.revoked());
}

Json configurationJson(const Diagnosis& diagnosis) {
    Json result{{"file", configurationFile()},
                {"sources", nullptr},
                {"channels", nullptr},
                {"revoked", diagnosis.revoked()},
                {"error", nullptr}};
    if (const auto& configuration = diagnosis.configuration) {
        result["sources"] = (*configuration)->sources.size();
        result["channels"] = (*configuration)->notifications.channels.size();
    } else {
        result["error"] = toJson(configuration.error());
    }
    return result;
}

Json checksJson(const Diagnosis& diagnosis) {
    if (!diagnosis.health)
        return {{"version", version()}, {"ledger", nullptr}};
    const Ledger::Health& health = *diagnosis.health;
    const StoreHealth& store = health.store;
    const auto span = [](std::optional<Duration> kept) {
        return kept ? Json(formatDuration(*kept)) : Json();
    };
    return {
        {"version", version()},
        {"ledger", diagnosis.ledger},
        {"formatVersion", store.formatVersion},
        {"engine", store.engine},
        {"events", store.events},
        {"runs", store.runs},
        {"bytes", store.bytes},
        {"bytesPerDay", health.bytesPerDay ? Json(std::llround(*health.bytesPerDay)) : Json()},
        {"retention",
         {{"history", span(diagnosis.retention().history)}, {"audit", span(diagnosis.retention().audit)}}},
        {"horizon", health.horizon > distantPast ? toJson(health.horizon) : Json()},
        {"zone", diagnosis.zone},
        {"configuration", configurationJson(diagnosis)},
        {"faults", store.faults},
        {"holidays", diagnosis.holidayFaults},
        {"spooled", health.spooled}};
}

Reply showDiagnosis(const Diagnosis& diagnosis) {
    const auto page = [&] {
        Page text = checksPage(diagnosis);
        if (const auto& caller = diagnosis.caller)
            text.line(serverLine(*caller));
        std::ranges::move(report(diagnosis.backlog).page().blocks, std::back_inserter(text.blocks));
        return text;
    };
    const auto asJson = [&] {
        Json result = checksJson(diagnosis);
        if (const auto& caller = diagnosis.caller)
            result["server"] = {{"name", *caller ? textOrNull((*caller)->name) : Json()},
                                {"error", *caller ? Json() : toJson(caller->error())}};
        result["ok"] = diagnosis.exitStatus() == exitFine;
        result.update(report(diagnosis.backlog).json());
        return result;
    };
    return {{page, asJson}, diagnosis.exitStatus()};
}

std::optional<Result<Caller>> askNamedServer(const Options& options) {
    const std::string url = namedServer(options);
    if (url.empty())
        return std::nullopt;
    return ServerClient({url, options.caFile, options.isInsecure}, {}, {}).whoAmI();
}

Result<Diagnosis> diagnose(const NoArguments& /*request*/, const Context& context) {
    const Backlog backlog = backlogOfUser(context.ledger);
    const auto configuration = service::Configuration::load();
    const Result<Ledger::Health> health = context.ledger.examine(context.now());
    const std::optional<Result<Caller>> caller = askNamedServer(context.options);
    if (const Result<Zone> zone = Zone::local(); health) {
        // A ledger that cannot be read is reported by its own faults.
        const auto holidayFaults = faultsOfHolidays(
            context.ledger, configuration ? (*configuration)->notifications : notify::Settings(),
            context.now());
        return Diagnosis{context.ledger.path(),
                         *health,
                         configuration,
                         backlog,
                         zone ? zone->name() : zone.error().message,
                         caller,
                         holidayFaults.value_or(std::vector<std::string>())};
    }

    const bool reportsElsewhere = caller || !backlog.empty() || !environmentValue("STILLGREEN_TO").empty();
    const bool needsNoLedger =
        health.error().code == ProblemCode::NoLedger && reportsElsewhere && !context.options.db;
    if (needsNoLedger && configuration)
        return Diagnosis{context.ledger.path(), std::nullopt, configuration, backlog, "", caller};

    Problem problem = health.error();
    if (!configuration)
        problem.details.push_back(configuration.error());
    if (backlog.empty() && problem.code == ProblemCode::NoLedger)
        problem.details.push_back({.message = "No report is waiting or set aside on this machine."});
    for (const SpooledReport& spooled : backlog)
        problem.details.push_back(
            {ProblemCode::Storage,
             fmt::format("{}: {}", spooled.isSetAside() ? "set aside" : "waiting", spooled.inWords()),
             {.file = spooled.file}});
    return fail(std::move(problem));
}

Operation doctorOperation() {
    return {.name = "doctor",
            .summary =
                "Check the ledger and the configuration, and list the reports that have not been delivered.",
            .details =
                "It changes nothing. Exits 1 if a report is waiting or set aside, or a list of holidays has "
                "run out, and 2 if the ledger is absent or damaged, or config.yaml has a fault.\nA machine "
                "that reports to a server needs no ledger. "
                "If a server is named, it also exits 2 unless that takes your token.",
            .example = "stillgreen doctor",
            .run = answeredBy(diagnose, showDiagnosis),
            .reach = {Place::Anywhere}};
}

} // namespace

Operations doctorOperations() {
    return {doctorOperation()};
}

} // namespace stillgreen
