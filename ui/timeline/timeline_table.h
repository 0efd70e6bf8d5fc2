#pragma once

#include "ui/models/lane_model.h"
#include "ui/session.h"
#include "ui/timeline/row_painter.h"
#include "ui/widgets/keyed_table.h"
#include "ui/widgets/links.h"

namespace stillgreen::ui {

/// The lanes, with a timeline as their last column. A run in it is a link. Only dragging along its axis,
/// which no stray click does, starts a replay.
class TimelineTable : public KeyedTable {
public:
    TimelineTable(Session& session, LaneModel* model, Lead lead);

    /// Redraws from the session. Call it after the model has been given the session's status.
    void present();
    void zoom(double factor);
    void pan(double shareOfWidth);
    void fit();
    /// Shows this much of the time up to the instant on show.
    void showLast(Duration length);
    void bringCursorIntoView();
    /// Roomy rows are taller, for a list of a few lanes.
    void setRoomy(bool isRoomy);
    int heightOfRows(int count, bool areRoomy) const;

    /// Renders the axis and the rows, including those that are scrolled out of sight, up to a few hundred.
    QImage picture();
    const TimelineFrame& frame() const { return frame_; }

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void currentChanged(const QModelIndex& current, const QModelIndex& previous) override;

private:
    void setView(Span view);
    void sizeColumns();
    bool handleMouse(const QMouseEvent& event, bool inRows);
    bool handleWheel(const QWheelEvent& event);
    Instant snapped(double x) const;

    const Run* runUnder(QPoint point) const;
    std::string runInWords(const Lane& lane, const Run& run) const;
    void pickRun(bool forwards);
    void activate(const QModelIndex& index);

    Session& session_;
    LaneModel* model_;
    Lead lead_;
    TimelineFrame frame_;
    int nameWidth_ = 0;
    std::optional<double> pressedAt_; ///< Where the pointer last was, while a button is down in the timeline.
    Instant fittedFrom_ = never;      ///< Where the view began when it was last fitted.
    bool isDragging_ = false;
    bool isOnHeadings_ = false; ///< The last press was on the columns' headings.
    bool isSizing_ = false;
    std::array<std::optional<int>, LaneModel::Runs> draggedWidths_;
};

} // namespace stillgreen::ui
