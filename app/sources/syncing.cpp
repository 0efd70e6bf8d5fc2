#include "app/sources/syncing.h"

#include "core/json/array.h"

#include <fmt/format.h>

#include <csignal>
#include <future>
#include <thread>

namespace stillgreen::sources {
namespace {

/// Keeps the ledger open while it lives. A poll makes over a dozen short transactions, and opening the ledger
/// for each costs more than they do.
class KeptConnections {
public:
    explicit KeptConnections(const Ledger& ledger) : engine_(ledger.engine()) {
        engine_.keepConnections(true);
    }
    KeptConnections(const KeptConnections&) = delete;
    KeptConnections& operator=(const KeptConnections&) = delete;
    ~KeptConnections() { engine_.keepConnections(false); }

private:
    Engine& engine_;
};

Result<Polled> pollInTurn(const Ledger& ledger, const Source& source) {
    for (const Deadline deadline(source.timeout + Ledger::defaultTimeout); !deadline.passed();
         std::this_thread::sleep_for(std::chrono::milliseconds(50)))
        if (const std::unique_ptr<Leases> lease = TRY(tryLeaseOf(ledger, source)))
            return poll(ledger, source);
    return Polled{source.name, clockNow(),
                  Problem{ProblemCode::SourceError, "another process has been polling it all this time"}};
}

std::vector<std::string> notesOf(const Polled& polled) {
    std::vector<std::string> notes;
    for (const Reading& reading : polled.readings)
        for (const std::string& note : reading.notes)
            if (std::ranges::count(notes, note) == 0)
                notes.push_back(note);
    return notes;
}

Page pollsPage(const std::vector<Polled>& polls) {
    std::vector<Line> lines;
    for (const Polled& polled : polls) {
        if (polled.failure) {
            lines.emplace_back(fmt::format("{}: failed: {}", polled.source, polled.failure->message),
                               Tone::Bad);
            if (!polled.failure->help.empty())
                lines.emplace_back("  " + polled.failure->help);
            continue;
        }
        lines.emplace_back(fmt::format("{}: {}, and {}.", polled.source, counted(polled.lanes, "lane"),
                                       polled.news == 0 ? "nothing new" : counted(polled.news, "new event")));
        if (polled.news > 0)
            for (const std::string& note : notesOf(polled))
                lines.emplace_back("  " + note, Tone::Muted);
    }
    return Page().paragraph(std::move(lines));
}

Json polledJson(const Polled& polled) {
    return {{"name", polled.source},
            {"ok", !polled.failure},
            {"at", toJson(polled.at)},
            {"lanes", polled.lanes},
            {"stored", polled.news},
            {"notes", notesOf(polled)},
            {"error", polled.failure ? toJson(*polled.failure) : Json()}};
}

} // namespace

Result<std::vector<Polled>> pollEach(const Ledger& ledger, std::span<const Source> sources) {
    std::signal(SIGPIPE, SIG_IGN);
    const KeptConnections kept(ledger);
    std::vector<std::future<Result<Polled>>> running;
    for (const Source& source : sources)
        running.push_back(std::async(std::launch::async, pollInTurn, std::cref(ledger), std::cref(source)));
    std::vector<Polled> polls;
    polls.reserve(running.size());
    for (auto& each : running)
        polls.push_back(TRY(each.get()));
    return polls;
}

Report report(const std::vector<Polled>& polls) {
    return {[&] { return pollsPage(polls); },
            [&]() -> Json {
                return {{"sources", json::arrayOf(polls, polledJson)}};
            }};
}

} // namespace stillgreen::sources
