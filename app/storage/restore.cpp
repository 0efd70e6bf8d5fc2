#include "app/storage/restore.h"

#include "app/notify/bookmark.h"
#include "core/base/folders.h"
#include "core/base/secrets.h"
#include "core/base/text.h"
#include "core/ledger/listening.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <filesystem>

namespace stillgreen {
namespace {

struct RestoreBackup {
    std::string file;
};

struct Restored {
    std::string ledger;
    std::string backup;
    Outage lost;
    std::set<std::string> lanes; ///< Those that are unobserved until their next run.
    std::string keptAs;          ///< Empty if there was no ledger to keep.
};

Result<void> requireSoundBackup(const Ledger& backup, const Ledger& ledger, Instant now) {
    if (backup.identity() == ledger.identity())
        return fail({ProblemCode::Usage,
                     "this is the ledger itself",
                     {.file = backup.path()},
                     "Name the backup as FILE, and the ledger to replace with --db."});
    const Result<Ledger::Health> health = backup.examine(now);
    if (health && health->store.faults.empty() && health->store.formatVersion > 0)
        return {};
    Problem problem{ProblemCode::Storage, "this backup is damaged", {.file = backup.path()}};
    if (!health)
        problem = health.error();
    else if (!health->store.faults.empty())
        problem.message += ": " + health->store.faults.front();
    if (problem.code != ProblemCode::UnsupportedVersion)
        problem.help = "Name a file that `stillgreen backup` wrote. The ledger was left as it is.";
    return fail(std::move(problem));
}

/// The replaced ledger is kept beside its file, or for PostgreSQL in the user's data folder.
std::string placeToKeep(const Ledger& ledger, Instant now) {
    const std::string base = isServerLocation(ledger.path()) ? Ledger::usualPath() : realPath(ledger.path());
    return fmt::format("{}.replaced-{}-{}", base, formatInstant(now).substr(0, 10), randomHex(3));
}

/// The span that the backup lacks, and the outages before it that the backup had not recorded yet.
Result<std::pair<Outage, std::vector<Event>>> outagesOf(const Ledger& backup, Instant now) {
    Outage lost{now, now, true};
    std::vector<Event> earlier;
    TRY(backup.transact(Store::Access::Read, [&](Store& store) {
        lost.at = lastWrittenBy(store, now).value_or(now);
        for (const Outage& outage : unrecordedOutages(store.leases()))
            if (outage.at < lost.at)
                earlier.emplace_back(Outage{outage.at, std::min(outage.until, lost.at)});
    }));
    return std::pair(lost, std::move(earlier));
}

Result<Restored> restore(const RestoreBackup& request, const Context& context) {
    const Ledger& ledger = context.ledger;
    const Ledger backup = Ledger(request.file).reportingTo(ledger.progress());
    TRY(requireSoundBackup(backup, ledger, clockNow()));
    const Result<Ledger::Health> health = ledger.examine(clockNow());
    const bool isAbsent =
        health ? health->store.formatVersion == 0 : health.error().code == ProblemCode::NoLedger;
    const bool isSound = health && !isAbsent && health->store.faults.empty();
    if (!health && !isAbsent &&
        (health.error().code != ProblemCode::Storage || isServerLocation(ledger.path())))
        return fail(health.error());

    // A ledger that cannot say which alerts were open leaves that to this machine's bookmark.
    const notify::OpenAlerts bookmarked = isSound ? notify::OpenAlerts() : notify::Bookmark(ledger).alerts();
    Restored restored{ledger.path(), backup.path(), {}, {}, isAbsent ? "" : placeToKeep(ledger, clockNow())};
    const auto eventsToCarryOver = [&]() -> Result<std::vector<Event>> {
        const Instant now = clockNow();
        const notify::OpenAlerts alerts = isSound ? TRY(notify::OpenAlerts::in(ledger, now)) : bookmarked;
        auto [lost, events] = TRY(outagesOf(backup, now));
        std::ranges::move(TRY(alerts.eventsFor(backup, lost, now)), std::back_inserter(events));
        // A ping URL that has been revoked must not work again.
        if (isSound)
            TRY(ledger.readAll({EventKind::Revoke},
                               [&all = events](Event event) { all.push_back(std::move(event)); }));
        restored.lost = lost;
        restored.lanes = alerts.lanes;
        return std::move(events);
    };

    if (!isSound && !isAbsent)
        TRY(ledger.engine().setAside(restored.keptAs).map_error([&](const Problem& problem) {
            return inFile(problem, ledger.path());
        }));
    TRY(ledger.replaceWith(backup, eventsToCarryOver, isSound ? restored.keptAs : "")
            .map_error([&](Problem problem) {
                if (!isSound && !isAbsent)
                    problem.help = "The damaged ledger is now " + restored.keptAs +
                                   ". Mend the cause, and restore again.";
                return problem;
            }));
    return restored;
}

Page restoredPage(const Restored& restored) {
    Page page;
    page.paragraph({fmt::format("Restored {} from {}.", restored.ledger, restored.backup),
                    fmt::format("What happened from {} to {} is unknown, and no job is blamed for it.",
                                formatInstant(restored.lost.at), formatInstant(restored.lost.until))});
    page.bullets("In trouble before, and unobserved until their next run",
                 std::vector(restored.lanes.begin(), restored.lanes.end()));
    if (!restored.keptAs.empty())
        page.line(fmt::format("The ledger that it replaced is kept as {}", restored.keptAs));
    return page;
}

Report report(const Restored& restored) {
    return {[&] { return restoredPage(restored); },
            [&]() -> Json {
                return {{"ledger", restored.ledger},
                        {"lost", {{"from", toJson(restored.lost.at)}, {"to", toJson(restored.lost.until)}}},
                        {"unobserved", restored.lanes},
                        {"keptAs", textOrNull(restored.keptAs)}};
            }};
}

} // namespace

Operation restoreOperation() {
    return {.name = "restore",
            .summary = "Replace the ledger with a backup, and keep the ledger that it replaces.",
            .details =
                "The time since the backup counts as unknown: no job is blamed for it, and a lane that "
                "was in trouble is unobserved until its next run. Servers may go on running.",
            .example = "stillgreen restore ledger-copy.db",
            .parameters =
                {{&RestoreBackup::file, "FILE", "", "A file that `backup` wrote.", {}, Presence::Required}},
            .run = answeredBy(restore),
            .usesClock = true};
}

} // namespace stillgreen
