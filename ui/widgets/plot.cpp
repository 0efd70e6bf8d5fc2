#include "ui/widgets/plot.h"

#include "app/present/lane_words.h"
#include "core/base/text.h"
#include "ui/text.h"
#include "ui/theme/glyphs.h"
#include "ui/widgets/labels.h"

#include <QMouseEvent>
#include <QPainter>
#include <fmt/format.h>

namespace stillgreen::ui {

Plot::Plot(Lead lead) : lead_(std::move(lead)) {
    setMinimumHeight(170);
    setMaximumHeight(300);
    setFocusPolicy(Qt::StrongFocus);
    setMouseTracking(true);
}

void Plot::present(Series series, LanePointer lane, Span span, const Times& times) {
    const bool isSame =
        lane == lane_ && series.metric == series_.metric && series.points.size() == series_.points.size();
    series_ = std::move(series);
    lane_ = std::move(lane);
    span_ = span;
    times_ = times;
    least_ = most_ = 0;
    for (const Series::Point& point : series_.points) {
        least_ = std::min(least_, point.value);
        most_ = std::max(most_, point.value);
    }
    // A threshold that is far off would flatten the runs, so it is only named at the edge.
    const double reach = most_ > least_ ? 4 * (most_ - least_) : std::numeric_limits<double>::max();
    for (const Series::Threshold& threshold : series_.thresholds) {
        if (std::abs(threshold.value) <= reach) {
            least_ = std::min(least_, threshold.value);
            most_ = std::max(most_, threshold.value);
        }
    }
    if (most_ == least_)
        most_ += 1;
    setObjectName(shown("Plot of " + series_.metric));
    std::string name = fmt::format("Plot of {}, {}", series_.metric, counted(series_.points.size(), "run"));
    for (const Series::Threshold& threshold : series_.thresholds)
        name.append(", ").append(threshold.label);
    setAccessibleName(shown(name));
    pick(isSame ? picked_ : series_.points.size() - 1);
}

QRectF Plot::area() const {
    return QRectF(rect()).adjusted(92, 44, -18, -26);
}

TimeScale Plot::scale() const {
    return {span_, area().left(), area().width()};
}

double Plot::yOf(double value) const {
    return area().bottom() - (std::clamp(value, least_, most_) - least_) / (most_ - least_) * area().height();
}

QPointF Plot::placeOf(const Series::Point& point) const {
    return {scale().xOf(*point.run->endedAt), yOf(point.value)};
}

std::optional<std::size_t> Plot::pointNear(QPointF place) const {
    const auto distance = [&](const Series::Point& point) {
        return (placeOf(point) - place).manhattanLength();
    };
    const auto nearest = std::ranges::min_element(series_.points, {}, distance);
    if (nearest != series_.points.end() && distance(*nearest) < 24)
        return nearest - series_.points.begin();
    return std::nullopt;
}

std::string Plot::pickedInWords() const {
    const Series::Point& point = series_.points.at(picked_);
    return fmt::format("{} at {} · {}", measureInWords(series_.metric, point.value),
                       times_.brief(*point.run->endedAt), resultOf(*lane_, *point.run, times_.asOf).text);
}

void Plot::pick(std::size_t index) {
    picked_ = std::min(index, series_.points.size() - 1);
    setAccessibleDescription(shown(pickedInWords()));
    update();
}

void Plot::paintAxes(QPainter& painter) const {
    const QRectF box = area();
    setTextStyle(painter, Type::Small, Tone::Muted);
    for (const double value : {least_, most_}) {
        painter.fillRect(QRectF(box.left(), yOf(value), box.width(), 1), tokens().border);
        QString label = axisLabelOf(value);
        if (series_.metric == Condition::duration && value != 0)
            label = qt(measureInWords(series_.metric, value));
        painter.drawText(QRectF(0, yOf(value) - 10, box.left() - 10, 20), Qt::AlignRight | Qt::AlignVCenter,
                         label);
    }
    for (const TimeScale::Tick& each : scale().ticks(times_.zone, 80))
        painter.drawText(QRectF(scale().xOf(each.at) - 40, box.bottom() + 6, 80, 18), Qt::AlignHCenter,
                         qt(each.label));
}

void Plot::paintThresholds(QPainter& painter) const {
    const QRectF box = area();
    QStringList beyond;
    for (const Series::Threshold& threshold : series_.thresholds) {
        if (threshold.value > most_ || threshold.value < least_) {
            beyond << shown(threshold.label);
            continue;
        }
        const double y = yOf(threshold.value);
        painter.setPen(QPen(tokens().warning, 1.2, Qt::DashLine));
        painter.drawLine(QLineF(box.left(), y, box.right(), y));
        painter.drawText(QPointF(box.left() + 4, y - 4), shown(threshold.label));
    }
    painter.setPen(tokens().muted);
    if (!beyond.isEmpty())
        painter.drawText(QRectF(0, 6, box.right(), 20), Qt::AlignRight | Qt::AlignVCenter,
                         "beyond this chart: " + beyond.join(", "));
}

void Plot::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    paintAxes(painter);
    paintThresholds(painter);
    setTextStyle(painter, Type::Emphasis, hasFocus() ? Tone::Marked : Tone::Plain);
    const QString title = shown(series_.metric);
    painter.drawText(QRectF(16, 6, width(), 20), Qt::AlignVCenter, title);
    const int after = 28 + painter.fontMetrics().horizontalAdvance(title);
    setTextStyle(painter, Type::Small, Tone::Muted);
    painter.drawText(QRectF(after, 6, width(), 20), Qt::AlignVCenter, shown(pickedInWords()));

    QPolygonF line;
    for (const Series::Point& point : series_.points)
        line << placeOf(point);
    const bool isSparse = static_cast<double>(line.size()) * 6 < area().width();
    painter.setRenderHint(QPainter::Antialiasing, isSparse);
    painter.setPen(QPen(tokens().muted, 1));
    painter.drawPolyline(line);
    painter.setRenderHint(QPainter::Antialiasing);
    for (const Series::Point& point : series_.points) {
        if (point.tone != Tone::Good) {
            paintGlyph(painter, {placeOf(point) - QPointF(7, 7), QSizeF(14, 14)}, glyphOf(point.tone));
        } else if (isSparse) {
            painter.setPen(Qt::NoPen);
            painter.setBrush(tokens().good);
            painter.drawEllipse(placeOf(point), 3, 3);
        }
    }
    painter.setPen(QPen(tokens().accent, 1.6));
    painter.setBrush(Qt::NoBrush);
    painter.drawEllipse(placeOf(series_.points.at(picked_)), 10, 10);
}

void Plot::mouseMoveEvent(QMouseEvent* event) {
    const std::optional<std::size_t> near = pointNear(event->position());
    setLinkCursor(*this, near.has_value());
    if (near)
        pick(*near);
}

void Plot::mouseReleaseEvent(QMouseEvent* event) {
    if (const std::optional<std::size_t> near = pointNear(event->position());
        near && event->button() == Qt::LeftButton)
        lead_(Subject::of(*series_.points[*near].run));
}

void Plot::keyPressEvent(QKeyEvent* event) {
    if (event->key() == Qt::Key_Left)
        pick(std::max<std::size_t>(picked_, 1) - 1);
    else if (event->key() == Qt::Key_Right)
        pick(picked_ + 1);
    else if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter)
        lead_(Subject::of(*series_.points.at(picked_).run));
    else
        QWidget::keyPressEvent(event);
}

} // namespace stillgreen::ui
