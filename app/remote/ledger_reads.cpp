#include "app/remote/ledger_reads.h"

#include "app/remote/store_calls.h"
#include "app/remote/viewing.h"
#include "core/base/checksum.h"
#include "core/base/limits.h"
#include "core/ledger/remote_engine.h"

#include <nlohmann/json.hpp>

namespace stillgreen {
namespace remote {
namespace {

/// Answers a request for a selection: the feed after a position, the events for a query, or both.
class SelectionSender {
public:
    SelectionSender(const Ledger& ledger, std::string_view view, AnswerWriter& answer)
        : ledger_(ledger), view_(view), answer_(answer) {}

    Json send(const json::Value& request) {
        const std::optional<LedgerQuery> ledgerQuery = request.maybe("query", queryIn);
        const std::optional<FeedPosition> position =
            request.maybe("position", [&](const json::Value& value) { return restored(positionIn(value)); });
        const Relay relay{
            [&](std::string_view line) { sendEvent(Tag::Selected, line); },
            [&](const Outage& outage) { answer_.add(Tag::Outage, json::compact(outageJson(outage))); },
            [&](const std::string& lane, const std::string& host, Instant end) {
                const Json result{{"lane", lane}, {"host", host}, {"end", millisecondsOf(end)}};
                answer_.add(Tag::ResultEnd, json::compact(result));
            }};
        Selection selection = orRefuse(
            ledger_.select(position ? &*position : nullptr, ledgerQuery ? &*ledgerQuery : nullptr, &relay));

        Json summary = position ? sendFeed(std::move(selection.feed)) : Json::object();
        if (selection.events)
            summary["lanes"] = selection.lanes;
        return summary;
    }

private:
    void sendEvent(Tag tag, std::string_view line) {
        if (const std::optional<std::string_view> shown = filter_.shown(line))
            answer_.add(tag, *shown);
    }

    /// What a client holds in place of a position's last line and spool, which may be large or private.
    std::string checksumOfPosition(const FeedPosition& position) {
        std::uint64_t checksum = filter_.checksum(position.lastLine, checksumOf(view_));
        for (const auto& [line, event] : position.spooled)
            checksum = filter_.checksum(line, checksum);
        return std::to_string(checksum);
    }

    /// The position that a client's one stands for. If the ledger was replaced, or its spool or the view has
    /// changed, it is that of a reader that has read nothing.
    FeedPosition restored(const FeedPosition& claimed) {
        if (!claimed.sequence)
            return {};
        FeedPosition position = orRefuse(ledger_.eventsAfter({})).position;
        if (position.sequence != claimed.sequence)
            orRefuse(ledger_.transact(Store::Access::Read, [&](Store& store) {
                position.lastLine = store.bodyOf(*claimed.sequence).value_or("");
            }));
        position.sequence = claimed.sequence;
        position.unrecordedOutages = claimed.unrecordedOutages;
        return checksumOfPosition(position) == claimed.lastLine ? position : FeedPosition();
    }

    Json sendFeed(Feed feed) {
        std::erase_if(feed.events, [](const Event& event) { return !isShown(kindOf(event)); });
        for (const Event& event : feed.events)
            sendEvent(Tag::Fed, eventLine(event));
        // After an empty feed the client keeps the spool that it has.
        if (!feed.isEmpty())
            for (const auto& [line, event] : feed.position.spooled)
                sendEvent(Tag::Spooled, line);
        feed.position.lastLine = checksumOfPosition(feed.position);
        return {{"position", positionJson(feed.position)}, {"startsOver", feed.startsOver}};
    }

    const Ledger& ledger_;
    std::string_view view_;
    AnswerWriter& answer_;
    ViewerFilter filter_;
};

std::string answerRequest(const Ledger& ledger, std::string_view body, std::string_view view) {
    json::Document document;
    orRefuse(document.parsePart(body));
    const json::Value request = document.root();
    const Deadline deadline(Ledger::defaultTimeout);
    AnswerWriter answer(deadline);
    if (!request.has("calls")) {
        request.allowKeys({"position", "query"});
        return answer.finish(SelectionSender(ledger.until(deadline), view, answer).send(request));
    }
    request.allowKeys({"calls", "sequence", "checksum", "rows"});
    Json summary;
    orRefuse(ledger.transact(Store::Access::Read,
                             [&](Store& store) { summary = answerStoreCalls(store, request, answer); }));
    return answer.finish(std::move(summary));
}

} // namespace
} // namespace remote

Result<std::string> answerLedgerRead(const Ledger& ledger, std::string_view body, std::string_view view) {
    if (body.size() > limits::messageBytes)
        return fail(ProblemCode::Limit, "the body is larger than " + counted(limits::messageBytes, "byte"));
    Result<std::string> answer =
        unlessExhausted([&] { return catching([&] { return remote::answerRequest(ledger, body, view); }); });
    // The ledger's location is the server's own business.
    if (!answer)
        answer.error().where.file.clear();
    return answer;
}

} // namespace stillgreen
