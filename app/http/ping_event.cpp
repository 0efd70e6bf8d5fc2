#include "app/http/ping_event.h"

#include "core/base/redaction.h"
#include "core/base/redaction/cuts.h"
#include "core/base/secrets.h"
#include "core/base/text.h"
#include "core/base/utf8.h"

#include <fmt/format.h>

#include <algorithm>

namespace stillgreen::web {
namespace {

struct PingMeaning {
    enum class Kind { Start, Success, Failure, Log };

    Kind kind = Kind::Log;
    std::string why; ///< Why a setting overruled the URL, or empty.
};

struct StoredBody {
    std::string text;
    bool isPartial = false;
};

std::string textOfBody(std::string bytes) {
    std::erase(bytes, '\0');
    return repairUtf8(bytes);
}

/// Keeps the start of a long body, and the end, where the error usually is. The body is redacted before it is
/// cut, so that a secret is not parted from its name.
StoredBody storedBodyOf(const Request& request) {
    constexpr std::string_view gap = "\n…\n";
    // A body that was cut as it arrived has two halves of equal size, which are not one text.
    const std::size_t half = request.bodyIsCut ? request.body.size() / 2 : request.body.size();
    const std::string head = textOfBody(request.body.substr(0, half));
    std::string text = request.bodyIsCut ? redacted(head + "…") + '\n' +
                                               redactedAfterCut(textOfBody(request.body.substr(half)))
                                         : redacted(head);
    if (text.size() <= pingBodyBytes)
        return {text, request.bodyIsCut || text != head};
    std::size_t headEnd = pingBodyBytes / 2 - gap.size();
    std::size_t tailStart = text.size() - pingBodyBytes / 2;
    while (isContinuation(text[headEnd]))
        --headEnd;
    while (isContinuation(text[tailStart]))
        ++tailStart;
    return {text.replace(headEnd, tailStart - headEnd, gap), true};
}

/// Searches the body for the lane's keywords. A body that was cut was already searched as it arrived.
KeywordSearch searchOfBody(const Request& request, const LaneSettings& settings) {
    if (request.bodyIsCut)
        return request.search;
    KeywordSearch search(pingKeywordsOf(settings));
    search.add(request.body);
    return search;
}

PingMeaning::Kind kindOfAction(std::string_view action) {
    if (action == "log")
        return PingMeaning::Kind::Log;
    if (action == "start")
        return PingMeaning::Kind::Start;
    if (action.empty() || parseInteger(action) == 0)
        return PingMeaning::Kind::Success;
    return PingMeaning::Kind::Failure;
}

/// The keywords are tried in Healthchecks' order, and overrule the URL as they do there.
PingMeaning meaningByKeywords(const LaneSettings& settings, const Request& request,
                              const KeywordSearch& search) {
    const auto isInBody = [&](const std::string& keyword) {
        return search.hasFound(keyword).value_or(contains(request.body, keyword));
    };
    if (const auto keyword = std::ranges::find_if(settings.failureKeywords, isInBody);
        keyword != settings.failureKeywords.end())
        return {PingMeaning::Kind::Failure,
                fmt::format("Its body has the failure keyword {}.", inQuotes(*keyword))};
    if (std::ranges::any_of(settings.successKeywords, isInBody))
        return {PingMeaning::Kind::Success};
    if (std::ranges::any_of(settings.startKeywords, isInBody))
        return {PingMeaning::Kind::Start};
    if (settings.pingFilter == PingFilter::Fail)
        return {PingMeaning::Kind::Failure, "Its body has none of the lane's keywords."};
    return {PingMeaning::Kind::Log, "Ignored: its body has none of the lane's keywords."};
}

/// No setting overrules a ping whose URL says that the job failed, although Healthchecks' settings do.
PingMeaning meaningOfPing(const LaneSettings& settings, std::string_view action, const Request& request,
                          const KeywordSearch& search) {
    const PingMeaning::Kind byUrl = kindOfAction(action);
    if (byUrl == PingMeaning::Kind::Failure)
        return {byUrl};
    if (settings.postOnly && request.method != "POST")
        return {PingMeaning::Kind::Log, "Ignored: only a POST counts on this lane."};
    if (settings.pingFilter == PingFilter::None)
        return {byUrl};
    return meaningByKeywords(settings, request, search);
}

} // namespace

bool isPingAction(std::string_view action) {
    if (const std::optional<std::int64_t> status = parseInteger(action))
        return *status <= 255 && isDigit(action.front());
    return action.empty() || isOneOf(action, "start fail log");
}

std::vector<std::string> pingKeywordsOf(const LaneSettings& settings) {
    std::vector<std::string> keywords = keywordsOf(settings);
    if (settings.pingFilter != PingFilter::None)
        keywords.insert(keywords.end(), settings.startKeywords.begin(), settings.startKeywords.end());
    return keywords;
}

Event eventOfPing(const std::string& lane, const LaneSettings& settings, std::string_view action,
                  const Request& request, Instant now) {
    const KeywordSearch search = searchOfBody(request, settings);
    PingMeaning meaning = meaningOfPing(settings, action, request, search);
    StoredBody body = storedBodyOf(request);
    if (meaning.kind == PingMeaning::Kind::Log)
        return LogLine{lane, now, meaning.why.empty() ? body.text : meaning.why + '\n' + body.text};

    Run run{.lane = lane,
            .id = asciiLower(request.parameter("rid")),
            .host = request.peer,
            .summary = std::move(meaning.why),
            .output = std::move(body.text),
            .via = "ping",
            .outputIsCut = body.isPartial};
    search.addTo(run);
    // Numbers in the query become metrics. Any other parameter is ignored, so that the ping still counts.
    for (const auto& [name, value] : request.query)
        if (!isOneOf(name, "rid create") && !namesSecret(name))
            std::ignore = addMetric(run.metrics, fmt::format("{}={}", name, value));
    if (run.id.empty())
        run.nonce = randomHex(4);

    if (meaning.kind == PingMeaning::Kind::Start) {
        run.startedAt = now;
        // A start's body can count against its run, but cannot show that the work was done.
        run.keywordsLacking.clear();
        std::erase_if(run.keywordsFound, [&](const std::string& keyword) {
            return std::ranges::count(settings.failureKeywords, keyword) == 0;
        });
    } else {
        run.endedAt = now;
        run.exitCode = parseInteger(action);
        run.outcome = meaning.kind == PingMeaning::Kind::Success ? Outcome::Success : Outcome::Failed;
    }
    return run;
}

} // namespace stillgreen::web
