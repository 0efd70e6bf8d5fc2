#include "core/decisions/entry_state.h"

#include "core/base/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <set>
#include <unordered_map>

namespace stillgreen {
namespace {

const Fact& factIn(const Entry* entry) {
    return *entry->as<Fact>();
}

} // namespace

const Entry* EntryState::EntriesByKey::last(std::string_view key) const {
    const auto position = index.find(key);
    return position ? entries[*position] : nullptr;
}

std::vector<const Entry*> EntryState::EntriesByKey::standing() const {
    std::vector<const Entry*> found;
    for (std::size_t position = entries.size(); position-- > 0;)
        if (!index.isRepeat(position))
            found.push_back(entries[position]);
    return found;
}

EntryState::EntryState(std::vector<EntryPointer> entries, Instant asOf, Instant now)
    : entries_(std::move(entries)), now_(now) {
    // Indexed like the alternatives of `Entry::content`. Commits and audit entries are not needed here.
    const std::array<EntriesByKey*, std::variant_size_v<decltype(Entry::content)>> shelves{
        &facts_, &decisions_, &observations_, &sightings_, nullptr, &approvals_, nullptr};
    for (const EntryPointer& entry : std::views::reverse(entries_))
        if (EntriesByKey* byKey = shelves.at(entry->content.index()); byKey != nullptr && entry->at <= asOf)
            byKey->entries.push_back(entry.get());
    const auto index = [&]<class Content>(EntriesByKey& byKey, std::string Content::*key) {
        if (!std::ranges::is_sorted(byKey.entries, std::ranges::greater{}, &Entry::at))
            std::ranges::stable_sort(byKey.entries, std::ranges::greater{}, &Entry::at);
        byKey.index = IdIndex(byKey.entries, [&](const Entry* entry) -> std::string_view {
            return entry->as<Content>()->*key;
        });
    };
    index(facts_, &Fact::id);
    index(decisions_, &Decision::label);
    index(observations_, &Observation::id);
    index(sightings_, &Sighting::observation);
    index(approvals_, &Approval::id);
    findReplacements();
}

void EntryState::findReplacements() {
    const std::vector<const Entry*>& facts = facts_.entries;
    related_.resize(facts.size());
    using Topic = std::pair<std::string_view, std::string_view>;
    const auto hashOf = [hash = std::hash<std::string_view>()](const Topic& topic) {
        return hash(topic.first) * 31 + hash(topic.second);
    };
    // For each subject and predicate, the position of the oldest entry so far.
    std::unordered_map<Topic, std::uint32_t, decltype(hashOf)> oldest(facts.size(), hashOf);
    for (std::uint32_t position = 0; position < facts.size(); ++position) {
        const Fact& fact = factIn(facts[position]);
        related_[position].newest = position;
        if (const auto [known, isNew] = oldest.try_emplace({fact.subject, fact.predicate}, position);
            !isNew) {
            const std::uint32_t next = std::exchange(known->second, position);
            const Fact& newer = factIn(facts[next]);
            related_[next].older = position;
            related_[position] = {.newest = related_[next].newest,
                                  .replacedBy =
                                      newer.also || newer.retracted ? related_[next].replacedBy : next};
        }
        isLive_.push_back(related_[position].replacedBy == RelatedFacts::none && !fact.retracted &&
                          !facts_.index.isRepeat(position));
    }
}

bool EntryState::restsOnLiveFactsAlone(const Decision& decision) const {
    return !decision.premises.empty() && std::ranges::all_of(decision.premises, [&](const Premise& premise) {
        return premise.kind == PremiseKind::Fact && stands(premise);
    });
}

std::vector<const Entry*> EntryState::liveFacts() const {
    std::vector<const Entry*> live;
    for (std::size_t position = facts_.entries.size(); position-- > 0;)
        if (isLive_[position])
            live.push_back(facts_.entries[position]);
    return live;
}

std::vector<const Entry*> EntryState::liveDecisions() const {
    std::vector<const Entry*> live = decisions_.standing();
    std::erase_if(live, [&](const Entry* entry) { return entry->as<Decision>()->hasEndedBy(now_); });
    return live;
}

std::vector<Premise> EntryState::withIdPrefix(std::string_view prefix) const {
    std::set<Premise> found;
    for (const auto& [byKey, kind] :
         {std::pair{&facts_, PremiseKind::Fact}, {&observations_, PremiseKind::Observation}})
        for (const Entry* entry : byKey->entries)
            if (entry->id().starts_with(prefix))
                found.insert({kind, std::string(entry->id())});
    for (const Entry* entry : decisions_.entries)
        if (const Decision& each = *entry->as<Decision>(); each.id.starts_with(prefix))
            found.insert({PremiseKind::Decision, each.label, each.id});
    return {found.begin(), found.end()};
}

bool EntryState::stands(const Premise& premise) const {
    if (premise.kind == PremiseKind::Fact) {
        const auto position = facts_.index.find(premise.id);
        return position && isLive_[*position];
    }
    const Entry* entry = premise.kind == PremiseKind::Decision ? decision(premise.id) : nullptr;
    return entry != nullptr && !entry->as<Decision>()->hasEndedBy(now_) && entry->id() == premise.version;
}

Finding EntryState::findingFor(const Premise& factOrDecision) const {
    return factOrDecision.kind == PremiseKind::Fact ? findingForFact(factOrDecision.id)
                                                    : findingForDecision(factOrDecision);
}

Finding EntryState::findingForFact(std::string_view id) const {
    const auto position = facts_.index.find(id);
    if (!position)
        return {FindingReason::Missing};
    const Fact& own = factIn(facts_.entries[*position]);
    Finding finding{.reason = FindingReason::Holds,
                    .title = own.subject + ' ' + own.predicate,
                    .was = own.object,
                    .confidence = own.confidence};
    std::vector<std::string> successors;
    for (std::uint32_t next = related_[*position].newest;
         next != RelatedFacts::none && related_[next].replacedBy == RelatedFacts::none;
         next = related_[next].older)
        if (isLive_[next])
            successors.push_back(factIn(facts_.entries[next]).object);
    finding.now = finding.fingerprint = isLive_[*position] ? own.object : listed(successors);
    if (!isLive_[*position]) {
        finding.reason = own.retracted ? FindingReason::Retracted : FindingReason::Replaced;
        finding.changedAt = facts_.entries[own.retracted ? *position : related_[*position].replacedBy]->at;
    }
    return finding;
}

Finding EntryState::findingForDecision(const Premise& premise) const {
    const Entry* entry = decision(premise.id);
    if (entry == nullptr)
        return {FindingReason::Missing};
    const Decision& last = *entry->as<Decision>();
    Finding finding{.reason = FindingReason::Holds,
                    .title = last.label,
                    .was = last.content,
                    .now = last.hasEndedBy(now_) ? "" : last.content,
                    .fingerprint = last.id};
    if (stands(premise))
        return finding;
    finding.reason = last.hasEndedBy(now_) ? FindingReason::Retired : FindingReason::Replaced;
    finding.changedAt = last.until < now_ ? std::max(entry->at, last.until) : entry->at;
    const auto older = std::span(decisions_.entries).subspan(*decisions_.index.find(premise.id));
    const auto version = std::ranges::find(older, premise.version, &Entry::id);
    finding.was = version != older.end() ? (*version)->as<Decision>()->content : "";
    return finding;
}

Result<void> requireDistinctFacts(std::span<const EntryPointer> entries) {
    std::unordered_map<std::string_view, const Fact*> byId;
    for (const EntryPointer& entry : entries) {
        const auto* fact = entry->as<Fact>();
        if (fact == nullptr)
            continue;
        const Fact* first = byId.try_emplace(fact->id, fact).first->second;
        if (first->subject != fact->subject || first->predicate != fact->predicate ||
            first->object != fact->object)
            return fail(ProblemCode::DuplicateId,
                        fmt::format("the fact {} would have the id {}, which {} has",
                                    inQuotes(fact->sentence()), fact->id, inQuotes(first->sentence())),
                        "An id is made from the three parts with | between them. Reword one part.");
    }
    return {};
}

} // namespace stillgreen
