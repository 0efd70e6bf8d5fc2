#include "ui/timeline/axis.h"

#include "ui/text.h"
#include "ui/theme/tokens.h"

#include <QPainter>

namespace stillgreen::ui {

Axis::Axis() : QHeaderView(Qt::Horizontal) {
    setFocusPolicy(Qt::TabFocus);
    setObjectName("Time axis");
    setAccessibleName("Time axis");
    setAccessibleDescription("Left and Right replay from event to event. Escape ends the replay.");
    setToolTip("Click a heading to sort. Drag along the times to replay.");
}

QSize Axis::sizeHint() const {
    return {0, fontMetrics().height() + 10};
}

void Axis::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(viewport());
    painter.fillRect(rect(), hasFocus() ? tokens().accentSoft : tokens().surface);
    painter.fillRect(0, height() - 1, width(), 1, tokens().border);
    if (frame_->status == nullptr)
        return;

    setTextStyle(painter, Type::Small, Tone::Muted);
    for (int column = 0; column + 1 < count(); ++column) {
        if (isSectionHidden(column))
            continue;
        QString heading = model()->headerData(column, Qt::Horizontal).toString();
        if (column == sortIndicatorSection())
            heading += sortIndicatorOrder() == Qt::AscendingOrder ? " ▴" : " ▾";
        const QRect box(sectionPosition(column), 0, sectionSize(column), height());
        painter.drawText(box.adjusted(10, 0, 0, 0), Qt::AlignVCenter, heading);
        painter.fillRect(box.right(), 6, 1, height() - 12, tokens().border);
    }

    const TimeScale& scale = frame_->scale;
    const auto boxFor = [&](const QString& text, Instant instant) {
        const double breadth = painter.fontMetrics().horizontalAdvance(text) + 14;
        return QRectF(scale.xOf(instant) - breadth / 2, 2, breadth, height() - 5);
    };
    const Instant asOf = frame_->cursor;
    QString label = qt(frame_->status->times.brief(asOf));
    if (asOf < scale.view.from)
        label.prepend("← ");
    else if (asOf > scale.view.to)
        label.append(" →");
    painter.setFont(fontFor(Type::Caption));
    QRectF handle = boxFor(label, asOf);
    handle.moveLeft(std::max(scale.left, std::min(handle.left(), scale.left + scale.width - handle.width())));
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(Qt::NoPen);
    painter.setBrush(tokens().accent);
    painter.drawRoundedRect(handle, 4, 4);
    painter.setPen(tokens().surface);
    painter.drawText(handle, Qt::AlignCenter, label);

    setTextStyle(painter, Type::Small, Tone::Muted);
    for (const TimeScale::Tick& each : frame_->ticks)
        if (const QRectF box = boxFor(qt(each.label), each.at);
            !box.intersects(handle) && box.right() <= width() && box.left() + 7 >= scale.left)
            painter.drawText(box, Qt::AlignCenter, qt(each.label));
}

} // namespace stillgreen::ui
