#include "app/notify/settings.h"

#include "app/config/config_file.h"
#include "app/config/issued_secrets.h"
#include "core/base/secrets.h"
#include "core/net/url.h"

#include <fmt/format.h>

#include <algorithm>

namespace stillgreen::notify {
namespace {

using json::Value;

std::vector<std::string> readChannelNames(const Value& value, const Settings& settings) {
    std::vector<std::string_view> known;
    std::ranges::transform(settings.channels, std::back_inserter(known), &Channel::name);
    std::vector<std::string> names = readTexts(value);
    for (const std::string& name : names)
        if (settings.channel(name) == nullptr)
            value.refuse("there is no channel " + inQuotes(name),
                         didYouMean(name, known, "Add it under channels."));
    return names;
}

std::vector<std::string> textsAt(const Value& object, std::string_view key) {
    return object.maybe(key, readTexts).value_or(std::vector<std::string>());
}

LaneSelector selectorIn(const Value& match) {
    return {textsAt(match, "lane"), textsAt(match, "tag"), textsAt(match, "owner")};
}

Zone zoneIn(const Value& object, const Zone& byDefault) {
    return object.maybe("tz", [](const Value& value) { return value.orRefuse(Zone::called(value.text())); })
        .value_or(byDefault);
}

void readMatch(const Value& match, Route& route) {
    match.allowKeys({"lane", "tag", "owner", "topic"});
    route.lanes = selectorIn(match);
    if (!match.has("topic"))
        return;
    constexpr std::array routable{Topic::Lane, Topic::Decision, Topic::Approval, Topic::Dashboard};
    route.topics.clear();
    for (const std::string& name : textsAt(match, "topic"))
        route.topics.push_back(routable.at(match.at("topic").orRefuse(
            positionAmong(nameList("lane", "decision", "approval", "dashboard"), name))));
}

Route readRoute(const Value& value, const Settings& settings) {
    value.allowKeys({"match", "to", "wait", "remind", "escalate", "hours", "tz", "holidays"});
    Route route;
    if (value.has("match"))
        readMatch(value.at("match"), route);
    route.to = readChannelNames(value.at("to"), settings);
    route.terms = {value.maybe("wait", &Value::duration).value_or(route.terms.wait),
                   value.maybe("remind", &Value::duration).value_or(route.terms.remind)};
    route.escalation = value.maybe("escalate", [&](const Value& escalate) {
        escalate.allowKeys({"after", "to"});
        return Route::Escalation{escalate.at("after").duration(),
                                 readChannelNames(escalate.at("to"), settings)};
    });
    route.holidays = textsAt(value, "holidays");
    const Zone zone = zoneIn(value, settings.zone);
    route.hours = value.maybe(
        "hours", [&](const Value& hours) { return hours.orRefuse(Hours::parse(readTexts(hours), zone)); });
    if (!route.hours && !route.holidays.empty())
        route.hours = orRefuse(Hours::parse(std::vector<std::string>{"00:00-24:00"}, zone));
    return route;
}

ScheduledReport readReport(const Value& value, const Settings& settings) {
    value.allowKeys({"name", "cron", "tz", "match", "to"});
    ScheduledReport report{.to = readChannelNames(value.at("to"), settings)};
    const std::string cron = value.at("cron").string();
    report.schedule =
        value.orRefuse(Schedule::from({.cron = {cron}, .tz = zoneIn(value, settings.zone).name()}));
    if (value.has("match")) {
        const Value match = value.at("match");
        match.allowKeys({"lane", "tag", "owner"});
        report.lanes = selectorIn(match);
    }
    std::vector<std::string> picked;
    for (const auto& [key, names] : {std::pair{"lane", &report.lanes.lanes},
                                     {"tag", &report.lanes.tags},
                                     {"owner", &report.lanes.owners}})
        if (!names->empty())
            picked.push_back(fmt::format("{} {}", key, listed(*names, "or")));
    const std::string about = picked.empty() ? "all lanes" : listed(picked);
    report.title = value.maybe("name", &Value::string).value_or("Report on " + about);
    report.key =
        sha256(fmt::format("{}\n{}\n{}\n{}", report.title, about, cron, report.schedule.zone().name()))
            .substr(0, 12);
    return report;
}

std::string readUrl(const Value& value) {
    std::string url = readSecret(value);
    if (http::originOf(url).empty())
        value.refuse("this is not an HTTP or HTTPS URL");
    return url;
}

Settings::Heartbeat readHeartbeat(const Value& value) {
    if (!value.is(json::Kind::Object))
        value.refuse("expected url and every",
                     "Write it like heartbeat: {url: {env: WATCHDOG_URL}, every: 1m}");
    value.allowKeys({"url", "every"});
    Settings::Heartbeat heartbeat{readUrl(value.at("url"))};
    heartbeat.every = std::max<Duration>(value.maybe("every", &Value::duration).value_or(heartbeat.every),
                                         std::chrono::seconds(1));
    return heartbeat;
}

/// The route's terms, held until its hours begin if `now` is outside them.
Terms termsOf(const Route& route, const HolidayLists& holidays, Instant now) {
    Terms terms = route.terms;
    if (!route.hours)
        return terms;
    if (const Instant opening = route.hours->openingFrom(now, holidays.holidaysAt(route.holidays, now));
        opening > now)
        terms.heldUntil = opening;
    return terms;
}

/// When a link that is sent at `now` expires. It is a whole hour, so that the attempts at one message mostly
/// have the same link.
std::chrono::sys_time<std::chrono::hours> expiryOfLink(Instant now) {
    return std::chrono::ceil<std::chrono::hours>(now + Links::validity);
}

} // namespace

std::string Links::signature(std::string_view lane, std::string_view expiry) const {
    const std::string key = key_.empty() ? keptSecret("link.key").value_or("") : key_;
    return key.empty() ? "" : signatureOf(fmt::format("{} {}", expiry, lane), key).substr(0, 32);
}

std::string Links::passFor(std::string_view lane, Instant now) const {
    const std::string expiry = std::to_string(expiryOfLink(now).time_since_epoch().count());
    const std::string proof = signature(lane, expiry);
    return proof.empty() ? "" : expiry + '-' + proof;
}

bool Links::admits(std::string_view pass, std::string_view lane, Instant now) const {
    const std::vector<std::string_view> parts = split(pass, "-");
    const auto expiry = parts.size() == 2 ? parseInteger(parts.front()) : std::nullopt;
    return expiry > std::chrono::floor<std::chrono::hours>(now).time_since_epoch().count() &&
           !parts.back().empty() && isSameSecret(parts.back(), signature(lane, parts.front()));
}

Result<void> Links::share(const Message& message, const Ledger& ledger, Instant now) const {
    if (base_.empty() || !key_.empty())
        return {};
    // The event is dated by the link's hour, so that the ledger stores each link only once.
    IssuedSecret link{.kind = EventKind::Link, .issuer = ownIssuer(), .until = expiryOfLink(now)};
    link.at = link.until - validity - std::chrono::hours(1);
    std::vector<Event> events;
    for (const Notice& notice : message.notices) {
        const std::string pass = notice.topic == Topic::Lane ? passFor(notice.subject, now) : "";
        link.lane = notice.subject;
        link.fingerprint = sha256(pass);
        if (!pass.empty())
            events.emplace_back(link);
    }
    if (!events.empty())
        TRY(ledger.append(std::move(events), now, {}, std::chrono::seconds(2)));
    return {};
}

std::string Links::to(const Notice& notice, Instant now) const {
    if (base_.empty())
        return "";
    if (notice.topic != Topic::Lane)
        return base_ + '/';
    // A browser resolves the segments `.` and `..`, so such an id goes in the query.
    if (notice.subject == "." || notice.subject == "..")
        return fmt::format("{}/lanes/-?id={}&pass={}", base_, notice.subject, passFor(notice.subject, now));
    return fmt::format("{}/lanes/{}?pass={}", base_, http::pathSegment(notice.subject),
                       passFor(notice.subject, now));
}

Settings Settings::read(const Value& root) {
    refuseUnknownSections(root);
    Settings settings;
    settings.zone = zoneIn(root, Zone());
    if (const auto channels = root.find("channels"); channels && !channels->is(json::Kind::Null))
        channels->forEachMember([&](std::string_view name, const Value& entry) {
            settings.channels.push_back(Channel::read(std::string(name), entry));
        });
    if (const auto routes = root.find("routes"); routes && !routes->is(json::Kind::Null))
        routes->forEachItem(
            [&](const Value& route) { settings.routes.push_back(readRoute(route, settings)); });
    if (const auto reports = root.find("reports"); reports && !reports->is(json::Kind::Null))
        reports->forEachItem(
            [&](const Value& report) { settings.reports.push_back(readReport(report, settings)); });
    settings.heartbeat = root.maybe("heartbeat", readHeartbeat);
    std::string base = root.maybe("link", readUrl).value_or("");
    base.erase(base.find_last_not_of('/') + 1);
    settings.links = {std::move(base), root.maybe("linkKey", readSecret).value_or("")};
    return settings;
}

const Channel* Settings::channel(std::string_view name) const {
    const auto found = std::ranges::find(channels, name, &Channel::name);
    return found != channels.end() ? &*found : nullptr;
}

bool Settings::isRouted(Topic topic) const {
    return std::ranges::any_of(
        routes, [&](const Route& route) { return std::ranges::count(route.topics, topic) > 0; });
}

std::set<std::string> Settings::holidaysInUse() const {
    std::set<std::string> names;
    for (const Route& route : routes)
        names.insert(route.holidays.begin(), route.holidays.end());
    return names;
}

std::optional<Terms> Settings::termsFor(const Alert& alert, const std::string& channel, Instant now,
                                        const HolidayLists& holidays) const {
    const bool isOfLane = alert.topic == Topic::Lane;
    if (isOfLane && alert.subject == laneOfChannel(channel))
        return std::nullopt;

    std::optional<Terms> terms;
    const auto apply = [&](Terms more) {
        // Only the routes that can tell the channel soonest count.
        if (terms && terms->heldUntil < more.heldUntil)
            return;
        const Terms before = terms && terms->heldUntil == more.heldUntil ? *terms : more;
        const auto [sooner, later] = std::minmax(before.remind, more.remind);
        terms = {std::min(before.wait, more.wait), sooner > Duration::zero() ? sooner : later,
                 before.isEscalation && more.isEscalation, more.heldUntil};
    };
    static const LaneSettings none;
    const LaneSettings& settings = alert.lane != nullptr ? alert.lane->lane->settingsAt(now) : none;
    const bool isUnattended = alert.isOpen() && alert.acknowledgement == nullptr && !alert.inMaintenance;
    bool isMatched = false;
    for (const Route& route : routes) {
        if (std::ranges::count(route.topics, alert.topic) == 0 ||
            !route.lanes.matches(alert.subject, settings))
            continue;
        // A route that leads only to the failing channel itself would tell nobody of it.
        const bool leadsOnlyToItself =
            route.to.size() == 1 && laneOfChannel(route.to.front()) == alert.subject;
        isMatched = isMatched || !leadsOnlyToItself;
        if (std::ranges::count(route.to, channel) > 0)
            apply(termsOf(route, holidays, now));
        const bool escalatesHere = route.escalation && std::ranges::count(route.escalation->to, channel) > 0;
        if (escalatesHere && isUnattended && now >= alert.openedAt + route.escalation->after)
            apply({Duration::zero(), route.terms.remind, true});
    }
    return isMatched || !isOfLane ? terms : Terms();
}

} // namespace stillgreen::notify
