#include "app/runner/destination.h"

#include "app/operation/recording.h"
#include "app/runner/report_runs.h"
#include "core/base/files.h"
#include "core/base/redaction.h"
#include "core/base/text.h"
#include "core/events/event_kinds.h"
#include "core/ledger/remote_engine.h"
#include "core/ledger/spool_files.h"
#include "core/net/url.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

namespace stillgreen {
namespace {

constexpr const char* urlVariable = "STILLGREEN_TO";
constexpr const char* serverVariable = "STILLGREEN_SERVER";
constexpr const char* caVariable = "STILLGREEN_CA_FILE";
constexpr const char* ledgerVariable = "STILLGREEN_DB";

using SpooledPointers = std::vector<const SpooledReport*>;

/// The spool for reports that had no usable destination.
Spool spoolOfUnknown() {
    return Spool::forServer("");
}

/// Links are not resolved, because a mounted secret is rotated by changing one.
std::string absoluteOrEmpty(const std::string& path) {
    std::error_code error;
    return path.empty() ? path : std::filesystem::absolute(path, error).string();
}

Destination::Answer deliverToLedger(const Ledger& ledger, const Run& report, Briefing::Scope wanted,
                                    Duration timeout) {
    const Deadline deadline(timeout);
    Destination::Answer answer{
        ledger.append({report}, instantOf(report), {}, timeout).map([](Appended appended) {
            std::ranges::transform(appended.undeclaredLanes, appended.undeclaredLanes.begin(),
                                   undeclaredLaneHint);
            return appended.undeclaredLanes;
        })};
    // A ledger that cannot be written can often still be read.
    if (wanted != Briefing::Scope::Nothing)
        if (Result<Briefing> briefing = Briefing::from(ledger.until(deadline), report, wanted))
            answer.briefing = std::move(*briefing);
    return answer;
}

Destination::Answer deliverToServer(const ServerAddress& server, const Run& report, Briefing::Scope wanted,
                                    Duration timeout) {
    const Deadline deadline(timeout);
    const Result<ServerAddress> resolved = server.resolved();
    if (!resolved)
        return {fail(resolved.error())};
    const PostResult posted = postEvents(*resolved, std::array{Event(report)}, wanted, deadline);
    if (!posted.rest)
        return {.hints = fail(posted.rest.error()), .isRefused = posted.isRefused};

    Destination::Answer answer{hintsIn(*posted.rest)};
    if (Result<Briefing> briefing = Briefing::parse(*posted.rest))
        answer.briefing = std::move(*briefing);
    return answer;
}

Result<void> flushToLedger(const Ledger& ledger, const SpooledPointers& reports, Deadline deadline) {
    std::vector<Event> events;
    for (const SpooledReport* spooled : reports)
        events.push_back(*spooled->event);
    // The reports were dated by this machine's clock, which may have been set back since.
    TRY(ledger.append(std::move(events), never - clockTolerance, {}, std::max(deadline.left(), tick)));
    for (const SpooledReport* spooled : reports)
        Spool::remove(spooled->file);
    return {};
}

/// Posts spooled reports under one key.
struct SpoolPoster {
    ServerAddress server;
    Deadline deadline;
    /// If false, a refusal does not set aside a report that has its own key.
    bool isTheirOwnKey = true;

    /// A batch that is too large or is refused is halved, until the reports at fault stand alone.
    Result<void> post(std::span<const SpooledReport* const> batch) const {
        if (batch.empty())
            return {};
        std::vector<Event> events;
        std::size_t bytes = 0;
        for (const SpooledReport* spooled : batch) {
            bytes += eventLine(events.emplace_back(*spooled->event)).size() + 1;
            if (bytes > maxEventBytes / 2 && batch.size() > 1)
                return postHalves(batch);
        }
        const PostResult posted = postEvents(server, events, Briefing::Scope::Nothing, deadline);
        if (posted.rest) {
            for (const SpooledReport* spooled : batch)
                Spool::remove(spooled->file);
            return {};
        }
        if (!posted.isRefused)
            return fail(posted.rest.error());
        if (batch.size() > 1)
            return postHalves(batch);
        setAside(*batch.front(), posted.rest.error());
        return {};
    }

    Result<void> postHalves(std::span<const SpooledReport* const> batch) const {
        TRY(post(batch.first(batch.size() / 2)));
        return post(batch.subspan(batch.size() / 2));
    }

    void setAside(const SpooledReport& spooled, const Problem& refusal) const {
        // A report that was just being spooled had no note yet when it was first read.
        const Backlog again = readBacklog({spooled.file});
        if (again.empty() || (!isTheirOwnKey && !again.front().note.server.url.empty()))
            return;
        SpoolNote note = again.front().note;
        note.isSetAside = true;
        note.reason = describe(refusal);
        writeNote(spooled.file, note);
    }
};

/// Posts the reports, grouped by ping key or token. Goes on after a failure, and returns the first problem.
Result<void> flushToServer(const ServerAddress& server, const SpooledPointers& reports, Deadline deadline) {
    const ServerAddress own = TRY(server.resolved());
    std::vector<std::pair<ServerAddress, SpooledPointers>> byKey;
    for (const SpooledReport* spooled : reports) {
        auto group = std::ranges::find(byKey, spooled->note.server, &decltype(byKey)::value_type::first);
        if (group == byKey.end())
            group = byKey.emplace(group, spooled->note.server, SpooledPointers());
        group->second.push_back(spooled);
    }
    Result<void> outcome;
    for (auto& [address, group] : byKey) {
        const Result<ServerAddress> theirs = address.resolved();
        Result<void> posted;
        if (theirs)
            posted = SpoolPoster{*theirs, deadline, theirs->tokenHash == address.tokenHash}.post(group);
        // The reports' own key may be mistyped or revoked, so this destination's key is tried too.
        if (!theirs || (*theirs != own && theirs->isSameServerAs(own))) {
            std::erase_if(group, [](const SpooledReport* spooled) { return stampOf(spooled->file).empty(); });
            const Result<void> again = SpoolPoster{own, deadline, false}.post(group);
            if (!theirs)
                posted = again;
        }
        if (outcome)
            outcome = posted;
    }
    return outcome;
}

} // namespace

Destination Destination::chosen(const DestinationFlags& flags, const Ledger& ledger, const Warn& warn) {
    if (flags.server && (flags.to || flags.toFile || flags.db))
        warn("warning: --server is ignored, since --to, --to-file or --db is given.");
    ServerAddress server{
        .url = std::string(trimmed(flags.to.value_or(""))),
        .caFile = absoluteOrEmpty(flags.caFile.empty() ? environmentValue(caVariable) : flags.caFile)};
    if (!server.url.empty())
        return of(server);
    if (!flags.toFile.value_or("").empty()) {
        server.urlFile = absoluteOrEmpty(*flags.toFile);
        const Result<std::string> url = readUrlFile(server.urlFile);
        if (!url)
            return unknown(url.error(), server);
        server.url = *url;
        return of(server);
    }

    const auto fallingBack = [&](const char* flag, const char* variable, const Destination& destination) {
        if (environmentValue(variable).empty())
            return unknown({.message = fmt::format("{} is empty, as when a variable is not set", flag)});
        warn(fmt::format("warning: {} is empty, so ${} is used.", flag, variable));
        return destination;
    };
    server.url = trimmed(environmentValue(urlVariable));
    if (flags.to || flags.toFile)
        return fallingBack(flags.to ? "--to" : "--to-file", urlVariable, of(server));
    const auto withToken = [&](std::string_view url) {
        return of(ServerAddress::withToken(std::string(trimmed(url)), server.caFile, flags.isInsecure));
    };
    const bool isServed = dynamic_cast<const RemoteEngine*>(&ledger.engine()) != nullptr;
    Destination ofLedger = isServed ? withToken(ledger.path()) : of(ledger);
    const std::string usualServer = environmentValue(serverVariable);
    if (flags.db)
        return flags.db->empty() ? fallingBack("--db", ledgerVariable, ofLedger) : ofLedger;
    if (flags.server && flags.server->empty())
        return fallingBack("--server", serverVariable, withToken(usualServer));
    if (flags.server)
        return withToken(*flags.server);
    if (!server.url.empty())
        return of(server);
    if (isServed)
        return ofLedger;
    if (!usualServer.empty())
        return withToken(usualServer);
    if (std::getenv(urlVariable) != nullptr)
        warn(fmt::format("warning: ${} is empty, so reports go to the ledger {}, and to no server.",
                         urlVariable, ledger.path()));
    return ofLedger;
}

Destination Destination::of(const Ledger& ledger) {
    Destination destination;
    destination.name_ = ledger.identity();
    destination.spool_ = spoolOfLedger(ledger.path());
    destination.ledger_ = ledger;
    return destination;
}

Destination Destination::of(const ServerAddress& server) {
    const std::string origin = http::originOf(server.url);
    if (origin.empty())
        return unknown({.message = "the server's address is not an HTTP or HTTPS URL"});
    if (server.usesToken) {
        // Such a URL holds a secret, which must not be shown or spooled.
        if (server.url.find_first_of("@?#") != std::string::npos || contains(server.url, "/ping/"))
            return unknown({.message = "--server takes a plain URL, with no user, password or query. For a "
                                       "ping URL, use --to-file"});
        if (const Result<ServerAddress> usable = server.resolved(); !usable)
            return unknown(usable.error());
    }
    Destination destination;
    destination.name_ = origin;
    // The spool is named by the origin alone, so that what was spooled under a wrong key is delivered under
    // the right one. A token from the environment is never stored, so each needs a background process of its
    // own, and therefore a spool.
    destination.spool_ = Spool::forServer(origin + server.tokenHash);
    destination.server_ = server;
    return destination;
}

Destination Destination::unknown(Problem mistake, ServerAddress server) {
    Destination destination;
    destination.spool_ = spoolOfUnknown();
    destination.server_ = std::move(server);
    // A URL may have been given in place of a file's name.
    destination.mistake_ = {
        .code = mistake.code, .message = redacted(describe(mistake)), .help = std::move(mistake.help)};
    return destination;
}

std::vector<std::string> Destination::strayFiles() const {
    std::vector<std::string> files = spoolOfUnknown().files();
    if (isServer())
        for (const SpooledReport& spooled : readBacklog(spoolFilesOfUser()))
            if (const ServerAddress& theirs = spooled.note.server;
                theirs.isSameServerAs(server_) && theirs.tokenHash != server_.tokenHash)
                files.push_back(spooled.file);
    return files;
}

std::map<std::string, std::string> Destination::variables() const {
    if (server_.usesToken)
        return {{urlVariable, ""}, {serverVariable, server_.url}, {caVariable, server_.caFile}};
    if (!ledger_)
        return {{urlVariable, server_.url}, {caVariable, server_.caFile}};
    return {{urlVariable, ""},
            {serverVariable, ""},
            {ledgerVariable, isServerLocation(name_) ? ledger_->location() : name_}};
}

Destination::Answer Destination::deliver(const Run& report, Briefing::Scope wanted, Duration timeout) const {
    if (mistake_)
        return {.hints = fail(*mistake_), .isRefused = true};
    if (ledger_)
        return deliverToLedger(*ledger_, report, wanted, timeout);
    return deliverToServer(server_, report, wanted, timeout);
}

Result<std::string> Destination::keep(const Run& report, const Answer& answer) const {
    Event event = report;
    redact(event);
    std::string file = TRY(ledger_ ? ledger_->spool(event) : spool_.add(event));
    writeNote(file, {.destination = name_,
                     .server = isServer() ? server_.resolved().value_or(server_) : server_,
                     .reason = describe(answer.hints.error()),
                     .isSetAside = answer.isRefused,
                     .wasNamed = answer.isRefused});
    return file;
}

Result<void> Destination::flush(const Backlog& backlog, Deadline deadline) const {
    SpooledPointers readable;
    for (const SpooledReport& spooled : backlog) {
        const bool isForServer = spooled.note.server != ServerAddress();
        if (spooled.event && !(ledger_ && isForServer))
            readable.push_back(&spooled);
    }
    if (readable.empty())
        return {};
    if (mistake_)
        return fail(*mistake_);
    if (ledger_)
        return flushToLedger(*ledger_, readable, deadline);
    return flushToServer(server_, readable, deadline);
}

void Destination::keepConnection(bool keep) const {
    if (ledger_)
        ledger_->engine().keepConnections(keep);
}

} // namespace stillgreen
