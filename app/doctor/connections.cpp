#include "app/doctor/connections.h"

#include "app/config/new_entry.h"
#include "app/notify/reports.h"
#include "app/present/lane_words.h"
#include "app/present/phrases.h"
#include "app/sources/source.h"
#include "core/base/text.h"

#include <ranges>

namespace stillgreen {
namespace {

constexpr std::size_t connectionLogLength = 50;

bool isChannel(const ConfiguredConnection& connection) {
    return connection.sort == ConfiguredConnection::Sort::Channel;
}

std::string laneOfConnection(const ConfiguredConnection& connection) {
    return isChannel(connection) ? notify::laneOfChannel(connection.name)
                                 : sources::Source{.name = connection.name}.laneId();
}

Result<void> checkEntryOf(const ConfiguredConnection& connection) {
    if (isChannel(connection))
        TRY(notify::Channel::from(connection.name, connection.entry));
    else
        TRY(sources::Source::from(connection.name, connection.entry));
    return {};
}

/// A channel has a lane only while it fails, and a source has one from its first poll.
Result<void> addState(ConfiguredConnection& connection, const Ledger& ledger, const Times& times) {
    if (const Result<void> checked = checkEntryOf(connection); !checked) {
        connection.state = {"set up wrongly", Tone::Bad};
        connection.detail = describe(checked.error());
        return {};
    }
    const std::string id = laneOfConnection(connection);
    const Fleet fleet = TRY(emptyIfAbsent(ledger.read({times.asOf, times.asOf, {id}})));
    const Lane* lane = fleet.lane(id);
    if (lane == nullptr || !lane->existsAt(times.asOf)) {
        connection.state = isChannel(connection) ? Piece{"no failure is known", Tone::Muted}
                                                 : Piece{"never polled", Tone::Warning};
        return {};
    }
    const LaneVerdict verdict = judge(*lane, times.asOf);
    connection.state = {std::string(reasonInWords(verdict)), toneOf(verdict.reason)};
    connection.detail = laneDetail(verdict, times);
    if (verdict.reason == Reason::Failed)
        connection.detail += withPrefix(": ", textOr(verdict.deciding->summary, verdict.deciding->output));
    return {};
}

Result<Page> pollsOf(const std::string& id, const Ledger& ledger, const Times& times) {
    const Fleet fleet = TRY(emptyIfAbsent(ledger.read(
        {.from = times.asOf, .to = times.asOf, .lanes = {id}, .listing = {connectionLogLength}})));
    Page::Table table{{"When", "Poll", ""}};
    if (const Lane* lane = fleet.lane(id))
        for (const Run* poll :
             lane->resultsBy(times.asOf) | std::views::reverse | std::views::take(connectionLogLength))
            table.rows.push_back({times.brief(*poll->endedAt),
                                  Line(outcomeInWords(*poll), toneOf(poll->outcome)),
                                  textOr(trimmed(poll->output), poll->summary)});
    return Page().table(std::move(table)).orIfEmpty("It has not been polled.");
}

} // namespace

Result<std::vector<ConfiguredConnection>> configuredConnections(const Ledger& ledger, const Times& times) {
    using Sort = ConfiguredConnection::Sort;
    std::vector<ConfiguredConnection> all;
    for (const Sort sort : {Sort::Channel, Sort::Source}) {
        const Json entries = TRY(configuredEntries(std::string(nameOf(sort))));
        for (const auto& each : entries.items()) {
            ConfiguredConnection connection{.sort = sort, .name = each.key()};
            connection.entry = each.value().is_object() ? each.value() : Json::object();
            if (const Json kind = connection.entry.value("kind", Json()); kind.is_string())
                connection.kind = kind;
            TRY(addState(connection, ledger, times));
            all.push_back(std::move(connection));
        }
    }
    return all;
}

Result<Page> logOf(const ConfiguredConnection& connection, const Ledger& ledger, const Times& times) {
    if (!isChannel(connection))
        return pollsOf(laneOfConnection(connection), ledger, times);
    std::vector<notify::LogEntry> log =
        TRY(emptyIfAbsent(notify::sendingLog(ledger, connectionLogLength, connection.name)));
    std::ranges::reverse(log);
    return notify::report(log, times).page();
}

} // namespace stillgreen
