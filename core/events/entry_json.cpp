#include "core/events/entry_json.h"

#include "core/base/text.h"
#include "core/json/array.h"
#include "core/json/tree.h"
#include "core/time/duration.h"

#include <nlohmann/json.hpp>

namespace stillgreen {
namespace {

using json::Value;

/// Visits each key of a definition with its member, so that reading and writing cannot part ways.
void forEachKey(const auto& visit) {
    using Own = ProbeDefinition;
    visit("probe", &Own::probe);
    visit("target", &Own::target);
    visit("root", &Own::root);
    visit("ignore", &Own::ignore);
    visit("named", &Own::named);
    visit("query", &Own::query);
    visit("parameters", &Own::parameters);
    visit("ordered", &Own::ordered);
    visit("resource", &Own::resource);
    visit("tool", &Own::tool);
    visit("arguments", &Own::arguments);
    visit("strategy", &Own::strategy);
    visit("select", &Own::select);
    visit("version", &Own::version);
    visit("maxAge", &Own::maxAge);
    visit("by", &Own::by);
    visit("until", &Own::until);
    visit("timeout", &Own::timeout);
    visit("maxFileBytes", &Own::maxFileBytes);
    visit("maxBytes", &Own::maxBytes);
    visit("maxEntries", &Own::maxEntries);
    visit("restricted", &Own::restricted);
}

template <class Member>
Json encode(const Member& member) {
    if constexpr (Named<Member>)
        return nameOf(member);
    else if constexpr (std::is_same_v<Member, Instant>)
        return toJson(member);
    else if constexpr (std::is_same_v<Member, Duration> || std::is_same_v<Member, std::optional<Duration>>)
        return formatDuration(*std::optional<Duration>(member));
    else
        return member;
}

std::vector<std::string> texts(const Value& value) {
    return value.list([](const Value& item) { return std::string(item.textOrEmpty()); });
}

template <class Member>
Member decode(const Value& value) {
    if constexpr (Named<Member>)
        return value.choice<Member>();
    else if constexpr (std::is_same_v<Member, Instant>)
        return value.instant();
    else if constexpr (std::is_same_v<Member, std::string>)
        return value.string();
    else if constexpr (std::is_same_v<Member, std::vector<std::string>>)
        return texts(value);
    else if constexpr (std::is_same_v<Member, bool>)
        return value.boolean();
    else if constexpr (std::is_same_v<Member, std::int64_t>)
        return value.integer();
    else
        return value.duration();
}

std::string textAt(const Value& value, std::string_view key) {
    return std::string(value.textAt(key));
}

Fact readFact(const Value& value) {
    value.allowKeys(
        {"type", "at", "id", "subject", "predicate", "object", "confidence", "also", "retracted"});
    Fact fact{textAt(value, "id"),
              value.at("subject").string(),
              value.at("predicate").string(),
              value.at("object").string(),
              value.maybe("confidence", &Value::number).value_or(1),
              value.flagAt("also"),
              value.flagAt("retracted")};
    if (fact.id.empty())
        fact.id = fact.ownId();
    return fact;
}

Premise readPremise(const Value& value) {
    Premise premise = Premise::fromStored(value.text());
    if (premise.kind == PremiseKind::Unknown)
        value.refuse("expected a premise such as fact:ID or lane:ID, found " + inQuotes(value.text()));
    return premise;
}

Decision readDecision(const Value& value) {
    value.allowKeys({"type", "at", "id", "label", "content", "premises", "retired"});
    Decision decision{textAt(value, "id"), value.at("label").string(), value.at("content").string(),
                      value.at("premises").list(readPremise), value.flagAt("retired")};
    if (decision.id.empty())
        decision.id = decision.ownId();
    return decision;
}

Observation readObservation(const Value& value) {
    value.allowKeys({"type", "at", "id", "observedAt", "definition", "fingerprint", "summary", "signatures",
                     "retracted"});
    return {value.at("id").string(),
            value.at("observedAt").instant(),
            readProbeDefinition(value.at("definition")),
            textAt(value, "fingerprint"),
            textAt(value, "summary"),
            value.maybe("signatures", texts).value_or(std::vector<std::string>()),
            value.flagAt("retracted")};
}

decltype(Entry::content) readContent(const Value& value, EventKind kind) {
    switch (kind) {
    case EventKind::Fact: return readFact(value);
    case EventKind::Decision: return readDecision(value);
    case EventKind::Observation: return readObservation(value);
    case EventKind::Sighting:
        value.allowKeys({"type", "at", "observation", "answer", "changedAt"});
        return Sighting{value.at("observation").string(), value.at("answer").choice<Answer>(),
                        value.maybe("changedAt", &Value::instant)};
    case EventKind::Commit:
        value.allowKeys({"type", "at", "id", "message", "parent"});
        return Commit{value.at("id").string(), value.at("message").string(), textAt(value, "parent")};
    case EventKind::Approval:
        value.allowKeys(
            {"type", "at", "id", "binding", "stage", "action", "folder", "causes", "by", "until"});
        return Approval{value.at("id").string(),
                        value.at("binding").string(),
                        value.at("stage").choice<Approval::Stage>(),
                        textAt(value, "action"),
                        textAt(value, "folder"),
                        texts(value.at("causes")),
                        textAt(value, "by"),
                        value.maybe("until", &Value::instant).value_or(never)};
    default:
        value.allowKeys({"type", "at", "number", "event", "details", "previous", "hash"});
        return AuditRecord{value.at("number").integer(), value.at("event").choice<AuditEvent>(),
                           json::canonical(value.at("details")), textAt(value, "previous"),
                           value.at("hash").string()};
    }
}

// In each of these a null stands for a default, and is left out.
Json flag(bool isSet) {
    return isSet ? Json(true) : Json();
}

Json membersOf(const Fact& fact) {
    return {{"id", fact.id},
            {"subject", fact.subject},
            {"predicate", fact.predicate},
            {"object", fact.object},
            {"confidence", fact.confidence != 1 ? Json(fact.confidence) : Json()},
            {"also", flag(fact.also)},
            {"retracted", flag(fact.retracted)}};
}

Json membersOf(const Decision& decision) {
    return {{"id", decision.id},
            {"label", decision.label},
            {"content", decision.content},
            {"premises", json::arrayOf(decision.premises, std::mem_fn(&Premise::stored))},
            {"retired", flag(decision.retired)}};
}

Json membersOf(const Observation& observation) {
    return {{"id", observation.id},
            {"observedAt", toJson(observation.observedAt)},
            {"definition", toJson(observation.definition)},
            {"fingerprint", textOrNull(observation.fingerprint)},
            {"summary", textOrNull(observation.summary)},
            {"signatures", observation.signatures},
            {"retracted", flag(observation.retracted)}};
}

Json membersOf(const Sighting& sighting) {
    return {{"observation", sighting.observation},
            {"answer", nameOf(sighting.answer)},
            {"changedAt", toJson(sighting.changedAt)}};
}

Json membersOf(const Commit& commit) {
    return {{"id", commit.id}, {"message", commit.message}, {"parent", textOrNull(commit.parent)}};
}

Json membersOf(const Approval& approval) {
    return {{"id", approval.id},
            {"binding", approval.binding},
            {"stage", nameOf(approval.stage)},
            {"action", approval.action},
            {"folder", approval.folder},
            {"causes", approval.causes},
            {"by", textOrNull(approval.by)},
            {"until", toJson(unlessNever(approval.until))}};
}

Json membersOf(const AuditRecord& record) {
    return {{"number", record.number},
            {"event", nameOf(record.event)},
            {"details", nlohmann::json::parse(record.details)},
            {"previous", textOrNull(record.previous)},
            {"hash", record.hash}};
}

} // namespace

EntryPointer readEntry(const Value& value, EventKind kind) {
    const Instant at = value.at("at").instant();
    return std::make_shared<const Entry>(Entry{at, readContent(value, kind)});
}

EventKind kindOf(const Entry& entry) {
    // The last kinds are those of an entry's content, in its order.
    static_assert(static_cast<std::size_t>(EventKind::Fact) + std::variant_size_v<decltype(Entry::content)> ==
                  allNames<EventKind>.size());
    return static_cast<EventKind>(static_cast<std::size_t>(EventKind::Fact) + entry.content.index());
}

Json toJson(const Entry& entry) {
    Json line{{"type", nameOf(kindOf(entry))}, {"at", toJson(entry.at)}};
    Json members = std::visit([](const auto& each) { return membersOf(each); }, entry.content);
    for (const auto& [key, member] : members.items())
        if (!member.is_null())
            line[key] = std::move(member);
    return line;
}

Json toJson(const ProbeDefinition& definition) {
    const ProbeDefinition usual;
    Json object = Json::object();
    forEachKey([&](const char* key, auto member) {
        if (definition.*member != usual.*member)
            object[key] = encode(definition.*member);
    });
    return object;
}

ProbeDefinition readProbeDefinition(const Value& value) {
    ProbeDefinition definition;
    forEachKey([&]<class Member>(const char* key, Member ProbeDefinition::*member) {
        if (auto given = value.maybe(key, decode<Member>))
            definition.*member = std::move(*given);
    });
    return definition;
}

} // namespace stillgreen
