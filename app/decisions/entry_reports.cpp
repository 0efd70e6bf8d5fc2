#include "app/decisions/audit_trail.h"
#include "app/decisions/commits.h"
#include "app/decisions/deciding.h"
#include "app/decisions/guarding.h"
#include "app/decisions/reports.h"
#include "app/present/phrases.h"
#include "core/base/overloaded.h"
#include "core/base/secrets.h"
#include "core/base/text.h"
#include "core/base/utf8.h"
#include "core/events/probe_json.h"
#include "core/json/array.h"
#include "core/probes/definitions.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace stillgreen {
namespace {

Json storedJson(const Entry& entry) {
    return Json::parse(eventLine(std::make_shared<const Entry>(entry)));
}

/// An entry as it is stored, without its signatures and with its default values filled in.
Json entryJson(const Entry& entry) {
    Json object = storedJson(entry);
    object.erase("signatures");
    if (const auto* fact = entry.as<Fact>())
        object["confidence"] = fact->confidence;
    if (const auto* decision = entry.as<Decision>())
        object["premises"] = json::arrayOf(decision->premises, std::mem_fn(&Premise::reference));
    if (const auto* commit = entry.as<Commit>())
        object["parent"] = textOrNull(commit->parent);
    return object;
}

std::string entryInWords(const Entry& entry) {
    return entry.visit(Overloaded{
        [](const Fact& fact) { return fmt::format("fact:{} ({})", fact.id, fact.sentence()); },
        [](const Decision& decision) {
            return fmt::format("decision:{} ({})", decision.label, shortened(decision.content, 200));
        },
        [](const Observation& each) {
            return fmt::format("observation:{} ({})", each.id, probes::titleOf(each.definition));
        },
        [](const auto& /*other*/) { return std::string(); }});
}

/// A reference to this exact version of the decision, which never matches a later one with the same label.
std::string refOf(const Decision& decision) {
    return Premise{PremiseKind::Decision, decision.label, decision.id}.stored();
}

Page storedEntryPage(const StoredEntry& noted) {
    const Json stored = storedJson(noted.entry);
    std::string_view verb = "Recorded";
    if (stored.contains("retracted"))
        verb = "Retracted";
    else if (stored.contains("retired"))
        verb = "Retired";
    std::vector<Line> lines;
    if (noted.isNew)
        lines.emplace_back(fmt::format("{} {}.", verb, entryInWords(noted.entry)));
    else
        lines.emplace_back(fmt::format("Nothing changed: {} {}.", entryInWords(noted.entry),
                                       verb == "Recorded" ? "stands already" : "had ended already"));
    if (const auto* decision = noted.entry.as<Decision>(); decision != nullptr && !decision->retired) {
        for (const Premise& premise : decision->premises)
            lines.emplace_back("  rests on " + premise.reference(), Tone::Muted);
        if (decision->until < never)
            lines.emplace_back("  retires at " + formatInstant(decision->until), Tone::Muted);
        lines.emplace_back("  guard on " + shellWord(refOf(*decision)), Tone::Muted);
    }
    for (const Entry& old : noted.replaced)
        lines.emplace_back("  replaces " + entryInWords(old), Tone::Muted);
    return Page().paragraph(std::move(lines));
}

Json changesJson(const Changes& changes) {
    Json object{{"from", textOrNull(changes.from)}, {"to", textOrNull(changes.to)}};
    for (const auto& [name, entries] : {std::pair{"added", &changes.added}, {"removed", &changes.removed}}) {
        Json& side = object[name] = {{"facts", Json::array()}, {"decisions", Json::array()}};
        for (const Entry& entry : *entries)
            side[entry.as<Fact>() != nullptr ? "facts" : "decisions"].push_back(entryJson(entry));
    }
    return object;
}

/// A table of every key of a probe's definition. Nothing is shortened, since the user is asked to trust it.
Page::Table definitionTable(const ProbeDefinition& definition) {
    Page::Table table;
    const Json keys = toJson(definition);
    for (const auto& [key, value] : keys.items())
        table.rows.push_back(
            {"  " + key, value.is_string() ? value.get<std::string>() : json::compact(value)});
    return table;
}

} // namespace

Report report(const StoredEntry& noted) {
    return {[&] { return storedEntryPage(noted); },
            [&] {
                Json object = entryJson(noted.entry);
                if (const auto* decision = noted.entry.as<Decision>();
                    decision != nullptr && !decision->retired)
                    object["ref"] = refOf(*decision);
                object["stored"] = noted.isNew;
                object["replaced"] = json::arrayOf(noted.replaced, entryJson);
                return object;
            }};
}

Report report(const FactList& list) {
    return {[&] {
                Page::Table table{{"Id", "Subject", "Predicate", "Object", "Confidence"}};
                for (const Entry& entry : list.facts)
                    if (const auto* fact = entry.as<Fact>())
                        table.rows.push_back({fact->id, fact->subject, fact->predicate, fact->object,
                                              fmt::to_string(fact->confidence)});
                return Page().table(std::move(table)).orIfEmpty("There are no such facts.");
            },
            [&]() -> Json {
                return {{"facts", json::arrayOf(list.facts, entryJson)}, {"total", list.total}};
            }};
}

Report commitReport(const Entry& commit) {
    return {[&] {
                return Page().line(
                    fmt::format("Committed {}: {}", commit.id(), commit.as<Commit>()->message));
            },
            [&] { return entryJson(commit); }};
}

Report report(const CommitLog& log) {
    return {
        [&] {
            Page::Table table{{"Commit", "When", "Message"}};
            for (const EntryPointer& entry : log.commits)
                table.rows.push_back({entry->id(), formatInstant(entry->at), entry->as<Commit>()->message});
            return Page().table(std::move(table)).orIfEmpty("There are no commits.");
        },
        [&]() -> Json {
            return {{"commits", json::arrayOf(log.commits,
                                              [](const EntryPointer& entry) { return entryJson(*entry); })}};
        }};
}

Report report(const Changes& changes) {
    return {[&] {
                std::vector<Line> lines;
                for (const Entry& entry : changes.removed)
                    lines.push_back(Line("- ", Tone::Bad).add(entryInWords(entry)));
                for (const Entry& entry : changes.added)
                    lines.push_back(Line("+ ", Tone::Good).add(entryInWords(entry)));
                const std::string span = fmt::format("from {} to {}", textOr(changes.from, "the beginning"),
                                                     textOr(changes.to, "now"));
                if (lines.empty())
                    return Page().line("Nothing changed " + span + '.');
                return Page().heading("Changes " + span).paragraph(std::move(lines));
            },
            [&] { return changesJson(changes); }};
}

Report report(const probes::Prober::Observed& observed, bool withContent) {
    const Observation& observation = observed.observation;
    return {[&] {
                return Page().line(fmt::format("Recorded {}{}.", entryInWords({{}, observation}),
                                               withPrefix(": ", observation.summary)));
            },
            [&, withContent] {
                Json object = entryJson({observation.observedAt, observation});
                object["strategy"] = nameOf(observation.definition.strategy);
                // JSON holds only text, and a lossy copy would not be what was fingerprinted.
                if (withContent)
                    object["content"] = isUtf8(observed.bytes) ? Json(observed.bytes) : Json();
                if (withContent && object["content"].is_null())
                    object["contentBase64"] = toBase64(observed.bytes);
                return object;
            }};
}

Report report(const TrustReview& trusted) {
    const Observation& observation = trusted.observation;
    return {[&] {
                Page page;
                page.heading(fmt::format("observation:{}, made at {}", observation.id,
                                         formatInstant(observation.observedAt)))
                    .table(definitionTable(observation.definition));
                if (trusted.wasTrusted)
                    return page.line("You trust it already.");
                if (trusted.isTrusted)
                    return page.line("Signed. Checks will now read this source in your name.");
                return page.line("It is not trusted, and will not be probed.");
            },
            [&]() -> Json {
                return {{"id", observation.id},
                        {"definition", toJson(observation.definition)},
                        {"trusted", trusted.isTrusted}};
            }};
}

Report report(const Approval& answered) {
    return {
        [&] {
            std::string request = fmt::format("{}: {}", answered.id, answered.action);
            if (!answered.askedBy.empty())
                request += fmt::format("  (asked by {})", answered.askedBy);
            if (answered.stage == Approval::Stage::Denied)
                return Page().line("Denied " + request).bullets("It stays blocked because", answered.causes);
            return Page()
                .paragraph({"Approved " + request,
                            fmt::format("It may run once, in {}, until {}, if nothing else changes.",
                                        answered.folder, formatInstant(answered.until))})
                .bullets("Although", answered.causes);
        },
        [&] {
            return entryJson({clockNow(), answered});
        }};
}

Report report(const Approvals& approvals) {
    return {[&] {
                Page page;
                for (const Entry& entry : approvals.pending)
                    page.bullets(fmt::format("{}  {}  (in {}, asked at {}{})", entry.id(),
                                             entry.as<Approval>()->action, entry.as<Approval>()->folder,
                                             formatInstant(entry.at),
                                             withPrefix(" by ", entry.as<Approval>()->askedBy)),
                                 entry.as<Approval>()->causes);
                return approvals.pending.empty() ? Page().line("No request is waiting.") : page;
            },
            [&]() -> Json {
                return {{"pending", json::arrayOf(approvals.pending, entryJson)}};
            }};
}

Report report(const AuditTrail& trail) {
    const ChainCheck& chain = trail.chain;
    return {
        [&] {
            if (!chain.fault.empty())
                return Page().line(
                    Line("The audit does not verify", Tone::Bad).add(": " + chain.fault + '.'));
            if (chain.entries == 0)
                return Page().line("The audit is empty.");
            return Page().paragraph(
                {Line("The audit verifies", Tone::Good).add(fmt::format(", up to entry {}.", chain.entries)),
                 "Head: " + chain.head,
                 {"Keep the head elsewhere: only --head can show a cut tail or a rewritten chain.",
                  Tone::Muted}});
        },
        [&]() -> Json {
            return {{"ok", chain.fault.empty()},
                    {"entries", chain.entries},
                    {"head", textOrNull(chain.head)},
                    {"fault", textOrNull(chain.fault)}};
        }};
}

} // namespace stillgreen
