#include "app/api/operation.h"
#include "app/decisions/commits.h"
#include "app/decisions/deciding.h"
#include "app/decisions/reports.h"
#include "app/lanes/recording.h"
#include "core/events/probe_json.h"

#include <nlohmann/json.hpp>

namespace stillgreen {
namespace {

using json::Value;
using Type = Parameter::Type;

constexpr auto required = Parameter::Need::Required;
constexpr auto probeNames = nameList("file", "git", "http", "postgres", "mcp");

std::string textAt(const Value& arguments, std::string_view key) {
    return std::string(arguments.textAt(key));
}

Json recordFact(Service& service, const Value& arguments) {
    Fact fact{{},
              textAt(arguments, "subject"),
              textAt(arguments, "predicate"),
              textAt(arguments, "object"),
              arguments.maybe("confidence", &Value::number).value_or(1),
              arguments.flagAt("also")};
    return report(orRefuse(addFact(service.ledger(), std::move(fact), clockNow()))).json();
}

Json retractFact(Service& service, const Value& arguments) {
    const Premise fact{PremiseKind::Fact, Premise::fromReference(arguments.at("id").text()).id};
    return report(orRefuse(withdraw(service.ledger(), fact.reference(), fact.kind, clockNow()))).json();
}

Json recordDecision(Service& service, const Value& arguments) {
    const DecisionRequest request{textAt(arguments, "label"), textAt(arguments, "content"),
                                  arguments.at("premises").list(&Value::string), true};
    return report(orRefuse(decide(service.ledger(), request, {.now = clockNow()}))).json();
}

Json commitChanges(Service& service, const Value& arguments) {
    return commitReport(orRefuse(commit(service.ledger(), textAt(arguments, "message"), clockNow()))).json();
}

Json observeSource(Service& service, const Value& arguments) {
    ProbeDefinition definition = readProbeDefinition(arguments);
    definition.restricted = true;
    return report(orRefuse(observe(service.ledger(), std::move(definition), {.now = clockNow()})),
                  arguments.flagAt("print"))
        .json();
}

Json reportRun(Service& service, const Value& arguments) {
    const Instant now = clockNow();
    const Run run{.lane = arguments.at("lane").string(),
                  .id = textAt(arguments, "run"),
                  .startedAt = arguments.maybe("startedAt", &Value::instant),
                  .endedAt = arguments.maybe("endedAt", &Value::instant).value_or(now),
                  .outcome = arguments.at("outcome").choice<Outcome>(),
                  .exitCode = arguments.maybe("exitCode", &Value::integer),
                  .url = textAt(arguments, "url"),
                  .summary = textAt(arguments, "summary")};
    return report(orRefuse(recordEvent(service.ledger(), run, now))).json();
}

} // namespace

std::vector<Operation> writes() {
    return {
        {"record_fact",
         "POST /v1/facts",
         "Record a fact. It replaces the other values of its subject and predicate, and what rested on those "
         "becomes stale.",
         {{"subject", Type::Text, "What it is about.", required},
          {"predicate", Type::Text, "Which property of that.", required},
          {"object", Type::Text, "The value.", required},
          {"confidence", Type::Number, "From 0 to 1. By default 1."},
          {"also", Type::Flag, "Keep the other values too."}},
         recordFact},
        {"retract_fact",
         "DELETE /v1/facts/{id}",
         "Say that a fact no longer holds.",
         {{"id", Type::Text, "Its id, or the start of that.", required}},
         retractFact},
        {"record_decision",
         "POST /v1/decisions",
         "Record a decision and what it rests on. Every premise has to hold now. It replaces any decision "
         "with that label.",
         {{"label", Type::Text, "A short name for it.", required},
          {"content", Type::Text, "What was decided, and why.", required},
          {"premises", Type::Texts,
           "Each is fact:ID, observation:ID, record:ID, lane:ID or decision:LABEL; or file:PATH, git:PATH or "
           "a URL, to observe now.",
           required}},
         recordDecision},
        {"commit",
         "POST /v1/commits",
         "Name the changes to facts and decisions since the last commit.",
         {{"message", Type::Text, "What they are.", required}},
         commitChanges},
        {"observe",
         "POST /v1/observations",
         "Read a source and keep its fingerprint, to use as the premise observation:ID. Only the roots, "
         "origins, queries and calls that the user has allowed.",
         {{"probe", Type::Text, "The kind of source.", required, probeNames},
          {"target", Type::Text, "A path, a URL, or the name of a connection or a server.", required},
          {"named", Type::Text, "For postgres and mcp: a query or a call that the user has named."},
          {"parameters", Type::Texts, "For postgres: the query's."},
          {"ordered", Type::Flag, "For postgres: the order of the rows counts."},
          {"ignore", Type::Texts, "For file and git: globs to leave out."},
          {"select", Type::Texts, "JSON pointers. Only these parts are compared."},
          {"version", Type::Text, "One JSON pointer or header to compare."},
          {"maxAge", Type::Length, "Such as 10m. It is stale after this long, even if unchanged."},
          {"print", Type::Flag, "Return the very text that was fingerprinted, as `content`."}},
         observeSource},
        {"report_run",
         "POST /v1/runs",
         "Record how a run of a lane ended.",
         {{"lane", Type::Text, "The lane's id.", required},
          {"outcome", Type::Text, "preserved_local is finished but not published.", required,
           allNames<Outcome>},
          {"run", Type::Text, "The run's own id, so that a repeat is one run."},
          {"startedAt", Type::Time, "In RFC 3339."},
          {"endedAt", Type::Time, "By default, now."},
          {"exitCode", Type::Integer, "Its exit status."},
          {"summary", Type::Text, "A sentence about it."},
          {"url", Type::Text, "Where its log is."}},
         reportRun},
    };
}

} // namespace stillgreen
