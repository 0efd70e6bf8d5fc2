#include "ui/widgets/recent_runs.h"

#include "app/present/lane_words.h"
#include "app/present/run_views.h"
#include "ui/widgets/layouts.h"

#include <ranges>

namespace stillgreen::ui {

RecentRuns::RecentRuns(Lead lead) : lead_(std::move(lead)) {
    setLayout(column({}, 6));
    for (const Row& each : rows_) {
        each.box->setLayout(row({each.glyph, each.when, spring, each.result}, 7));
        layout()->addWidget(each.box);
    }
}

bool RecentRuns::present(const LaneVerdict* verdict, const Times& times) {
    if (verdict == nullptr) {
        hide();
        return false;
    }
    std::size_t count = 0;
    const auto add = [&](Glyph glyph, const std::string& when, const Piece& result, const Run* run) {
        const Row& each = rows_.at(count++);
        each.glyph->setGlyph(glyph);
        each.when->present(when);
        each.when->linkTo(run != nullptr ? Subject::of(*run) : Subject(), lead_);
        each.result->present(result.text);
        each.result->setTone(result.tone);
    };
    if (verdict->state() == LaneState::Missing) {
        const Run* hung = verdict->reason == Reason::Hung ? verdict->open : nullptr;
        const std::optional<Instant> since = hung != nullptr ? hung->anchor() : verdict->dueAt;
        add(glyphOf(verdict->reason), since ? times.brief(*since) : "Now",
            {std::string(reasonInWords(verdict->reason)), toneOf(verdict->reason)}, hung);
    }
    const auto results = verdict->lane->resultsBy(times.asOf);
    for (const Run* run : std::views::reverse(results.last(std::min(results.size(), rows_.size() - count)))) {
        Piece result = resultOf(*verdict->lane, *run, times.asOf);
        const Glyph glyph = glyphOf(result.tone);
        if (result.tone == Tone::Good)
            result = {run->startedAt ? lengthInWords(run->length()) : result.text, Tone::Muted};
        add(glyph, times.brief(*run->endedAt), result, run);
    }
    for (std::size_t index = 0; index < rows_.size(); ++index)
        rows_.at(index).box->setVisible(index < count);
    setVisible(count > 0);
    return count > 0;
}

} // namespace stillgreen::ui
