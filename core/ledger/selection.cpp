#include "core/ledger/selection.h"

#include "core/ledger/decoder.h"
#include "core/reconcile/assessment.h"
#include "core/reconcile/hints.h"
#include "core/reconcile/owing.h"

#include <algorithm>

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
        selectStanding();
        selectRuns();
        selectDashboards();
        sortWithoutRepeats(selected_.rest);
        return std::move(selected_);
    }

private:
    void keep(const RunRow& run) {
        selected_.rest.insert(selected_.rest.end(), run.reports.begin(), run.reports.end());
    }

    void selectStanding() {
        for (const EventKind kind :
             {EventKind::Lane, EventKind::Pause, EventKind::Resume, EventKind::Retire, EventKind::Horizon})
            store_.eventsOfKind(kind, decoder_.into(selected_.standing));

        selected_.lanes = interest_.lanes.empty() ? store_.lanesWithRuns({}) : interest_.lanes;
        for (const Event& event : selected_.standing) {
            if (const auto* declaration = std::get_if<Declaration>(&event)) {
                greatestEarly_ = std::max(greatestEarly_, declaration->settings.early);
                if (interest_.lanes.empty())
                    selected_.lanes.push_back(declaration->lane);
            }
        }
        sortWithoutRepeats(selected_.lanes);
        store_.eventsInForce(EventKind::Seen, selected_.lanes, interest_.from, interest_.to,
                             decoder_.into(selected_.standing));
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
                               results.empty() ? distantPast
                                               : relevantSince(results.front().anchor,
                                                               results.front().scheduledAt, greatestEarly_),
                               interest_.to});
        }
        store_.runsIn(windows, [&](std::size_t, const RunRow& run) { keep(run); });
    }

    /// Those in force, and as many of the receipts that supersede the first as are ever counted.
    void selectDashboards() {
        Instant first = never;
        store_.eventsInForce(EventKind::Dashboard, std::array{std::string()}, interest_.from, interest_.to,
                             [&](Sequence sequence, std::string_view body) {
                                 selected_.rest.push_back(sequence);
                                 first = std::min(first, instantOf(decoder_.decode(sequence, body)));
                             });
        if (first < interest_.from)
            store_.someRunsEnded(selected_.lanes, first, interest_.from, maxNewerReceiptsCounted,
                                 [&](std::size_t, const RunRow& run) { keep(run); });
    }

    Store& store_;
    const Interest& interest_;
    StoredEventDecoder decoder_;
    SelectedEvents selected_;
    Duration greatestEarly_ = LaneSettings().early;
};

} // namespace

SelectedEvents selectEvents(Store& store, const Interest& interest) {
    return Selector(store, interest).select();
}

} // namespace stillgreen
