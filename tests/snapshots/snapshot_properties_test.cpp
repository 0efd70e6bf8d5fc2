#include "core/reconcile/assessment.h"
#include "core/reconcile/history.h"
#include "snapshots/diagnostic/draft.h"
#include "snapshots/diagnostic/writer.h"
#include "tests/support/properties.h"
#include "tests/support/values.h"

#include <set>

namespace stillgreen {
namespace {

/// A coarse grid, so that due times, receipts and expiries often coincide.
Instant anyInstant() {
    return at("06:00") + anyInt(0, 12) * 10min + anyOf({0ms, 0ms, 0ms, 1ms, -1ms});
}

Snapshot anySnapshot() {
    const Instant asOf = anyInstant();
    SnapshotDraft draft("Healthy?", asOf);
    for (int lane = anyInt(1, 4); lane > 0; --lane) {
        const std::string id = "lane-" + std::to_string(lane);
        draft.addLane({id, id, anyInstant()});
        std::set<Instant> ends;
        for (int count = anyInt(0, 4); count > 0; --count)
            ends.insert(anyInstant());
        for (const Instant end : ends) {
            const Outcome outcome =
                anyOf({Outcome::Success, Outcome::Success, Outcome::Failed, Outcome::PreservedLocal});
            Record record =
                receiptRecord({.lane = id, .endedAt = end, .outcome = outcome}, id, anyInstant() + 30min);
            if (oneIn(8))
                record.claims.push_back({"Unsourced."});
            draft.addReceipt(std::move(record));
        }
    }
    const Dashboard dashboard{
        "Board", anyOf({Verdict::Healthy, Verdict::Attention}), std::min(asOf, anyInstant()), {anyInstant()}};
    return orRefuse(std::move(draft).finish(dashboard, "A dashboard."));
}

std::vector<LaneState> statesOf(const Snapshot& snapshot, Instant asOf) {
    std::vector<LaneState> states;
    for (const LaneVerdict& verdict : assess(snapshot.fleet(), asOf).lanes)
        states.push_back(verdict.state());
    return states;
}

auto answersOf(const Snapshot& snapshot) {
    const Assessment assessment = assess(snapshot.fleet(), snapshot.scenario().asOf);
    std::vector<std::pair<Reason, std::string>> lanes;
    for (const LaneVerdict& verdict : assessment.lanes)
        lanes.emplace_back(verdict.reason, verdict.deciding != nullptr ? verdict.deciding->recordId : "");
    return std::tuple(assessment.naive, assessment.recencyOnly(), assessment.standing, assessment.holdsUntil,
                      lanes);
}

Snapshot withoutItsFuture(const Snapshot& snapshot) {
    Scenario scenario = snapshot.scenario();
    std::erase_if(scenario.receipts,
                  [&](const Scenario::Receipt& each) { return each.observedAt > scenario.asOf; });
    return orRefuse(Snapshot::from(scenario, snapshot.records()->records));
}

TEST(SnapshotProperty, ShufflingReceiptsOrRecordsChangesNoVerdict) {
    checkProperty(200, [] {
        const Snapshot snapshot = anySnapshot();
        Scenario scenario = snapshot.scenario();
        std::vector<Record> records = snapshot.records()->records;
        shuffle(scenario.receipts);
        shuffle(records);
        require(answersOf(orRefuse(Snapshot::from(scenario, records))) == answersOf(snapshot),
                "the same answers");
    });
}

TEST(SnapshotProperty, NothingAfterTheInstantChangesIt) {
    checkProperty(200, [] {
        const Snapshot snapshot = anySnapshot();
        require(answersOf(withoutItsFuture(snapshot)) == answersOf(snapshot), "the same answers");
    });
}

TEST(SnapshotProperty, AnExportVerifiesAndExportsToItself) {
    checkProperty(200, [] {
        const Snapshot snapshot = anySnapshot();
        const Instant asOf = std::max(anyInstant(), snapshot.scenario().summary.observedAt);
        const std::string text = snapshotText(snapshot, asOf);
        require(snapshotText(*opened(text).snapshot(), asOf) == text, "the same text");
    });
}

TEST(SnapshotProperty, StatesHoldUntilExactlyHoldsUntil) {
    checkProperty(300, [] {
        const Snapshot snapshot = withoutItsFuture(anySnapshot());
        const Instant asOf = snapshot.scenario().asOf;
        const Instant until = assess(snapshot.fleet(), asOf).holdsUntil;
        require(statesOf(snapshot, until - tick) == statesOf(snapshot, asOf), "the same just before");
        require(until == never || statesOf(snapshot, until) != statesOf(snapshot, asOf), "different at it");
    });
}

TEST(SnapshotProperty, FalseGreenSpansAreExactlyWhereTheAnswersPart) {
    checkProperty(100, [] {
        const Snapshot snapshot = anySnapshot();
        const History history = historyOf(*snapshot.fleet(), at("05:00"), at("10:00"));
        for (Instant grid = at("05:50"); grid < at("09:00"); grid += 10min) {
            for (Instant instant = grid - 2ms; instant <= grid + 2ms; instant += tick) {
                const bool inSpan = std::ranges::any_of(
                    history.falseGreen, [&](const FalseGreen& each) { return each.span.contains(instant); });
                require(inSpan == assess(snapshot.fleet(), instant).isFalseGreen(), formatInstant(instant));
            }
        }
    });
}

} // namespace
} // namespace stillgreen
