#include "app/lanes/comparison.h"

#include "app/present/answers.h"
#include "app/present/lane_words.h"
#include "core/base/id_index.h"
#include "core/base/text.h"
#include "core/json/array.h"

#include <fmt/core.h>

#include <algorithm>

namespace stillgreen {
namespace {

/// Matches the items of two lists by id, and calls `visit(old, current)` for each id. The side that lacks the
/// id is null.
template <class Item, class Id, class Visit>
void pairUp(const std::vector<Item>& before, const std::vector<Item>& after, Id idOf, Visit visit) {
    const IdIndex earlier(before, idOf);
    std::vector<bool> kept(before.size());
    for (const Item& item : after) {
        const auto position = earlier.find(std::invoke(idOf, item));
        if (position)
            kept[*position] = true;
        visit(position ? &before[*position] : nullptr, &item);
    }
    for (std::size_t position = 0; position < before.size(); ++position)
        if (!kept[position])
            visit(&before[position], nullptr);
}

/// Whether two runs are the same evidence. An export may have left out the text of one of them.
bool isSameEvidence(const Run& one, const Run& other) {
    const auto facts = [](const Run& run) {
        return std::tie(run.id, run.startedAt, run.endedAt, run.outcome, run.scheduledAt, run.validUntil,
                        run.exitCode, run.host, run.metrics, run.recordId, run.recordHasErrors);
    };
    return facts(one) == facts(other);
}

Change changeBetween(const LaneVerdict& before, Instant beforeAt, const LaneVerdict& after, Instant afterAt) {
    if (before.state() != after.state())
        return Change::State;
    const bool haveRuns = before.deciding != nullptr && after.deciding != nullptr;
    const bool sameRun =
        haveRuns ? isSameEvidence(*before.deciding, *after.deciding) : before.deciding == after.deciding;
    const bool sameReason = before.reason == after.reason && before.dueAt == after.dueAt;
    const bool sameLabel = before.lane->labelAt(beforeAt) == after.lane->labelAt(afterAt);
    return sameRun && sameReason && sameLabel ? Change::None : Change::Evidence;
}

void compareRecords(const RecordSet& before, const RecordSet& after, Comparison& comparison) {
    if (&before == &after)
        return;
    pairUp(before.records, after.records, &Record::id, [&](const Record* old, const Record* current) {
        if (old == nullptr)
            comparison.addedRecords.push_back(current->id);
        else if (current == nullptr)
            comparison.removedRecords.push_back(old->id);
        else if (*old != *current)
            comparison.editedRecords.push_back(current->id);
    });
}

Line sideLine(const std::optional<LaneVerdict>& verdict, const Times& times) {
    if (!verdict)
        return {"(no such lane)", Tone::Muted};
    return stateLine(verdict->reason).add(": " + laneDetail(*verdict, times));
}

Page comparisonPage(const Comparison& comparison) {
    const auto bothSides = [&](const char* name, auto describe) {
        return std::vector<Line>{name, describe(comparison.before), describe(comparison.after)};
    };
    Page page;
    page.table(
        {{"", "Before", "After"},
         {bothSides("Source", [](const Status& side) { return side.source; }),
          bothSides("As of", [](const Status& side) { return side.times.full(side.assessment.asOf); }),
          bothSides("Naive", [](const Status& side) { return nameOf(side.assessment.naive); }),
          bothSides("Recency-only", [](const Status& side) { return nameOf(side.assessment.recencyOnly()); }),
          bothSides("Governed", [](const Status& side) {
              return Line(standingInWords(side.assessment.standing), toneOf(side.assessment.standing));
          })}});

    Page::Table lanes{{"Lane", "Before", "After"}};
    for (const Comparison::LanePair& pair : comparison.lanes)
        if (pair.change != Change::None)
            lanes.rows.push_back({comparison.labelOf(pair), sideLine(pair.before, comparison.before.times),
                                  sideLine(pair.after, comparison.after.times)});

    return page.table(std::move(lanes))
        .bullets("Records", comparison.recordChanges())
        .line(comparison.summary());
}

Json sideJson(const Status& side) {
    return {{"source", side.source},
            {"asOf", toJson(side.assessment.asOf)},
            {"naiveVerdict", nameOf(side.assessment.naive)},
            {"recencyVerdict", nameOf(side.assessment.recencyOnly())},
            {"governedVerdict", nameOf(side.assessment.standing)},
            {"standing", nameOf(side.assessment.standing)}};
}

Json comparisonJson(const Comparison& comparison) {
    const auto pairJson = [&](const Comparison::LanePair& pair) -> Json {
        Json json{
            {"id", pair.id()}, {"change", nameOf(pair.change)}, {"before", nullptr}, {"after", nullptr}};
        if (pair.before)
            json["before"] = laneJson(*pair.before, comparison.before.times);
        if (pair.after)
            json["after"] = laneJson(*pair.after, comparison.after.times);
        return json;
    };
    return {{"differs", comparison.differs()},
            {"before", sideJson(comparison.before)},
            {"after", sideJson(comparison.after)},
            {"lanes", json::arrayOf(std::span(comparison.lanes).first(comparison.changedLanes()), pairJson)},
            {"records",
             {{"added", comparison.addedRecords},
              {"removed", comparison.removedRecords},
              {"edited", comparison.editedRecords}}}};
}

std::vector<Comparison::LanePair> pairLanes(const Assessment& before, const Assessment& after) {
    std::vector<Comparison::LanePair> lanes;
    const auto idOf = [](const LaneVerdict& verdict) -> std::string_view { return verdict.lane->id(); };
    pairUp(before.lanes, after.lanes, idOf, [&](const LaneVerdict* old, const LaneVerdict* current) {
        if (old == nullptr)
            lanes.push_back({Change::Added, std::nullopt, *current});
        else if (current == nullptr)
            lanes.push_back({Change::Removed, *old, std::nullopt});
        else
            lanes.push_back({changeBetween(*old, before.asOf, *current, after.asOf), *old, *current});
    });
    std::ranges::stable_sort(lanes, {}, &Comparison::LanePair::change);
    return lanes;
}

} // namespace

const std::string& Comparison::labelOf(const LanePair& pair) const {
    if (pair.after)
        return pair.after->lane->labelAt(after.assessment.asOf);
    return pair.before->lane->labelAt(before.assessment.asOf);
}

std::size_t Comparison::changedLanes() const {
    return lanes.size() - std::ranges::count(lanes, Change::None, &LanePair::change);
}

std::string Comparison::summary() const {
    const std::size_t sameState = std::ranges::count(lanes, Change::Evidence, &LanePair::change);
    if (!differs())
        return "Nothing changed.";
    const std::string changed =
        fmt::format("{} of {} changed state", changedLanes() - sameState, counted(lanes.size(), "lane"));
    if (sameState == 0)
        return changed + '.';
    return fmt::format("{}; {} kept it on other evidence.", changed, sameState);
}

std::vector<std::string> Comparison::recordChanges() const {
    std::vector<std::string> lines;
    for (const auto& [verb, ids] :
         {std::pair{"Added", &addedRecords}, {"Removed", &removedRecords}, {"Edited", &editedRecords}})
        if (!ids->empty())
            lines.push_back(fmt::format("{}: {}", verb, listed(*ids)));
    return lines;
}

bool Comparison::differs() const {
    const bool verdictsDiffer = before.assessment.naive != after.assessment.naive ||
                                before.assessment.recencyOnly() != after.assessment.recencyOnly();
    const bool recordsDiffer = !addedRecords.empty() || !removedRecords.empty() || !editedRecords.empty();
    return changedLanes() > 0 || verdictsDiffer || recordsDiffer;
}

Result<Comparison> compare(const Workspace& before, const StatusQuery& beforeQuery, const Workspace& after,
                           const StatusQuery& afterQuery) {
    Comparison comparison;
    comparison.before = TRY(statusOf(before, beforeQuery));
    comparison.after = TRY(statusOf(after, afterQuery));
    comparison.lanes = pairLanes(comparison.before.assessment, comparison.after.assessment);
    if (before.snapshot() != nullptr && after.snapshot() != nullptr)
        compareRecords(*before.snapshot()->records(), *after.snapshot()->records(), comparison);
    return comparison;
}

Report report(const Comparison& comparison) {
    return {[&] { return comparisonPage(comparison); }, [&] { return comparisonJson(comparison); }};
}

} // namespace stillgreen
