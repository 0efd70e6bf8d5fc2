#include "app/remote/remote_ledger.h"

#include "app/remote/remote_store.h"
#include "core/base/secrets.h"
#include "core/ledger/remote_engine.h"

#include <nlohmann/json.hpp>

#include <atomic>

namespace stillgreen {
namespace remote {
namespace {

/// Asks the server for a selection: the feed after `position`, the events for `ledgerQuery`, or both.
Selection askForSelection(Link& link, const FeedPosition* position, const LedgerQuery* ledgerQuery,
                          Deadline deadline) {
    Json request = Json::object();
    if (position != nullptr)
        request["position"] = positionJson(*position);
    if (ledgerQuery != nullptr)
        request["query"] = queryJson(*ledgerQuery);

    Selection selection;
    Feed& feed = selection.feed;
    FleetBuilder events;
    std::map<std::string, Event> spooled;
    json::Document document;
    const auto takeLine = [&](Tag tag, std::string_view line) {
        orRefuse(document.parsePart(line));
        const json::Value value = document.root();
        if (tag == Tag::Selected)
            events.add(readEvent(value, distantPast));
        else if (tag == Tag::Outage)
            events.add(outageIn(value));
        else if (tag == Tag::ResultEnd)
            events.addResultEnd(value.at("lane").string(), std::string(value.textAt("host")),
                                instantIn(value.at("end")));
        else if (tag == Tag::Fed)
            feed.events.push_back(readEvent(value, distantPast));
        else if (tag == Tag::Spooled)
            spooled.emplace(line, readEvent(value, distantPast));
        else
            refuseAnswer("it has a line that does not belong in it");
    };
    const auto takeSummary = [&](const json::Value& summary) {
        if (position != nullptr) {
            feed.position = positionIn(summary.at("position"));
            feed.startsOver = summary.at("startsOver").boolean();
            if (!feed.position.sequence || (!position->sequence && !feed.startsOver))
                refuseAnswer("it is the answer to another request");
            feed.position.spooled = feed.isEmpty() ? position->spooled : spooled;
        }
        if (ledgerQuery != nullptr && (position == nullptr || feed.startsOver || summary.has("lanes"))) {
            selection.lanes = textsIn(summary.at("lanes"));
            selection.events = std::move(events);
        }
    };
    link.ask(request, deadline, takeLine, takeSummary);
    return selection;
}

class ServedEngine final : public RemoteEngine {
public:
    ServedEngine(std::string url, std::string_view token, Post post, Append append)
        : url_(std::move(url)), identity_(url_ + '#' + sha256(url_ + '\n' + std::string(token))),
          link_(std::move(post)), append_(std::move(append)) {}

    Result<Selection> select(const FeedPosition* position, const LedgerQuery* ledgerQuery,
                             Duration timeout) override {
        // A follower shows its last answer while it waits for changes, so that wait is short. Once it has
        // been told of a failure it may wait longer, as it has to if the changes are many.
        const bool isForChanges = position != nullptr && position->sequence && ledgerQuery != nullptr;
        if (isForChanges && !changesFailed_)
            timeout = std::min(timeout, shortWait);
        Result<Selection> selection =
            catching([&] { return askForSelection(link_, position, ledgerQuery, Deadline(timeout)); });
        if (isForChanges)
            changesFailed_ = !selection;
        if (!selection)
            return fail(inFile(selection.error(), url_));
        return selection;
    }

    Result<void> transact(Store::Access access, Duration timeout,
                          const std::function<void(Store&)>& work) override {
        if (access == Store::Access::Write)
            return readOnly();
        return catching([&] { readThrough(link_, Deadline(timeout), work); });
    }

    Result<Appended> append(const std::vector<Event>& events, Duration timeout) override {
        return append_ ? append_(events, timeout) : readOnly();
    }

    std::string identity() const override { return identity_; }
    Result<void> copyTo(const std::string& /*file*/) override { return readOnly(); }
    Result<void> setAside(const std::string& /*file*/) override { return readOnly(); }
    void keepConnections(bool /*keep*/) override {}

private:
    Failure readOnly() const { return fail(inFile(readOnlyProblem(), url_)); }

    const std::string url_;
    const std::string identity_;
    Link link_;
    const Append append_;
    std::atomic<bool> changesFailed_ = false;
};

} // namespace
} // namespace remote

Ledger remoteLedger(std::string url, std::string_view token, Post post, Append append) {
    auto engine = std::make_shared<remote::ServedEngine>(url, token, std::move(post), std::move(append));
    return Ledger::servedAt(std::move(url), std::move(engine));
}

} // namespace stillgreen
