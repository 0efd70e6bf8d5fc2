#include "core/reconcile/false_green.h"

#include <algorithm>
#include <ranges>

namespace stillgreen {
namespace {

/// A change in something that a finding depends on.
struct Step {
    enum class Kind { Reason, Settings, LastResult, Dashboard, Abandonment };

    Instant at;
    Kind kind = Kind::Dashboard;
    std::size_t subject = 0; ///< A position among the history's lanes, or among the fleet's dashboards.
    std::optional<Reason> reason;
};

void addLaneSteps(const History& history, std::vector<Step>& steps) {
    for (std::size_t lane = 0; const LaneHistory& each : history.lanes) {
        for (const auto& [at, reason] : each.changes)
            steps.push_back({at, Step::Kind::Reason, lane, reason});
        for (const Instant at : each.lastResultFlips)
            steps.push_back({at, Step::Kind::LastResult, lane});
        for (const Declaration& settings : each.lane->settingsHistory())
            if (history.hasDashboard && settings.at > history.from && settings.at <= history.to)
                steps.push_back({settings.at, Step::Kind::Settings, lane});
        ++lane;
    }
}

void addDashboardSteps(const History& history, const Fleet& fleet, std::vector<Step>& steps) {
    std::map<std::string_view, Instant> replacedAt;
    for (const Dashboard& dashboard : std::views::reverse(fleet.dashboards)) {
        if (dashboard.observedAt > history.to)
            continue;
        const std::size_t position = &dashboard - fleet.dashboards.data();
        Instant& next = replacedAt.try_emplace(dashboard.name, history.to + tick).first->second;
        if (next > history.from)
            steps.push_back({std::max(dashboard.observedAt, history.from), Step::Kind::Dashboard, position});
        if (const Instant at = abandonedAt(dashboard); at > history.from && at < next)
            steps.push_back({at, Step::Kind::Abandonment, position});
        next = dashboard.observedAt;
    }
}

/// Collects false-green spans, each with every lane that was in trouble under it.
class SpanCollector {
public:
    bool isOpen() const { return began_.has_value(); }
    void open(Instant at) { began_ = began_.value_or(at); }
    void involve(std::size_t lane) { involved_.insert(lane); }

    void close(const History& history, Instant at, bool ongoing = false) {
        if (!began_)
            return;
        FalseGreen& span = spans.emplace_back(FalseGreen{.span = {*began_, at}, .ongoing = ongoing});
        for (const std::size_t lane : std::exchange(involved_, {}))
            span.lanes.push_back(history.lanes[lane].lane->id());
        began_.reset();
    }

    std::vector<FalseGreen> spans;

private:
    std::optional<Instant> began_;
    std::set<std::size_t> involved_;
};

/// Goes through the steps in time order, and compares the lanes with the dashboards after each instant.
class FalseSpanFinder {
public:
    FalseSpanFinder(History& history, const Fleet& fleet)
        : history_(history), fleet_(fleet), lanes_(history.lanes.size()) {}

    void find(std::span<const Lane* const> others) {
        if (history_.hasDashboard) {
            for (const LaneHistory& each : history_.lanes)
                positions_.emplace(each.lane->id(), positions_.size());
            for (const Lane* lane : others)
                if (lane->existsAt(history_.to))
                    judge_.setLane(ComparedLane::of(*lane, history_.to, std::nullopt));
        }
        std::vector<Step> steps;
        addLaneSteps(history_, steps);
        addDashboardSteps(history_, fleet_, steps);
        std::ranges::sort(steps, {},
                          [](const Step& step) { return std::tie(step.at, step.kind, step.subject); });
        for (auto step = steps.begin(); step != steps.end();) {
            const Instant at = step->at;
            for (; step != steps.end() && step->at == at; ++step)
                take(*step);
            if (newest_.empty())
                compareWithLastResults(at);
            else
                compareWithDashboards(at);
            newlyInTrouble_.clear();
        }
        finish();
    }

private:
    struct LaneNow {
        std::optional<Reason> reason;
        bool lastResultIsRed = false;
    };

    struct DashboardSpans {
        SpanCollector falseGreen;
        std::vector<Span> falseRed; ///< An open span ends `never`.
        Instant comparedAt = never;
    };

    void take(const Step& step) {
        switch (step.kind) {
        case Step::Kind::Reason:
            lanes_[step.subject].reason = step.reason;
            if (step.reason && isTrouble(stateOf(*step.reason)))
                newlyInTrouble_.push_back(*inTrouble_.insert(step.subject).first);
            else
                inTrouble_.erase(step.subject);
            return tellJudge(step);
        case Step::Kind::Settings: return tellJudge(step);
        case Step::Kind::LastResult: {
            bool& isRed = lanes_[step.subject].lastResultIsRed;
            isRed = !isRed;
            redLastResults_ += isRed ? 1 : -1;
            return;
        }
        case Step::Kind::Dashboard:
            newest_[fleet_.dashboards[step.subject].name] = &fleet_.dashboards[step.subject];
            return;
        case Step::Kind::Abandonment: return;
        }
    }

    void tellJudge(const Step& step) {
        if (!history_.hasDashboard)
            return;
        const Lane& lane = *history_.lanes[step.subject].lane;
        if (const std::optional<Reason> reason = lanes_[step.subject].reason)
            judge_.setLane(ComparedLane::of(lane, step.at, reason));
        else
            judge_.removeLane(lane.id());
    }

    void compareWithLastResults(Instant at) {
        if (redLastResults_ > 0 || inTrouble_.empty())
            return naive_.close(history_, at);
        if (!naive_.isOpen())
            newlyInTrouble_.assign(inTrouble_.begin(), inTrouble_.end());
        naive_.open(at);
        for (const std::size_t lane : newlyInTrouble_)
            naive_.involve(lane);
    }

    void compareWithDashboards(Instant at) {
        const auto newest = std::views::values(newest_);
        const std::vector<DashboardJudge::Finding> findings =
            judge_.compare(withoutAbandoned({newest.begin(), newest.end()}, at), at);
        for (const DashboardJudge::Finding& finding : findings) {
            DashboardSpans& spans = dashboards_[finding.dashboard->name];
            note(spans, finding.agreement, at);
            for (const std::string& lane : finding.newlyFalseGreen) {
                spans.falseGreen.involve(positions_.at(lane));
                if (finding.misleads())
                    naive_.involve(positions_.at(lane));
            }
        }
        for (DashboardSpans& spans : std::views::values(dashboards_))
            if (spans.comparedAt != at)
                note(spans, Agreement::Agrees, at);
        if (std::ranges::any_of(findings, &DashboardJudge::Finding::misleads))
            naive_.open(at);
        else
            naive_.close(history_, at);
    }

    void note(DashboardSpans& spans, Agreement finding, Instant at) const {
        spans.comparedAt = at;
        if (finding == Agreement::FalseGreen)
            spans.falseGreen.open(at);
        else
            spans.falseGreen.close(history_, at);
        const bool wasFalseRed = !spans.falseRed.empty() && spans.falseRed.back().to == never;
        if (finding == Agreement::FalseRed && !wasFalseRed)
            spans.falseRed.push_back({at, never});
        else if (finding != Agreement::FalseRed && wasFalseRed)
            spans.falseRed.back().to = at;
    }

    void finish() {
        naive_.close(history_, history_.to, true);
        history_.falseGreen = std::move(naive_.spans);
        for (auto& [name, spans] : dashboards_) {
            spans.falseGreen.close(history_, history_.to, true);
            if (!spans.falseRed.empty())
                spans.falseRed.back().to = std::min(spans.falseRed.back().to, history_.to);
            history_.dashboards.push_back(
                {std::string(name), std::move(spans.falseGreen.spans), std::move(spans.falseRed)});
        }
        history_.comparison = judge_.comparison();
    }

    History& history_;
    const Fleet& fleet_;
    std::vector<LaneNow> lanes_;
    std::unordered_map<std::string_view, std::size_t> positions_;
    std::set<std::size_t> inTrouble_;
    std::vector<std::size_t> newlyInTrouble_;
    std::ptrdiff_t redLastResults_ = 0;
    std::map<std::string_view, const Dashboard*> newest_;
    DashboardJudge judge_;
    SpanCollector naive_;
    std::map<std::string_view, DashboardSpans> dashboards_;
};

} // namespace

void findFalseSpans(History& history, const Fleet& fleet, std::span<const Lane* const> others) {
    FalseSpanFinder(history, fleet).find(others);
}

} // namespace stillgreen
