#include "ui/timeline/axis.h"

#include "ui/text.h"
#include "ui/theme/tokens.h"

#include <QPainter>

namespace stillgreen::ui {

QSize Axis::sizeHint() const {
    return {0, fontMetrics().height() + 10};
}

void Axis::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(viewport());
    painter.fillRect(rect(), tokens().surface);
    painter.fillRect(0, height() - 1, width(), 1, tokens().border);
    if (frame_->status == nullptr)
        return;

    const TimeScale& scale = frame_->scale;
    const auto boxFor = [&](const QString& text, Instant instant) {
        const double breadth = painter.fontMetrics().horizontalAdvance(text) + 14;
        return QRectF(scale.xOf(instant) - breadth / 2, 2, breadth, height() - 5);
    };
    const Instant asOf = frame_->status->assessment.asOf;
    const QString time = qt(frame_->status->times.brief(asOf));
    const QString label = asOf < scale.view.from ? "← " + time : asOf > scale.view.to ? time + " →" : time;
    painter.setFont(fontFor(Type::Caption));
    QRectF handle = boxFor(label, asOf);
    handle.moveLeft(std::max(scale.left, std::min(handle.left(), scale.left + scale.width - handle.width())));
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(Qt::NoPen);
    painter.setBrush(tokens().accent);
    painter.drawRoundedRect(handle, 4, 4);
    painter.setPen(tokens().surface);
    painter.drawText(handle, Qt::AlignCenter, label);

    painter.setFont(fontFor(Type::Small));
    painter.setPen(tokens().muted);
    for (const TimeScale::Tick& each : frame_->ticks)
        if (const QRectF box = boxFor(qt(each.label), each.at);
            !box.intersects(handle) && box.right() <= width())
            painter.drawText(box, Qt::AlignCenter, qt(each.label));
}

} // namespace stillgreen::ui
