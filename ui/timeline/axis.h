#pragma once

#include "ui/timeline/row_painter.h"

#include <QHeaderView>

namespace stillgreen::ui {

/// The timeline's header: round times, and the cursor's handle.
class Axis : public QHeaderView {
public:
    explicit Axis(const TimelineFrame& frame) : QHeaderView(Qt::Horizontal), frame_(frame) {}

    QSize sizeHint() const override;

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    const TimelineFrame& frame_;
};

} // namespace stillgreen::ui
