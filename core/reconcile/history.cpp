#include "core/reconcile/history.h"

#include "core/reconcile/assessment.h"

#include <algorithm>
#include <set>

namespace stillgreen {
namespace {

/// One thing that the two answers depend on, changing.
struct Step {
    enum class Kind { Trouble, RedLastResult, Dashboard };

    Instant at;
    Kind kind = Kind::Dashboard;
    std::size_t lane = 0;
    bool begins = false;
};

LaneHistory follow(const Lane& lane, std::size_t index, Instant from, Instant to, std::vector<Step>& steps) {
    LaneHistory history{&lane};
    std::optional<Reason> reason;
    bool inTrouble = false;
    bool red = false;
    const auto note = [&](Instant at, Step::Kind kind, bool& was, bool is) {
        if (std::exchange(was, is) != is)
            steps.push_back({at, kind, index, is});
    };

    for (Instant at = from; at <= to;) {
        const auto verdict = lane.existsAt(at) ? std::optional(judge(lane, at)) : std::nullopt;
        if (const auto now = verdict ? std::optional(verdict->reason) : std::nullopt;
            std::exchange(reason, now) != now)
            history.changes.push_back({at, now});
        note(at, Step::Kind::Trouble, inTrouble, verdict && isTrouble(verdict->state()));
        note(at, Step::Kind::RedLastResult, red, verdict && !lastResultLooksGreen(lane, at));
        at = std::min(lane.eventAfter(at), verdict ? verdict->reasonHoldsUntil : never);
    }
    return history;
}

std::vector<FalseGreen> falseGreenSpans(const Fleet& fleet, std::vector<Step> steps, Instant to) {
    std::ranges::sort(steps, {}, &Step::at);
    std::vector<FalseGreen> spans;
    std::set<std::size_t> inTrouble;
    std::set<std::size_t> involved;
    std::ptrdiff_t redLastResults = 0;
    std::optional<Instant> began;
    const auto close = [&](Instant at, bool ongoing) {
        FalseGreen& span = spans.emplace_back(FalseGreen{.span = {*began, at}, .ongoing = ongoing});
        for (const std::size_t lane : involved)
            span.lanes.push_back(fleet.lanes[lane].id());
        began.reset();
    };

    for (auto step = steps.begin(); step != steps.end();) {
        const Instant at = step->at;
        std::vector<std::size_t> entered;
        for (; step != steps.end() && step->at == at; ++step) {
            if (step->kind == Step::Kind::RedLastResult)
                redLastResults += step->begins ? 1 : -1;
            else if (step->kind == Step::Kind::Trouble && step->begins)
                entered.push_back(step->lane);
            else if (step->kind == Step::Kind::Trouble)
                inTrouble.erase(step->lane);
        }
        inTrouble.insert(entered.begin(), entered.end());

        const Dashboard* dashboard = fleet.dashboardAt(at);
        const bool looksGreen =
            dashboard != nullptr ? dashboard->verdict == Verdict::Healthy : redLastResults == 0;
        if (!looksGreen || inTrouble.empty()) {
            if (began)
                close(at, false);
        } else if (began) {
            involved.insert(entered.begin(), entered.end());
        } else {
            began = at;
            involved = inTrouble;
        }
    }
    if (began)
        close(to, true);
    return spans;
}

} // namespace

History historyOf(const Fleet& fleet, Instant from, Instant to, std::span<const std::string> only) {
    History history{from, to};
    std::vector<Step> steps;
    for (std::size_t index = 0; index < fleet.lanes.size(); ++index) {
        const Lane& lane = fleet.lanes[index];
        if (!only.empty() && std::ranges::find(only, lane.id()) == only.end())
            continue;
        if (LaneHistory followed = follow(lane, index, from, to, steps); !followed.changes.empty())
            history.lanes.push_back(std::move(followed));
    }
    for (const Dashboard& dashboard : fleet.dashboards)
        if (dashboard.observedAt > from && dashboard.observedAt <= to)
            steps.push_back({dashboard.observedAt});
    history.falseGreen = falseGreenSpans(fleet, std::move(steps), to);
    return history;
}

} // namespace stillgreen
