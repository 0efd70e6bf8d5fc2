#include "app/notify/message_text.h"

#include "app/present/page.h"
#include "core/base/text.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <set>

namespace stillgreen::notify {
namespace {

/// Cuts each line of `text` to `lineBytes`, and the runbook's line to `runbookBytes`.
std::string withShortLines(std::string_view text, std::size_t lineBytes, std::size_t runbookBytes) {
    std::vector<std::string> lines;
    for (const std::string_view line : split(text, "\n"))
        lines.push_back(shortened(line, isRunbookLine(line) ? runbookBytes : lineBytes));
    return fmt::to_string(fmt::join(lines, "\n"));
}

/// Escapes `text` and fits it into `room` bytes. Its last lines name the owner and the runbook, so its end is
/// cut only if shortening each line is not enough.
std::string fittedText(std::string_view text, std::size_t room, Markup markup) {
    constexpr std::size_t shortestLine = 40;
    std::string kept(text);
    std::string piece = escapedText(kept, markup);
    for (std::size_t length = room; piece.size() > room && length >= shortestLine; length = length * 3 / 4) {
        kept = withShortLines(text, length, room / 2);
        piece = escapedText(kept, markup);
    }
    for (std::size_t length = room; piece.size() > room; length = length * 3 / 4)
        piece = length > 0 ? escapedText(shortened(kept, length), markup) : "";
    return piece;
}

Json changeOf(const Attempt& attempt, const Notice& notice) {
    Json change{{"kind", kindOfChange(notice)},
                {"lane", notice.topic == Topic::Lane ? Json(notice.subject) : Json()},
                {"topic", nameOf(notice.topic)},
                {"subject", notice.subject},
                {"reason", notice.reason},
                {"text", notice.text},
                {"incident", Json::parse(notice.details, nullptr, false)},
                {"link", textOrNull(attempt.linkTo(notice))}};
    if (notice.topic == Topic::Report) {
        Json figures = std::exchange(change["incident"], nullptr);
        change["report"] = std::move(figures);
    }
    return change;
}

Json briefChangeOf(const Attempt& attempt, const Notice& notice) {
    Json change = changeOf(attempt, notice);
    change["text"] = notice.headline;
    for (Json& member : change["incident"])
        if (member.is_array())
            member.clear();
    return change;
}

/// A sentence such as `Host db1 is silent. `, or an empty string.
std::string silentHostsOf(const Message& message) {
    std::set<std::string> names;
    for (const Notice& notice : message.notices)
        if (notice.kind == NoticeKind::Opened && !notice.host.empty())
            names.insert(shortened(notice.host, 64));
    if (names.empty())
        return "";
    const std::string list = listed(std::vector(names.begin(), names.end()), "and", 2);
    return names.size() == 1 ? fmt::format("Host {} is silent. ", list)
                             : fmt::format("Hosts {} are silent. ", list);
}

} // namespace

std::string_view kindOfChange(const Notice& notice) {
    return notice.topic == Topic::Report ? nameOf(notice.topic) : nameOf(notice.kind);
}

std::string countsOf(const Message& message) {
    if (message.isReport())
        return "A report";
    constexpr auto verbs = nameList("opened", "changed", "still open", "acknowledged", "closed");
    std::vector<std::string> counts;
    for (std::size_t kind = 0; kind < verbs.size(); ++kind)
        if (const auto count =
                std::ranges::count(message.notices, static_cast<NoticeKind>(kind), &Notice::kind);
            count > 0)
            counts.push_back(fmt::format("{} {}",
                                         counts.empty() ? counted(count, "incident") : std::to_string(count),
                                         verbs.at(kind)));
    return listed(counts);
}

std::string titleOf(const Message& message) {
    if (message.notices.size() == 1)
        return printable(shortened(message.notices.front().headline, 200));
    std::vector<std::string> subjects;
    std::ranges::transform(message.notices, std::back_inserter(subjects),
                           [](const Notice& notice) { return shortened(notice.subject, 40); });
    return printable(
        fmt::format("{}{}: {}", silentHostsOf(message), countsOf(message), listed(subjects, "and", 3)));
}

std::string textOf(const Attempt& attempt, std::size_t maxBytes, Markup markup) {
    constexpr std::size_t roomForCount = 80;
    const std::vector<Notice>& notices = attempt.message.notices;
    std::string text =
        notices.size() > 1 ? fittedText(titleOf(attempt.message), maxBytes / 4, markup) + "\n\n" : "";
    std::size_t shown = 0;
    for (bool inFull = true; shown < notices.size(); ++shown) {
        const Notice& notice = notices[shown];
        const std::size_t room = maxBytes - roomForCount - text.size();
        const std::string link = escapedText(attempt.linkTo(notice), markup);
        const std::string ending = link.empty() || link.size() > room / 2 ? "\n\n" : '\n' + link + "\n\n";
        std::string piece = shown == 0 ? fittedText(notice.text, room - ending.size(), markup)
                                       : escapedText(notice.text, markup);
        piece += ending;
        // Half of the room goes to the first few changes in full, and the rest to one line for each other
        // change.
        const bool isFirstOrLast = shown == 0 || shown + 1 == notices.size();
        const bool fitsInHalf = text.size() + piece.size() <= maxBytes / 2;
        inFull = inFull && (isFirstOrLast || fitsInHalf) && piece.size() <= room;
        if (!inFull)
            piece = escapedText(notice.headline, markup) + '\n';
        if (piece.size() > room)
            break;
        text += piece;
    }
    if (shown < notices.size())
        text += fmt::format("And {} more. Run stillgreen incidents for them all.", notices.size() - shown);
    return std::string(trimmed(text));
}

std::string headlinesOf(const Message& message, Markup markup) {
    constexpr std::size_t room = 600;
    std::string text = titleOf(message);
    for (const Notice& notice : message.notices)
        if (message.notices.size() > 1 && text.size() <= room)
            text += '\n' + notice.headline;
    return fittedText(text, room, markup);
}

std::string bodyOf(const Attempt& attempt, std::size_t maxBytes) {
    const Message& message = attempt.message;
    Json changes = Json::array();
    std::size_t bytes = 256;
    for (const Notice& notice : message.notices) {
        Json change = changeOf(attempt, notice);
        if (bytes + json::compact(change).size() >= maxBytes)
            change = briefChangeOf(attempt, notice);
        bytes += json::compact(change).size() + 1;
        if (bytes > maxBytes && !changes.empty())
            break;
        changes.push_back(std::move(change));
    }
    const std::size_t omitted = message.notices.size() - changes.size();
    Json body{{"id", message.id},
              {"at", toJson(message.at)},
              {"standing", message.standing},
              {"changes", std::move(changes)}};
    if (omitted > 0)
        body["omitted"] = omitted;
    return json::compact(body);
}

} // namespace stillgreen::notify
