#include "core/ledger/entry_store.h"

#include "core/decisions/audit.h"
#include "core/decisions/entry_state.h"
#include "core/decisions/scope.h"
#include "core/json/tree.h"
#include "core/ledger/appending.h"
#include "core/ledger/prune_plan.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <ranges>
#include <set>

namespace stillgreen {
namespace {

std::vector<EntryPointer> inOrder(const std::map<Sequence, EntryPointer>& found) {
    const auto entries = std::views::values(found);
    return {entries.begin(), entries.end()};
}

} // namespace

Store::EventVisitor EntryStore::into(Found& found) {
    return [this, &found](Sequence sequence, std::string_view body) {
        if (found.contains(sequence))
            return;
        if (EntryPointer entry = seenFrom(scope_, decoder_.decodeAs<EntryPointer>(sequence, body)))
            found.emplace(sequence, std::move(entry));
    };
}

void EntryStore::findAbout(EventKind kind, std::span<const std::string> subjects, Found& found) {
    std::vector<std::string> stored;
    for (const std::string& subject : subjects)
        stored.push_back(qualified(kind == EventKind::Decision ? scope_ : "", subject));
    store_.eventsAbout(kind, stored, into(found));
}

std::vector<EntryPointer> EntryStore::ofKinds(std::initializer_list<EventKind> kinds) {
    Found found;
    for (const EventKind kind : kinds)
        store_.eventsOfKind(kind, [&](Sequence sequence, std::string_view body) {
            if (EntryPointer entry = seenFrom(scope_, decoder_.decodeEntry(sequence, body, kind)))
                found.emplace(sequence, std::move(entry));
        });
    return inOrder(found);
}

std::vector<EntryPointer> EntryStore::readableOfKind(EventKind kind, std::size_t& unreadable) {
    std::vector<EntryPointer> entries;
    store_.eventsOfKind(kind, [&](Sequence sequence, std::string_view body) {
        unreadable +=
            catching([&] { entries.push_back(decoder_.decodeEntry(sequence, body, kind)); }) ? 0 : 1;
    });
    return entries;
}

std::vector<EntryPointer> EntryStore::about(EventKind kind, std::span<const std::string> subjects) {
    Found found;
    findAbout(kind, subjects, found);
    return inOrder(found);
}

std::vector<EntryPointer> EntryStore::withIdPrefix(const std::string& prefix) {
    Found found;
    store_.eventsWithId(std::array{prefix}, into(found));
    return inOrder(found);
}

std::vector<EntryPointer> EntryStore::last(EventKind kind, std::size_t count) {
    Found found;
    store_.lastEvents(kind, count, [&](Sequence sequence, std::string_view body) {
        found.emplace(sequence, decoder_.decodeEntry(sequence, body, kind));
    });
    return inOrder(found);
}

std::pair<EntryPointer, bool> EntryStore::head() {
    // A commit covers the decisions of every scope.
    EntryStore unscoped(store_);
    Found found;
    for (const EventKind kind : {EventKind::Commit, EventKind::Fact, EventKind::Decision})
        store_.lastEvents(kind, 1, unscoped.into(found));
    const std::vector<EntryPointer> entries = inOrder(found);
    const auto commit = std::ranges::find_if(
        entries, [](const EntryPointer& entry) { return entry->as<Commit>() != nullptr; });
    return {commit != entries.end() ? *commit : nullptr,
            !entries.empty() && entries.back()->as<Commit>() == nullptr};
}

std::vector<EntryPointer> EntryStore::reachableFrom(std::vector<Premise> premises) {
    Found found;
    std::set<Premise> met;
    while (!premises.empty()) {
        std::vector<std::string> ids;
        std::vector<std::string> labels;
        for (const Premise& premise : std::exchange(premises, {})) {
            if (premise.kind == PremiseKind::Lane || premise.kind == PremiseKind::Record ||
                !met.insert(premise).second)
                continue;
            if (premise.kind == PremiseKind::Decision || premise.kind == PremiseKind::Unknown)
                labels.push_back(premise.id);
            if (premise.version.empty() && !premise.id.empty())
                ids.push_back(premise.id);
        }
        Found level;
        store_.eventsWithId(ids, into(level));
        std::set<std::string> topics;
        for (const auto& [sequence, entry] : level) {
            if (entry->as<Fact>() != nullptr)
                topics.insert(entry->subject());
            else if (entry->as<Decision>() != nullptr)
                labels.push_back(entry->subject());
        }
        store_.eventsAbout(EventKind::Fact, std::vector(topics.begin(), topics.end()), into(level));
        findAbout(EventKind::Decision, labels, level);

        const EntryState standing(inOrder(level));
        for (const Entry* entry : standing.liveDecisions())
            std::ranges::copy(entry->as<Decision>()->premises, std::back_inserter(premises));
        found.merge(level);
    }
    return inOrder(found);
}

std::vector<EntryPointer> EntryStore::lastSightings(std::span<const std::string> observations, Instant asOf) {
    Found found;
    store_.eventsInForce(EventKind::Sighting, observations, asOf, asOf, into(found));
    return inOrder(found);
}

void EntryStore::requireKeptAt(Instant asOf) {
    if (const auto pruned = horizonIn(store_).decisionsBefore; pruned && asOf < *pruned)
        throw Refusal(prunedProblem(asOf, *pruned));
}

Entry EntryStore::add(Entry entry) {
    // A retraction is a copy of an earlier entry, so it must lose that one's actor even if it gets no other.
    // An approval names who answered it in any case.
    if (!actor_.empty() || entry.as<Approval>() == nullptr) {
        Event attributed = std::make_shared<const Entry>(std::move(entry));
        attribute(attributed, actor_);
        entry = *std::get<EntryPointer>(attributed);
    }
    const auto stored = std::make_shared<Entry>(qualified(scope_, entry));
    orRefuse(requireValid(*stored));
    Found related;
    store_.eventsInForce(kindOf(EntryPointer(stored)), std::array{stored->subject()}, never, never,
                         into(related));
    for (const auto& [sequence, other] : related)
        entry.at = std::max(entry.at, other->at);
    stored->at = entry.at;
    append(stored);
    return entry;
}

void EntryStore::audit(AuditEvent event, Json details, Instant at) {
    if (!scope_.empty())
        details["scope"] = scope_;
    const std::vector<EntryPointer> before = last(EventKind::Audit, 1);
    append(nextInChain(before.empty() ? nullptr : before.front().get(), event, json::canonical(details), at));
}

void EntryStore::append(const EntryPointer& entry) {
    storeEvent(store_, entry, eventLine(entry));
}

} // namespace stillgreen
