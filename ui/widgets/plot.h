#pragma once

#include "app/present/run_views.h"
#include "ui/timeline/time_scale.h"
#include "ui/widgets/links.h"

#include <QWidget>

namespace stillgreen::ui {

/// One measure of a lane's runs over time, with its thresholds. A click on a run, or Left, Right and Enter,
/// opens it.
class Plot : public QWidget {
public:
    explicit Plot(Lead lead);

    /// Shows `series`, whose points refer to the runs of `lane`.
    void present(Series series, LanePointer lane, Span span, const Times& times);

protected:
    void paintEvent(QPaintEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    QRectF area() const;
    TimeScale scale() const;
    double yOf(double value) const;
    QPointF placeOf(const Series::Point& point) const;
    std::optional<std::size_t> pointNear(QPointF place) const;
    std::string pickedInWords() const;
    void pick(std::size_t index);
    void paintAxes(QPainter& painter) const;
    void paintThresholds(QPainter& painter) const;

    Lead lead_;
    Series series_;
    LanePointer lane_;
    Span span_;
    Times times_;
    double least_ = 0;
    double most_ = 1;
    std::size_t picked_ = 0;
};

} // namespace stillgreen::ui
