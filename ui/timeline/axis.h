#pragma once

#include "ui/timeline/row_painter.h"

#include <QHeaderView>

namespace stillgreen::ui {

/// The timeline's header: the columns' names, round times, and the cursor's handle.
class Axis : public QHeaderView {
public:
    Axis();

    /// Sets what the axis paints. Call it before the axis is shown.
    void setFrame(const TimelineFrame* frame) { frame_ = frame; }

    QSize sizeHint() const override;

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    const TimelineFrame* frame_ = nullptr;
};

} // namespace stillgreen::ui
