#pragma once

#include "app/notify/sender.h"
#include "snapshots/documents/yaml.h"
#include "tests/support/fleets.h"
#include "tests/support/ledgers.h"

#include <fmt/format.h>

namespace stillgreen {

/// The real sender on a real ledger, with a clock that the test turns and channels that only listen.
struct Sending : testing::Test {
    using Reply = notify::Reply;

    struct Inbox {
        std::function<Reply()> answer = [] { return Reply{Reply::Kind::Accepted}; };
        std::vector<std::pair<Instant, Message>> attempts;
        std::vector<std::pair<Instant, Message>> accepted;

        Reply take(const notify::Attempt& attempt) {
            Reply reply = answer();
            attempts.emplace_back(attempt.now, attempt.message);
            if (reply.kind == Reply::Kind::Accepted)
                accepted.emplace_back(attempt.now, attempt.message);
            return reply;
        }
    };

    Sandbox box;
    Ledger ledger{box.path("ledger.db")};
    Instant now = at("00:30");
    std::map<std::string, Inbox> inboxes{{"ops", {}}, {"pager", {}}};
    /// If there are any, `pager` sends each message in parts, to the inboxes of these names.
    std::vector<std::string> mailboxes;
    std::shared_ptr<const notify::Settings> settings;
    std::optional<notify::Sender> sender;

    void SetUp() override {
        orRefuse(ledger.append({Outage{at("00:00"), at("00:01")}}, later()));
        route("[{to: ops}]");
    }

    Reply sendToMailboxes(const notify::Attempt& attempt) {
        Reply whole{Reply::Kind::Unfinished};
        notify::Parts parts{attempt.resumption.parts.accepted};
        for (const std::string& name : mailboxes) {
            if (!attempt.resumption.isOwed(name))
                continue;
            if (attempt.resumption.blocked.contains(name)) {
                parts.deferred.insert(name);
            } else if (const Reply reply = inboxes.at(name).take(attempt);
                       reply.kind == Reply::Kind::Accepted) {
                parts.accepted.insert(name);
            } else {
                parts.deferred.insert(name);
                whole = reply;
            }
        }
        whole.kind = parts.deferred.empty() ? Reply::Kind::Accepted : whole.kind;
        whole.parts = parts;
        return whole;
    }

    void useMailboxes(std::vector<std::string> names) {
        mailboxes = std::move(names);
        inboxes = {{"ops", {}}};
        for (const std::string& name : mailboxes.empty() ? std::vector<std::string>{"pager"} : mailboxes)
            inboxes[name];
    }

    void route(const std::string& routes) {
        notify::Settings read;
        orRefuse(yaml::decodeFile(
            "config.yaml",
            "channels: {ops: {kind: command, run: x}, pager: {kind: command, run: x}}\nroutes: " + routes,
            [&](const json::Value& root) { read = notify::Settings::read(root); }));
        for (notify::Channel& channel : read.channels)
            channel.send = [this, name = channel.name](const notify::Attempt& attempt) {
                return name == "pager" && !mailboxes.empty() ? sendToMailboxes(attempt)
                                                             : inboxes.at(name).take(attempt);
            };
        settings = std::make_shared<notify::Settings>(std::move(read));
        if (sender)
            sender->configure(settings);
    }

    void answer(const std::string& channel, const Reply& reply) {
        inboxes.at(channel).answer = [reply] { return reply; };
    }

    /// Has a sender run until then, waking when it asks to and at least each minute.
    void until(Instant time) {
        if (!sender)
            sender.emplace(ledger, settings);
        for (bool isBusy = true; isBusy || now < time;) {
            const notify::Sender::Progress progress = orRefuse(sender->step(now));
            sender->awaitAttempts(1min);
            isBusy = progress.isBusy;
            now = isBusy ? now + tick : std::max(now + tick, std::min({progress.wakeAt, now + 1min, time}));
        }
    }
    void until(std::string_view time) { until(at(time)); }

    void downUntil(std::string_view time) {
        sender.reset();
        now = at(time);
    }

    void add(const Event& event) const { orRefuse(ledger.append({event}, later())); }

    void declare(const std::string& id, const std::string& more = R"("every":"1d")") {
        box.must(
            {"import", "--db", box.path("ledger.db"),
             box.write("lane.jsonl",
                       fmt::format(R"({{"type":"lane","id":"{}","at":"2026-07-28T00:30Z",{}}})", id, more))});
    }

    void report(std::string_view time, const std::string& lane, Outcome outcome, const char* via = "") {
        if (now < at(time))
            until(time);
        add(stillgreen::Run{.lane = lane, .endedAt = at(time), .outcome = outcome, .via = via});
    }
    void fails(std::string_view time, const std::string& lane = "job") {
        report(time, lane, Outcome::Failed);
    }
    void succeeds(std::string_view time, const std::string& lane = "job") {
        report(time, lane, Outcome::Success);
    }

    /// For each accepted message: `01:00 opened job failed, closed other recovered`.
    std::vector<std::string> heard(std::string_view time, const std::string& channel = "ops") {
        until(time);
        std::vector<std::string> briefs;
        for (const auto& [instant, message] : inboxes.at(channel).accepted) {
            std::vector<std::string> changes;
            for (const Notice& notice : message.notices)
                changes.push_back(
                    fmt::format("{} {} {}{}", nameOf(notice.kind), notice.subject,
                                notice.closedBy.empty() ? notice.reason : notice.closedBy,
                                notice.caused.empty() ? "" : fmt::format(" +{}", notice.caused.size())));
            briefs.push_back(
                fmt::format("{} {}", formatInstant(instant).substr(11, 5), fmt::join(changes, ", ")));
        }
        return briefs;
    }
};

} // namespace stillgreen
