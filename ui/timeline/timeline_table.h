#pragma once

#include "ui/models/lane_model.h"
#include "ui/session.h"
#include "ui/timeline/row_painter.h"
#include "ui/widgets/keyed_table.h"

namespace stillgreen::ui {

/// The lanes, with a timeline as their second column. Dragging in it, or in its axis, moves the
/// session's instant.
class TimelineTable : public KeyedTable {
public:
    TimelineTable(Session& session, LaneModel* model);

    /// After the model has been given the session's status.
    void present();

    void zoom(double factor);
    void pan(double shareOfWidth);
    void fit();

    /// The axis and the rows, also those that are scrolled out of sight, up to a few hundred.
    QImage picture();

    const TimelineFrame& frame() const { return frame_; }

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    void setView(Span view);
    bool handleMouse(const QMouseEvent& event, bool inRows);
    bool handleWheel(const QWheelEvent& event);
    Instant snapped(double x) const;

    Session& session_;
    LaneModel* model_;
    TimelineFrame frame_;
    Instant cursor_;
    bool scrubbing_ = false;
    std::optional<double> panningFrom_;
};

} // namespace stillgreen::ui
