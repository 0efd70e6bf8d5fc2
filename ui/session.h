#pragma once

#include "app/workspace/status.h"
#include "ui/jobs.h"

#include <QObject>

namespace stillgreen::ui {

/// What the window shows: an opened workspace, and its status at one instant. Every page reads the
/// same immutable status, so that none can disagree with another.
class Session : public QObject {
    Q_OBJECT

public:
    /// Reads in the background. What is on show stays until the new file has been accepted.
    void open(const std::string& path, std::optional<Instant> asOf = {});
    void exportTo(const std::string& path);

    bool busy() const { return opening_.busy() || exporting_.busy(); }

    /// Null until something has been opened.
    const std::shared_ptr<const Status>& status() const { return status_; }
    const Workspace& workspace() const { return workspace_; }
    const RecordSet& records() const { return *records_; }

Q_SIGNALS:
    void statusChanged();
    void failed(const std::string& what, const stillgreen::Problem& problem);
    void done(const std::string& what);

private:
    LatestJob opening_;
    LatestJob exporting_;
    Workspace workspace_;
    std::shared_ptr<const Status> status_;
    std::shared_ptr<const RecordSet> records_;
};

} // namespace stillgreen::ui
