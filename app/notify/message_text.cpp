#include "app/notify/message_text.h"

#include "app/present/page.h"
#include "core/base/text.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace stillgreen::notify {

std::string titleOf(const Message& message) {
    if (message.notices.size() == 1)
        return printable(shortened(message.notices.front().headline, 200));
    constexpr auto verbs = nameList("opened", "changed", "still open", "acknowledged", "closed");
    std::vector<std::string> counts;
    for (std::size_t kind = 0; kind < verbs.size(); ++kind)
        if (const auto count =
                std::ranges::count(message.notices, static_cast<NoticeKind>(kind), &Notice::kind);
            count > 0)
            counts.push_back(fmt::format("{} {}",
                                         counts.empty() ? counted(count, "incident") : std::to_string(count),
                                         verbs.at(kind)));
    std::vector<std::string> subjects;
    std::ranges::transform(message.notices, std::back_inserter(subjects),
                           [](const Notice& notice) { return shortened(notice.subject, 40); });
    return printable(fmt::format("{}: {}", listed(counts), listed(subjects, "and", 3)));
}

std::string textOf(const Attempt& attempt, std::size_t maxBytes, Escape escape) {
    constexpr std::size_t roomForCount = 80;
    const std::vector<Notice>& notices = attempt.message.notices;
    const auto escaped = [&](std::string_view text) {
        return escape != nullptr ? escape(text) : std::string(text);
    };
    const auto fitted = [&](std::string_view text, std::size_t room) {
        std::string piece = escaped(text);
        for (std::size_t length = room; piece.size() > room; length = length * 3 / 4)
            piece = length > 0 ? escaped(shortened(text, length)) : "";
        return piece;
    };

    std::string text = notices.size() > 1 ? fitted(titleOf(attempt.message), maxBytes / 4) + "\n\n" : "";
    std::size_t shown = 0;
    for (bool inFull = true; shown < notices.size(); ++shown) {
        const std::size_t room = maxBytes - roomForCount - text.size();
        const std::string link = attempt.linkTo(notices[shown]);
        const std::string ending = link.empty() || link.size() > room / 2 ? "\n\n" : '\n' + link + "\n\n";
        std::string piece =
            (shown == 0 ? fitted(notices[shown].text, room - ending.size()) : escaped(notices[shown].text)) +
            ending;
        // Half of the room goes to the first few in full, and the rest to a line for each of the others.
        inFull = inFull &&
                 (shown == 0 || text.size() + piece.size() <= maxBytes / 2 || shown + 1 == notices.size()) &&
                 piece.size() <= room;
        if (!inFull)
            piece = escaped(notices[shown].headline) + '\n';
        if (piece.size() > room)
            break;
        text += piece;
    }
    if (shown < notices.size())
        text += fmt::format("And {} more. Run stillgreen incidents for them all.", notices.size() - shown);
    return std::string(trimmed(text));
}

std::string withoutMentions(std::string_view text) {
    return fmt::to_string(fmt::join(split(text, "@"), "@\u200B"));
}

std::string withoutMarkdown(std::string_view text) {
    std::string safe;
    for (const char each : withoutMentions(text)) {
        const bool opensList = contains("-+=", {&each, 1}) &&
                               trimmed(std::string_view(safe).substr(safe.rfind('\n') + 1)).empty();
        safe.append(opensList || contains("\\`*_~|[]<>#", {&each, 1}) ? "\\" : "") += each;
    }
    return safe;
}

std::string bodyOf(const Attempt& attempt, std::size_t maxBytes) {
    const Message& message = attempt.message;
    Json changes = Json::array();
    std::size_t bytes = 256;
    for (const Notice& notice : message.notices) {
        Json change{{"kind", nameOf(notice.kind)},
                    {"lane", notice.topic == Topic::Lane ? Json(notice.subject) : Json()},
                    {"topic", nameOf(notice.topic)},
                    {"subject", notice.subject},
                    {"reason", notice.reason},
                    {"text", notice.text},
                    {"incident", Json::parse(notice.details, nullptr, false)},
                    {"link", textOrNull(attempt.linkTo(notice))}};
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
