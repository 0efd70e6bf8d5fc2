#include "app/decisions/served_guard.h"

#include "app/decisions/reports.h"
#include "app/decisions/served_checks.h"
#include "app/operation/server_client.h"
#include "app/present/page_json.h"
#include "core/base/redaction.h"

#include <nlohmann/json.hpp>

namespace stillgreen {
namespace {

Operation guardsOwnOperation(std::string_view id, Parameters parameters, Handler run) {
    return {.parameters = std::move(parameters),
            .run = std::move(run),
            .reach = onServer(Role::Operator),
            .usesClock = true,
            .endpoint = {.name = id, .access = Endpoint::Access::Writes, .grant = Grant::Decisions}};
}

Parameter sentAs(std::string_view key, Argument argument) {
    return {.argument = std::move(argument), .json = {key}};
}

struct MakeRuling {
    std::vector<std::string> references;
    Policy policy = Policy::Block;
    RemoteAction action;
    CheckFlags flags;

    static Operation operation();
};

Result<Ruling> makeRuling(const MakeRuling& sent, const Context& context) {
    return rule(TRY(context.ledgerIn(sent.flags.scope)),
                {.references = sent.references, .policy = sent.policy, .remote = sent.action},
                sent.flags.optionsIn(context));
}

Reply showRulingToClient(const Ruling& ruling) {
    return {{.json = [&]() -> Json {
        const Report shown = report(ruling);
        return {{"id", ruling.id}, {"page", toJson(shown.page())}, {"ruling", shown.json()}};
    }}};
}

Operation MakeRuling::operation() {
    const Accessor action(&MakeRuling::action);
    const Accessor flags(&MakeRuling::flags);
    const Parameters parameters{
        sentAs("references", &MakeRuling::references),
        sentAs("policy", &MakeRuling::policy),
        sentAs("command", action.part(&RemoteAction::command)),
        sentAs("folder", action.part(&RemoteAction::folder)),
        sentAs("signature", action.part(&RemoteAction::signature)),
        sentAs("thisSlot", flags.part(&CheckFlags::options).part(&CheckOptions::thisSlot))};
    return takingFindings(
        guardsOwnOperation({}, withCheckFlags(flags, parameters), answeredBy(makeRuling, showRulingToClient)),
        "make_ruling", Role::Operator, flags);
}

struct RecordEnds {
    std::vector<std::string> rulings;
    std::vector<int> exitStatuses; ///< One for each ruling.
    std::string scope;

    static Operation operation();
};

Result<Reply> recordSentEnds(const RecordEnds& sent, const Context& context) {
    if (sent.rulings.size() != sent.exitStatuses.size())
        return fail(ProblemCode::Schema, "expected one exit status for each ruling");
    std::vector<ActionEnd> ends;
    for (std::size_t index = 0; index < sent.rulings.size(); ++index)
        ends.push_back({sent.rulings[index], sent.exitStatuses[index], context.now()});
    return recordRemoteEnds(TRY(context.ledgerIn(sent.scope)), ends).map(emptyReply);
}

Operation RecordEnds::operation() {
    return guardsOwnOperation("record_ends",
                              {sentAs("rulings", &RecordEnds::rulings),
                               sentAs("exitStatuses", &RecordEnds::exitStatuses),
                               sentAs("scope", &RecordEnds::scope)},
                              answeredBy(recordSentEnds, std::identity()));
}

struct RecordBlock {
    std::string command;
    std::vector<std::string> causes;

    static Operation operation();
};

Result<Reply> recordSentBlock(const RecordBlock& sent, const Context& context) {
    return recordBlock(context.ledger, {.remote = RemoteAction{sent.command}}, sent.causes, context.now())
        .map(emptyReply);
}

Operation RecordBlock::operation() {
    return guardsOwnOperation(
        "record_block", {sentAs("command", &RecordBlock::command), sentAs("causes", &RecordBlock::causes)},
        answeredBy(recordSentBlock, std::identity()));
}

} // namespace

Referee::Referee(Ledger ledger, const Context& context)
    : ledger_(std::move(ledger)),
      server_(dynamic_cast<const ServerClient*>(context.server)), options_{.reading = context.reading(),
                                                                           .format = Format::Json} {}

Result<Ruling> Referee::rule(const GuardRequest& request, const CheckOptions& options) const {
    if (server_ == nullptr || request.references.empty())
        return stillgreen::rule(ledger_, request, options);
    Ruling ruling{.policy = request.policy, .action = redactedCommand(request.action)};
    if (const Result<void> asked = askForRuling(request, options, ruling); !asked)
        return std::move(ruling).blockedBy(asked.error());
    return ruling;
}

Result<void> Referee::askForRuling(const GuardRequest& request, const CheckOptions& options,
                                   Ruling& ruling) const {
    Deadline deadline(options.budget);
    CallerFindings findings;
    if (request.wait > Duration::zero() || !needNoFindings(request.references))
        findings = TRY(awaitCurrent(ledger_, request, options, deadline)).forServer();
    RemoteAction action = TRY(remoteActionOf(request));
    MakeRuling sent{request.references, request.policy, std::move(action), {ledger_.scope()}};
    sent.flags.options.thisSlot = options.thisSlot;
    sent.flags.options.runId = options.runId;
    sent.flags.options.budget = std::max(deadline.left(), tick);
    sent.flags.options.callerFindings = std::move(findings);

    // The probes may have spent the budget, and the server still has to be asked.
    const Duration timeout = deadline.left() + std::chrono::milliseconds(800);
    const Reply reply = TRY(server_->runWithin(Request::of(std::move(sent), options_), timeout));
    return readReply(reply, [&](const json::Value& answer) {
        const json::Value made = answer.at("ruling");
        ruling.id = answer.at("id").string();
        ruling.allowed = made.at("allowed").boolean();
        ruling.served = {made.at("state").choice<Freshness>(), readReportPage(answer.at("page")),
                         made.json()};
    });
}

Result<void> Referee::recordEnds(const std::vector<ActionEnd>& ends, Duration timeout) const {
    if (server_ == nullptr)
        return stillgreen::recordEnds(ledger_.until(Deadline(timeout)), ends);
    RecordEnds sent{.scope = ledger_.scope()};
    for (const ActionEnd& end : ends) {
        sent.rulings.push_back(end.ruling);
        sent.exitStatuses.push_back(end.exitStatus);
    }
    TRY(server_->runWithin(Request::of(std::move(sent), options_), timeout));
    return {};
}

Result<void> Referee::recordBlock(const std::vector<std::string>& action,
                                  const std::vector<std::string>& causes, Duration timeout) const {
    if (server_ == nullptr)
        return stillgreen::recordBlock(ledger_.until(Deadline(timeout)), {.action = action}, causes,
                                       clockNow());
    TRY(server_->runWithin(Request::of(RecordBlock{redactedCommand(action), causes}, options_), timeout));
    return {};
}

Operations servedGuardOperations() {
    return {MakeRuling::operation(), RecordEnds::operation(), RecordBlock::operation()};
}

} // namespace stillgreen
