#pragma once

#include "app/present/subject.h"
#include "app/present/timeline.h"
#include "ui/timeline/time_scale.h"

#include <QLineF>
#include <QRectF>

class QPainter;

namespace stillgreen::ui {

/// What every row of the timeline is painted from.
struct TimelineFrame {
    std::shared_ptr<const Timeline> timeline;
    std::shared_ptr<const Status> status;
    TimeScale scale;
    std::vector<TimeScale::Tick> ticks;
    Instant cursor;     ///< The instant on show. In a large fleet it may be a step ahead of the status.
    Instant knownUntil; ///< The evidence's own instant, or the cursor if that is later.
    Subject picked;     ///< The run that the keyboard is on, if any.
};

/// These two paint one row's timeline cell.
void paintLaneRow(QPainter& painter, const QRectF& cell, const TimelineFrame& frame,
                  const LaneVerdict& verdict);
void paintDashboardRow(QPainter& painter, const QRectF& cell, const TimelineFrame& frame,
                       const DashboardHistory& dashboard);

/// These paint the marks that the legend explains.
void paintFalseGreen(QPainter& painter, const QRectF& box);
void paintDueMark(QPainter& painter, QPointF centre, double radius);
void paintRunBar(QPainter& painter, const QRectF& box, std::optional<Outcome> outcome);
void paintExpiry(QPainter& painter, QPointF centre);
void paintMissing(QPainter& painter, const QLineF& line);

} // namespace stillgreen::ui
