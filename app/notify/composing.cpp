#include "app/notify/composing.h"

#include "app/present/dashboard_words.h"
#include "app/present/incident_list.h"
#include "app/present/lane_words.h"
#include "core/base/secrets.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace stillgreen::notify {
namespace {

using Item = Difference::Item;

/// The words for an alert that is about neither a lane nor an outage.
struct TopicWords {
    std::string_view noun;
    std::string_view opened;
    std::string_view closed;
};

TopicWords wordsOfTopic(Topic topic) {
    if (topic == Topic::Decision)
        return {"decision", "is stale", "is no longer stale, or no longer stands"};
    if (topic == Topic::Dashboard)
        return {"dashboard", "shows green over trouble", "no longer shows green over trouble"};
    return {"request", "waits for approval", "no longer waits for approval"};
}

std::string nameOfAlert(const Item& item, Instant now) {
    const Notice& notice = item.notice;
    if (notice.topic == Topic::Lane)
        return item.alert != nullptr ? item.alert->lane->lane->labelAt(now) : notice.subject;
    if (notice.topic == Topic::Outage)
        return "Stillgreen's own outage";
    return fmt::format("The {} {}", wordsOfTopic(notice.topic).noun, notice.subject);
}

/// The lane's last run that ended as `preserved_local` before the incident closed, or null.
const Run* preservedRunOf(const Item& item) {
    if (item.alert == nullptr)
        return nullptr;
    const auto results = item.alert->lane->lane->resultsBy(item.notice.closedAt);
    const auto found = std::find_if(results.rbegin(), results.rend(),
                                    [](const Run* run) { return run->outcome == Outcome::PreservedLocal; });
    return found != results.rend() ? *found : nullptr;
}

std::string_view predicateOf(const Item& item) {
    const Notice& notice = item.notice;
    if (notice.topic == Topic::Lane)
        return lanePredicate(fromName<Reason>(notice.reason).value_or(Reason::Unobserved),
                             preservedRunOf(item));
    if (notice.topic == Topic::Outage)
        return "left lanes unobserved";
    return wordsOfTopic(notice.topic).opened;
}

std::string closingOf(const Item& item, const std::string& name, bool wasAnnounced) {
    const Notice& notice = item.notice;
    if (notice.closedBy == "corrected")
        return fmt::format("Correction: later evidence does not show that {} {}", name, predicateOf(item));
    if (notice.closedBy == "resolved" && notice.topic <= Topic::Outage)
        return fmt::format("The incident of {} is over; how it ended has been pruned", name);
    if (notice.closedBy == "resolved")
        return fmt::format("{} {}", name, wordsOfTopic(notice.topic).closed);
    const ClosedBy closedBy = fromName<ClosedBy>(notice.closedBy).value_or(ClosedBy::Changed);
    const std::string lasted = lengthInWords(notice.closedAt - notice.openedAt);
    if (notice.topic == Topic::Outage)
        return fmt::format("Over: no lane is still unobserved because of {}", name);
    if (!wasAnnounced)
        return fmt::format("Over: {} {}; {} after {}", name, predicateOf(item), closingInWords(closedBy),
                           lasted);
    if (closedBy == ClosedBy::Recovered)
        return fmt::format("{} recovered after {}", name, lasted);
    return fmt::format("The incident of {} was {} after {}, with no recovery seen", name,
                       closingInWords(closedBy), lasted);
}

std::string headlineFor(const Item& item, Instant now, bool wasAnnounced) {
    const Notice& notice = item.notice;
    const std::string name = nameOfAlert(item, now);
    switch (notice.kind) {
    case NoticeKind::Opened:
        if (notice.host.empty())
            return fmt::format("{} {}", name, predicateOf(item));
        return fmt::format("{} {}, and its host {} is silent", name, predicateOf(item),
                           shortened(notice.host, 100));
    case NoticeKind::Changed: return fmt::format("Update: {} {}", name, predicateOf(item));
    case NoticeKind::Reminder:
        return fmt::format("Still open after {}: {} {}", lengthInWords(now - notice.openedAt), name,
                           predicateOf(item));
    case NoticeKind::Acknowledged:
        return fmt::format("Acknowledged by {}: {} {}", notice.acknowledgedBy, name, predicateOf(item));
    case NoticeKind::Closed: break;
    }
    return closingOf(item, name, wasAnnounced);
}

void addEndOfOutput(const LaneVerdict& verdict, std::vector<std::string>& lines) {
    constexpr std::size_t mostLines = 5;
    const Run* run = troubledRunOf(verdict);
    if (run == nullptr)
        return;
    if (!run->summary.empty())
        lines.push_back(shortened(run->summary, 300));
    else if (run->exitCode.value_or(0) != 0)
        lines.push_back(fmt::format("Exit status {}.", *run->exitCode));
    std::vector<std::string_view> output = split(run->output, "\n");
    std::erase_if(output, [](std::string_view line) { return trimmed(line).empty(); });
    if (!output.empty())
        lines.emplace_back("Its output ends:");
    for (const std::string_view line : std::span(output).last(std::min(output.size(), mostLines)))
        lines.push_back("  " + shortened(trimmed(line), 200));
}

std::string hostInWords(const Alert::SilentHost& host, const Times& times) {
    return fmt::format("The host {} may be down: {} of its lanes are missing, and it has {}.",
                       shortened(host.name, 100), host.missingLanes,
                       host.heardAt == distantPast ? "never reported"
                                                   : "reported nothing since " + times.brief(host.heardAt));
}

/// Adds the lines about a lane: its trouble and since when, its last success, its output, its owner and its
/// links.
void addLaneLines(const Alert& alert, const MessageContext& context, std::vector<std::string>& lines) {
    const Times& times = context.times;
    const Lane& lane = *alert.lane->lane;
    const std::optional<LaneVerdict>& verdict = alert.lane->verdict;
    if (!alert.isOpen()) {
        lines.push_back(fmt::format("In trouble from {} to {}.", times.full(alert.incident->troubleSince),
                                    times.brief(alert.closedAt)));
        return;
    }
    lines.push_back(
        fmt::format("{}In trouble since {}, {}.", verdict ? "Now: " + laneDetail(*verdict, times) + ". " : "",
                    times.full(alert.incident->troubleSince), times.ago(alert.incident->troubleSince)));
    if (alert.host)
        lines.push_back(hostInWords(*alert.host, times));
    if (const Run* success = lane.lastSuccessBy(times.asOf))
        lines.push_back(fmt::format("Last success: {}, {}.", times.brief(*success->endedAt),
                                    times.ago(*success->endedAt)));
    else
        lines.emplace_back("No success is on record.");
    if (verdict)
        addEndOfOutput(*verdict, lines);
    if (alert.acknowledgement != nullptr && !alert.acknowledgement->note.empty())
        lines.push_back("Note: " + shortened(alert.acknowledgement->note, 300));
    const LaneSettings& settings = lane.settingsAt(times.asOf);
    if (!settings.owner.empty())
        lines.push_back("Owner: " + settings.owner);
    const auto advice = context.advice.find(lane.id());
    for (const EvidenceLink& link :
         linksOf(advice != context.advice.end() ? advice->second : Advice{settings.runbook}, times))
        lines.push_back(fmt::format("{}: {}{}", link.kind, link.title,
                                    link.detail.empty() ? "" : " (" + link.detail + ')'));
    std::ranges::move(stillGreenInWords(context.dashboards, lane.id()), std::back_inserter(lines));
}

void addCausedLines(const Item& item, std::vector<std::string>& lines) {
    std::vector<std::string> caused;
    std::vector<std::string> outlasting;
    for (const Alert* alert : item.caused) {
        if (item.notice.kind == NoticeKind::Closed && alert->isOpen())
            outlasting.push_back(alert->subject);
        else
            caused.push_back(alert->subject);
    }
    if (!caused.empty())
        lines.push_back(fmt::format("{} of it: {}.",
                                    item.notice.topic == Topic::Outage ? "Because" : "In trouble downstream",
                                    listed(caused, "and", 20)));
    if (!outlasting.empty())
        lines.push_back(fmt::format("Still in trouble, and waiting for the next run: {}.",
                                    listed(outlasting, "and", 20)));
}

std::string wordsFor(const Item& item, const std::string& headline, const MessageContext& context,
                     bool inFull) {
    std::vector<std::string> lines{headline};
    addCausedLines(item, lines);
    if (inFull && item.alert != nullptr && item.alert->lane != nullptr)
        addLaneLines(*item.alert, context, lines);
    else if (inFull && item.alert != nullptr && !item.alert->description.empty())
        std::ranges::transform(split(item.alert->description, "\n"), std::back_inserter(lines),
                               [](std::string_view line) { return std::string(line); });
    std::ranges::transform(lines, lines.begin(), [](const std::string& line) { return printable(line); });
    return fmt::to_string(fmt::join(lines, "\n"));
}

/// The notice's incident as JSON. An incident that no longer exists keeps the details that were last sent.
Json incidentJsonOf(const Item& item, Instant now) {
    const Notice& notice = item.notice;
    Json incident;
    if (item.alert == nullptr)
        incident = Json::parse(notice.details, nullptr, false);
    else if (item.alert->incident != nullptr)
        incident = toJson(*item.alert->incident, now);
    if (!incident.is_object())
        incident = {{"id", ""},
                    {"lane", nullptr},
                    {"reason", notice.reason},
                    {"openedAt", toJson(notice.openedAt)},
                    {"causedBy", nullptr},
                    {"acknowledgedBy", nullptr},
                    {"notes", Json::array()}};
    incident.update({{"id", notice.incident},
                     {"closedAt", toJson(unlessNever(notice.closedAt))},
                     {"closedBy", textOrNull(notice.closedBy)}});
    if (!notice.host.empty())
        incident["host"] = notice.host;
    incident.erase("caused");
    for (const Alert* alert : item.caused)
        incident["caused"].push_back(alert->subject);
    return incident;
}

} // namespace

Message compose(const Difference& difference, const std::string& channel, const ChannelLog& log,
                const MessageContext& context) {
    const Instant now = context.times.asOf;
    // Bad news comes first, but a lane's closing has to come before its next opening.
    std::set<std::string_view> opening;
    for (const Item& item : difference.items)
        if (item.notice.kind == NoticeKind::Opened)
            opening.insert(item.notice.subject);
    std::vector<const Item*> items;
    std::ranges::transform(difference.items, std::back_inserter(items),
                           [](const Item& item) { return &item; });
    std::ranges::stable_partition(items, [&](const Item* item) {
        return item->notice.kind != NoticeKind::Closed || opening.contains(item->notice.subject);
    });

    Message message{"msg_" + randomHex(12), channel, now, std::string(nameOf(context.standing))};
    std::ranges::transform(items, std::back_inserter(message.notices), &Item::notice);
    std::map<std::string, Instant> heardAt;
    for (const Item* item : items)
        if (item->alert != nullptr && item->alert->host)
            heardAt.emplace(item->alert->host->name, item->alert->host->heardAt);
    log.assignThreads(message, heardAt);
    for (std::size_t index = 0; index < items.size(); ++index) {
        Notice& notice = message.notices[index];
        notice.headline =
            printable(shortened(headlineFor(*items[index], now, notice.thread != message.id), 600));
        notice.text = wordsFor(*items[index], notice.headline, context, index < changesInFull);
        notice.details = json::compact(incidentJsonOf(*items[index], now));
    }
    return message;
}

Message sampleMessage(const std::string& channel, Instant now) {
    const std::string id = "msg_" + randomHex(12);
    Item item{{.kind = NoticeKind::Closed,
               .subject = "stillgreen-test",
               .incident = randomHex(6),
               .openedAt = now,
               .closedAt = now,
               .closedBy = "recovered",
               .reason = "failed",
               .thread = id,
               .label = "stillgreen-test",
               .groupSize = 1,
               .endsThread = true,
               .headline = "A test of the channel " + channel}};
    item.notice.text = item.notice.headline + "\nNothing is wrong. Somebody ran stillgreen notify --test.";
    item.notice.details = json::compact(incidentJsonOf(item, now));
    return {id, channel, now, "unverified", {item.notice}};
}

} // namespace stillgreen::notify
