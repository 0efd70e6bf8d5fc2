#include "app/workspace/comparison.h"
#include "app/workspace/reports/shapes.h"
#include "app/workspace/words/answers.h"
#include "app/workspace/words/lanes.h"

#include "core/json/array.h"

namespace stillgreen {
namespace {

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

    page.table(std::move(lanes)).bullets("Records", comparison.recordChanges()).line(comparison.summary());
    return page;
}

Json sideJson(const Status& side) {
    return {{"source", side.source},
            {"asOf", toJson(side.assessment.asOf)},
            {"naiveVerdict", nameOf(side.assessment.naive)},
            {"recencyVerdict", nameOf(side.assessment.recencyOnly())},
            {"governedVerdict", nameOf(side.assessment.governed())},
            {"standing", nameOf(side.assessment.standing)}};
}

Json comparisonJson(const Comparison& comparison) {
    const auto pairJson = [&](const Comparison::LanePair& pair) -> Json {
        return {{"id", pair.id()},
                {"change", nameOf(pair.change)},
                {"before", pair.before ? laneJson(*pair.before, comparison.before.times) : Json()},
                {"after", pair.after ? laneJson(*pair.after, comparison.after.times) : Json()}};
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

} // namespace

Report report(const Comparison& comparison) {
    return {[&] { return comparisonPage(comparison); }, [&] { return comparisonJson(comparison); }};
}

} // namespace stillgreen
