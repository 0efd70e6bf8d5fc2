#include "app/workspace/exported_text.h"

#include "core/base/limits.h"
#include "core/base/redaction.h"
#include "core/events/event_kinds.h"
#include "core/reconcile/hints.h"
#include "core/reconcile/run_verdict.h"

#include <algorithm>

namespace stillgreen {
namespace {

std::set<std::string> keywordsEverOf(const LaneEvents& events) {
    std::set<std::string> keywords;
    for (const Declaration& each : settingsOverTime(events.declarations, events.overlays)) {
        keywords.insert(each.settings.successKeywords.begin(), each.settings.successKeywords.end());
        keywords.insert(each.settings.failureKeywords.begin(), each.settings.failureKeywords.end());
    }
    return keywords;
}

template <class Content>
void redactAll(std::vector<Content>& events) {
    for (Content& content : events) {
        Event event(std::move(content));
        redact(event);
        content = std::get<Content>(std::move(event));
    }
}

/// A ledger keeps a description and a runbook as they were typed, since a link in them has to work.
void redactProse(LaneSettings& settings) {
    settings.description = redacted(settings.description);
    settings.runbook = redacted(settings.runbook);
}

void redactProse(LaneEvents& events) {
    for (Declaration& declaration : events.declarations)
        redactProse(declaration.settings);
    for (Overlay& overlay : events.overlays) {
        auto patch = std::make_shared<SettingsPatch>(*overlay.settings);
        redactProse(patch->values);
        overlay.settings = std::move(patch);
    }
}

/// Keeps at most the last `bytes` of the run's output. Returns whether that is less than it had.
bool cutOutput(Run& run, std::size_t bytes) {
    if (run.output.size() <= bytes)
        return false;
    std::size_t first = run.output.size() - bytes;
    while (first < run.output.size() && isContinuation(run.output[first]))
        ++first;
    run.output = run.output.substr(first);
    run.outputIsCut = true;
    return true;
}

bool isSameRun(const Run& run, const Run* other) {
    return other != nullptr && run.id == other->id && run.host == other->host &&
           run.anchor() == other->anchor();
}

} // namespace

ExportedText::ExportedText(std::size_t laneCount, bool withOutput, bool needsRedaction)
    : withOutput_(withOutput), needsRedaction_(needsRedaction), lanesLeft_(laneCount),
      bytesLeft_(limits::exportedOutputBytes),
      bytesReserved_(limits::exportedOutputBytes / 2 / std::max<std::size_t>(laneCount, 1)) {}

void ExportedText::prepare(LaneExcerpt& lane, const LaneVerdict& verdict, Span span) {
    LaneEvents& events = lane.events;
    const std::set<std::string> keywords = keywordsEverOf(events);
    for (Run& run : events.runs) {
        if (run.endedAt)
            settleKeywords(run, keywords);
        // A poll has a hash of settings that may hold a password. Before ledger format 4 it was in its link.
        run.configuration.clear();
        if (run.url.starts_with("source:"))
            run.url.clear();
        run.nonce.clear();
        run.goodSizes.clear();
    }
    redactProse(events);
    if (needsRedaction_) {
        redactAll(events.runs);
        redactAll(events.marks);
        redactAll(events.remarks);
        redactAll(events.doubts);
    }

    const auto results = verdict.lane->resultsBy(span.to);
    const auto recent = results.last(std::min(results.size(), recentResults));
    const Run* lastSuccess = verdict.lane->lastSuccessBy(span.to);
    const auto decides = [&](const Run* run) {
        return isSameRun(*run, verdict.deciding) || isSameRun(*run, verdict.open);
    };
    std::vector<Run*> shown;
    for (Run& run : events.runs) {
        const bool isRecent =
            std::ranges::any_of(recent, [&](const Run* each) { return isSameRun(run, each); });
        const bool isOfInterest =
            run.endOrNever() >= span.from || isRecent || decides(&run) || isSameRun(run, lastSuccess);
        if (withOutput_ && isOfInterest) {
            shown.push_back(&run);
        } else {
            cutOutput(run, 0);
            run.summary.clear();
        }
    }
    // The runs that decide get the room first, then the failures, and among equals the newest.
    std::ranges::stable_sort(shown, std::ranges::greater{}, [&](const Run* run) {
        return std::tuple(decides(run), run->outcome < Outcome::Success, run->anchor());
    });
    fitOutputs(shown);

    if (withOutput_)
        return;
    for (Mark& mark : events.marks)
        mark.note.clear();
    std::erase_if(events.remarks, [](const Remark& remark) { return remark.kind == EventKind::Note; });
    for (Remark& acknowledgement : events.remarks)
        acknowledgement.note.clear();
}

/// Cuts the outputs of one lane's `runs` to the room that is left, which the earlier runs get first.
void ExportedText::fitOutputs(std::span<Run* const> runs) {
    --lanesLeft_;
    for (Run* run : runs) {
        const std::size_t room = bytesLeft_ - lanesLeft_ * bytesReserved_;
        if (cutOutput(*run, std::min(room, limits::textBytes)))
            ++runsCut_;
        bytesLeft_ -= run->output.size();
    }
}

} // namespace stillgreen
