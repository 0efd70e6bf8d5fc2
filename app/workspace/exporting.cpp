#include "app/workspace/exporting.h"

#include "app/workspace/exported_history.h"
#include "core/base/limits.h"
#include "snapshots/diagnostic/from_assessment.h"
#include "snapshots/diagnostic/writer.h"

#include <fmt/core.h>

namespace stillgreen {
namespace {

Problem tooLargeToOpen() {
    return {.code = ProblemCode::Limit,
            .message = "this snapshot would be too large to open again",
            .help = "Select fewer lanes, or give a later --from. `stillgreen dump` writes any amount."};
}

/// Without `--from`, a history that is too large is shortened until it fits.
Result<ExportedHistory> historyThatFits(const Workspace& workspace, const ExportQuery& query) {
    Instant from = query.from.value_or(std::max(distantPast, query.asOf - usualExportSpan));
    for (bool isShortened = false;; isShortened = true) {
        if (std::optional<ExportedHistory> history = TRY(exportedHistory(workspace, query, from))) {
            if (isShortened)
                history->notes.push_back(
                    fmt::format("the history begins only at {}, since more would be too large to open again",
                                formatInstant(from)));
            return std::move(*history);
        }
        if (query.from || from == query.asOf)
            return fail(tooLargeToOpen());
        from = query.asOf - std::chrono::floor<std::chrono::hours>((query.asOf - from) / 4);
    }
}

} // namespace

Result<SnapshotExport> SnapshotExport::of(const Workspace& workspace, const ExportQuery& query) {
    if (query.from > query.asOf)
        return fail({ProblemCode::Usage,
                     fmt::format("the history would end at {}, before it begins at {}",
                                 formatInstant(query.asOf), formatInstant(*query.from)),
                     {.path = "--from"}});
    SnapshotExport made;
    if (const Snapshot* own = workspace.snapshot(); own != nullptr && !own->hasHistory()) {
        made.assessment_ =
            assess(TRY(workspace.fleet({query.asOf, query.asOf, query.lanes})), query.asOf, query.lanes);
        if (query.lanes.empty() && query.withOutput && own->scenario().summary.observedAt <= query.asOf)
            made.copied_ = workspace;
        if (query.from)
            made.notes_.emplace_back("--from changes nothing, since this snapshot carries no history");
        return made;
    }
    ExportedHistory history = TRY(historyThatFits(workspace, query));
    made.assessment_ =
        assess(std::make_shared<const Fleet>(std::move(history.written.lastInstant)), query.asOf);
    made.history_ = std::move(history.written.lines);
    made.notes_ = std::move(history.notes);
    return made;
}

Result<void> SnapshotExport::writeTo(const Sink& sink) const {
    std::size_t written = 0;
    const Sink limited = [&](std::string_view part) {
        written += part.size();
        if (written > limits::fileBytes)
            throw Refusal(tooLargeToOpen());
        sink(part);
    };
    if (copied_)
        return catching([&] { writeSnapshot(*copied_->snapshot(), assessment_.asOf, limited); });
    return writeSnapshotOf(assessment_, history_, limited);
}

Result<std::string> exportSnapshot(const Workspace& workspace, const ExportQuery& query) {
    std::string text;
    const SnapshotExport made = TRY(SnapshotExport::of(workspace, query));
    TRY(made.writeTo([&](std::string_view part) { text += part; }));
    return text;
}

} // namespace stillgreen
