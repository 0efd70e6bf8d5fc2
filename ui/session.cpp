#include "ui/session.h"

namespace stillgreen::ui {

void Session::open(const std::string& path, std::optional<Instant> asOf) {
    using Opened = std::pair<Workspace, Status>;
    opening_.start(
        [path, asOf]() -> Result<Opened> {
            const Instant now = clockNow();
            Workspace workspace = TRY(Workspace::ofFiles(std::array{path}, {.now = now}));
            Status status = TRY(statusOf(workspace, {asOf, now}));
            return Opened{std::move(workspace), std::move(status)};
        },
        [this](Result<Opened> opened) {
            if (!opened) {
                Q_EMIT failed(status_ ? "That could not be opened. The window still shows " +
                                            workspace_.name() + "."
                                      : "That could not be opened.",
                              opened.error());
                return;
            }
            workspace_ = std::move(opened->first);
            records_ = *workspace_.records();
            status_ = std::make_shared<const Status>(std::move(opened->second));
            Q_EMIT statusChanged();
        });
}

void Session::exportTo(const std::string& path) {
    exporting_.start(
        [workspace = workspace_, asOf = status_->assessment.asOf, path] {
            return exportSnapshot(workspace, asOf).and_then([&](const std::string& text) {
                return replaceFile(path, text);
            });
        },
        [this, path](const Result<void>& written) {
            if (written)
                Q_EMIT done("Exported to " + path);
            else
                Q_EMIT failed("The snapshot could not be exported.", written.error());
        });
}

} // namespace stillgreen::ui
