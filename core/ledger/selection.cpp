#include "core/ledger/selection.h"

#include "core/ledger/decoder.h"
#include "core/reconcile/assessment.h"
#include "core/reconcile/hints.h"
#include "core/reconcile/owing.h"

#include <algorithm>
#include <unordered_map>

namespace stillgreen {
namespace {

template <class Value>
void sortWithoutRepeats(std::vector<Value>& values) {
    std::ranges::sort(values);
    values.erase(std::ranges::unique(values).begin(), values.end());
}

class Selector {
public:
    Selector(Store& store, const Interest& interest) : store_(store), interest_(interest) {}

    SelectedEvents select() && {
        selectWholeKinds();
        selectInForce();
        selectRuns();
        selectNewerReceipts();
        sortWithoutRepeats(selected_.sequences);
        sortWithoutRepeats(selected_.reports);
        return std::move(selected_);
    }

private:
    void keep(const RunRow& run) {
        selected_.reports.insert(selected_.reports.end(), run.reports.begin(), run.reports.end());
    }

    Store::EventVisitor keepEvent() {
        return [this](Sequence sequence, std::string_view body) {
            selected_.events.push_back(decoder_.decode(sequence, body));
            selected_.sequences.push_back(sequence);
        };
    }

    void selectWholeKinds() {
        selected_.lanes = interest_.lanes;
        sortWithoutRepeats(selected_.lanes);
        for (const KindRules& rules : eventKinds()) {
            if (rules.lookup == Lookup::All && rules.isAboutLane && !interest_.lanes.empty())
                store_.eventsAbout(rules.kind, selected_.lanes, keepEvent());
            else if (rules.lookup == Lookup::All)
                store_.eventsOfKind(rules.kind, keepEvent());
        }
        if (interest_.lanes.empty())
            selected_.lanes = store_.lanesWithRuns({});
        for (const Event& event : selected_.events) {
            if (const auto* declaration = std::get_if<Declaration>(&event)) {
                greatestEarly_ = std::max(greatestEarly_, declaration->settings.early);
                selected_.lanes.push_back(declaration->lane);
                settings_[declaration->lane].first.push_back(*declaration);
            } else if (const auto* overlay = std::get_if<Overlay>(&event)) {
                greatestEarly_ = std::max(greatestEarly_, overlay->settings->values.early);
                settings_[overlay->lane].second.push_back(*overlay);
            }
        }
        sortWithoutRepeats(selected_.lanes);
    }

    void selectInForce() {
        for (const KindRules& rules : eventKinds())
            if (rules.lookup == Lookup::InForce)
                store_.eventsInForce(rules.kind, selected_.subjectsOf(rules), interest_.from, interest_.to,
                                     keepEvent());
    }

    /// The earliest that any of the lane's settings, from the start of the interest on, could need.
    Instant neededSince(const std::string& id, const RunRow& lastResult) {
        Instant since = relevantSince(lastResult.anchor, lastResult.scheduledAt, greatestEarly_);
        auto& [declarations, overlays] = settings_[id];
        const Lane lane(id, std::move(declarations), {}, {}, std::move(overlays));
        const LaneSettings& first = lane.settingsAt(interest_.from);
        for (const Declaration& each : lane.settingsHistory())
            if (each.at > interest_.from || &each.settings == &first)
                since = std::min(since,
                                 slotRelevantSince(lastResult.anchor, lastResult.scheduledAt, each.settings));
        return since;
    }

    /// Each lane's recent results and its last success, then all that its last result leaves relevant.
    void selectRuns() {
        const std::vector<std::string>& lanes = selected_.lanes;
        std::vector<std::vector<RunRow>> newest(lanes.size());
        store_.newestResults(lanes, interest_.from, recentResults,
                             [&](std::size_t lane, RunRow run) { newest[lane].push_back(std::move(run)); });

        std::vector<RunWindow> windows;
        for (std::size_t lane = 0; lane < lanes.size(); ++lane) {
            std::vector<RunRow>& results = newest[lane];
            std::ranges::stable_sort(results, std::ranges::greater{}, &RunRow::end);
            std::ranges::for_each(std::span(results).first(std::min(results.size(), recentResults)),
                                  [&](const RunRow& run) { keep(run); });
            if (const auto success = std::ranges::find(results, Outcome::Success, &RunRow::outcome);
                success != results.end())
                keep(*success);
            windows.push_back({lanes[lane],
                               results.empty() ? distantPast : neededSince(lanes[lane], results.front()),
                               interest_.to});
        }
        store_.runsIn(windows, [&](std::size_t, const RunRow& run) { keep(run); });
    }

    /// As many of the receipts that supersede the first dashboard as are ever counted.
    void selectNewerReceipts() {
        Instant first = never;
        for (const Event& event : selected_.events)
            if (const auto* dashboard = std::get_if<Dashboard>(&event))
                first = std::min(first, dashboard->observedAt);
        if (first < interest_.from)
            store_.someRunsEnded(selected_.lanes, first, interest_.from, maxNewerReceiptsCounted,
                                 [&](std::size_t, const RunRow& run) { keep(run); });
    }

    Store& store_;
    const Interest& interest_;
    StoredEventDecoder decoder_;
    SelectedEvents selected_;
    std::unordered_map<std::string, std::pair<std::vector<Declaration>, std::vector<Overlay>>> settings_;
    Duration greatestEarly_ = LaneSettings().early;
};

} // namespace

SelectedEvents selectEvents(Store& store, const Interest& interest) {
    return Selector(store, interest).select();
}

bool SelectedEvents::has(Sequence sequence) const {
    return std::ranges::binary_search(reports, sequence) || std::ranges::binary_search(sequences, sequence);
}

std::span<const std::string> SelectedEvents::subjectsOf(const KindRules& rules) const {
    static const std::array<std::string, 1> noSubject;
    return rules.isAboutLane ? std::span<const std::string>(lanes) : noSubject;
}

} // namespace stillgreen
