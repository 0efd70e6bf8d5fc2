// The maintenance functions of Ledger: dump, prune, back up, restore and examine.

#include "core/base/folders.h"
#include "core/base/secrets.h"
#include "core/ledger/decoder.h"
#include "core/ledger/ledger.h"
#include "core/ledger/listening.h"
#include "core/ledger/pruning.h"
#include "core/ledger/scanning.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <thread>

namespace stillgreen {
namespace {

/// Estimates how fast a ledger grows, from the share of the events' text that is recent.
class Growth {
public:
    explicit Growth(Instant now) : now_(now) {}

    void add(Instant at, std::size_t bytes) {
        first_ = std::min(first_, at);
        all_ += static_cast<double>(bytes);
        if (at > now_ - week)
            recent_ += static_cast<double>(bytes);
    }

    std::optional<double> perDay(std::int64_t storedBytes, Instant horizon) const {
        using Days = std::chrono::duration<double, std::chrono::days::period>;
        const Duration span = std::min(week, now_ - std::max(first_, horizon));
        if (span < std::chrono::hours(1))
            return std::nullopt;
        return static_cast<double>(storedBytes) * recent_ / all_ / Days(span).count();
    }

private:
    static constexpr Duration week = std::chrono::days(7);

    Instant now_;
    Instant first_ = never;
    double all_ = 0;
    double recent_ = 0;
};

/// Checks a backup. Pages are copied as they are, so damage within an event shows only when the copy is read.
Result<void> requireSound(const Ledger& copy, const std::string& original, const std::string& file) {
    const Result<Ledger::Health> health = copy.examine(distantPast);
    if (health && health->store.faults.empty())
        return {};
    return fail(
        {ProblemCode::Storage,
         fmt::format("its copy is not sound, so {} was left as it was: {}", file,
                     health ? health->store.faults.front() : health.error().message),
         {.file = original},
         "`stillgreen doctor` checks the ledger, and `stillgreen dump` writes what can still be read."});
}

} // namespace

Result<void> Ledger::dump(const std::function<void(std::string_view line)>& write) const {
    return readWithSpool([&](Store& store, std::span<const Event> spooled) {
        Result<void> whole;
        scanEvents(store, progress_, "reading", [&](Sequence sequence, std::string_view body) {
            // A zero byte means that the event is damaged. Dump the others anyway, and report the first
            // damage at the end.
            if (body.find('\0') == std::string_view::npos)
                write(body);
            else if (whole)
                whole = catching([&] { std::ignore = StoredEventDecoder().decode(sequence, body); });
        });
        for (const Event& event : spooled)
            write(eventLine(event));
        orRefuse(whole);
    });
}

Result<Pruned> Ledger::prune(const PruneTerms& terms) const {
    TRY(requireWhole("prune the ledger"));
    PrunePlan plan;
    TRY(readStore([&](Store& store) { plan = planPruning(store, terms, progress_); }));
    Pruned pruned = plan.outcome;
    if (terms.dryRun || pruned.total() == 0)
        return pruned;

    // Waiting writers only try now and then, so each step is followed by a rest that is at least as long.
    const auto inSteps = [&](const std::function<Result<bool>()>& step) -> Result<void> {
        using Clock = std::chrono::steady_clock;
        for (auto began = Clock::now(); !terms.stop.stop_requested(); began = Clock::now()) {
            if (!TRY(step()))
                break;
            std::this_thread::sleep_for(
                std::max<Clock::duration>(Clock::now() - began, std::chrono::milliseconds(5)));
        }
        return {};
    };
    Pruner pruner(std::move(plan), terms.now);
    TRY(inSteps([&] {
        progress_("pruning", std::min(pruner.removed(), pruned.total()), pruned.total());
        return transact(Store::Access::Write, [&](Store& store) { pruner.step(store); }).map([&] {
            return !pruner.isDone();
        });
    }));
    TRY(inSteps([&] { return engine_->shrink(terms.mayRewrite); }));
    return pruned;
}

Result<Instant> Ledger::horizon() const {
    Instant at;
    TRY(readStore([&](Store& store) { at = horizonIn(store).at; }));
    return at;
}

Result<void> Ledger::backUp(const std::string& file) const {
    namespace fs = std::filesystem;
    TRY(requireWhole("back up the ledger"));
    const std::string target = realPath(file);
    std::error_code error;
    if (std::ranges::count(files(), target) > 0 || fs::equivalent(target, path_, error) ||
        fs::exists(target + "-wal", error))
        return fail({ProblemCode::Usage,
                     "this is a ledger that is in use",
                     {.file = file},
                     "Name another file for the copy."});
    if (fs::exists(target, error) && !fs::is_regular_file(target, error))
        return fail({ProblemCode::Usage, "this is not a file", {.file = file}, "Name a file for the copy."});

    // Read the spool before the store, so that an event delivered in between is not missed.
    std::vector<Event> spooled;
    TRY(readWithSpool(
        [&](Store&, std::span<const Event> waiting) { spooled.assign(waiting.begin(), waiting.end()); }));
    const std::string draft = fmt::format("{}.{}.tmp", target, randomHex(4));
    const auto write = [&]() -> Result<void> {
        TRY(replaceFile(draft, "", Readers::OwnerOnly).map_error([&](Problem problem) {
            problem.where.file = file;
            return problem;
        }));
        progress_("copying", 0, 1);
        TRY(engine_->copyTo(draft).or_else([](const Problem& problem) {
            return problem.code == ProblemCode::NoLedger ? Result<void>() : fail(problem);
        }));
        TRY(Ledger(draft).append(std::move(spooled), never - clockTolerance));
        TRY(requireSound(Ledger(draft).reportingTo(progress_), path_, file));
        return moveIntoPlace(draft, target);
    };
    Result<void> written = write();
    for (const char* suffix : {"", "-wal", "-shm", "-journal"})
        fs::remove(draft + suffix, error);
    return written;
}

Result<void> Ledger::replaceWith(const Ledger& backup,
                                 const std::function<Result<std::vector<Event>>()>& further,
                                 const std::string& keptAs) const {
    TRY(requireWhole("restore the ledger"));
    // An existing ledger is upgraded in a write of its own, since PostgreSQL's upgrade would block `further`.
    const auto doNothing = [](Store&) {};
    if (const Result<void> read = transact(Store::Access::Read, doNothing);
        read || read.error().code != ProblemCode::NoLedger)
        TRY(transact(Store::Access::Write, doNothing));
    return transact(Store::Access::Write, [&](Store& store) {
        std::vector<Event> events = further ? orRefuse(further()) : std::vector<Event>();
        if (!keptAs.empty())
            orRefuse(Ledger(keptAs).transact(
                Store::Access::Write, [&](Store& kept) { copyEvents(store, kept, progress_, "keeping"); }));
        store.clear();
        orRefuse(backup.transact(Store::Access::Read, [&](Store& earlier) {
            copyEvents(earlier, store, progress_, "copying");
            if (lastListeningIn(store.leases()) == distantPast)
                copyListening(earlier, store);
        }));
        appendEvents(store, std::move(events));
    });
}

Result<Ledger::Health> Ledger::examine(Instant now) const {
    TRY(requireWhole("examine the ledger"));
    Health health{.spooled = spool_.files()};
    TRY(requireReadable());
    const Result<void> examined = transact(Store::Access::Read, [&](Store& store) {
        progress_("checking", 0, 1);
        health.store = store.examine();
        if (health.store.runEvents != health.store.indexedRunEvents)
            health.store.faults.push_back(
                fmt::format("there are {} run events, but the index of runs names {}", health.store.runEvents,
                            health.store.indexedRunEvents));
        if (!health.store.faults.empty())
            return;
        StoredEventDecoder decoder;
        Growth growth(now);
        scanEvents(store, progress_, "checking", [&](Sequence sequence, std::string_view body) {
            growth.add(instantOf(decoder.decode(sequence, body)), body.size());
        });
        health.horizon = horizonIn(store).at;
        health.bytesPerDay = growth.perDay(health.store.bytes, health.horizon);
    });
    // `requireReadable` passed, so NoLedger here means that only the spool exists so far.
    if (!examined && examined.error().code != ProblemCode::NoLedger)
        return fail(examined.error());
    return health;
}

} // namespace stillgreen
