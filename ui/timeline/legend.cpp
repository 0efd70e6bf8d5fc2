#include "ui/timeline/legend.h"

#include "ui/theme/glyphs.h"
#include "ui/timeline/row_painter.h"

#include <QPainter>

namespace stillgreen::ui {

Legend::Legend() {
    setFont(fontFor(Type::Small));
    setFixedHeight(fontMetrics().height() + 4);
    setToolTip("False green: the naive answer was healthy, and the evidence was not.");
}

void Legend::setFalseGreen(const QString& total) {
    falseGreen_ = "False green: " + total;
    setAccessibleName("Legend. " + falseGreen_);
    update();
}

void Legend::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    const double middle = height() / 2.0;
    double x = 0;
    const auto entry = [&](const QString& text, double breadth, const auto& paintMark) {
        const double textBreadth = fontMetrics().horizontalAdvance(text);
        if (x + breadth + 6 + textBreadth <= width()) {
            paintMark(QRectF(x, middle - 6, breadth, 12));
            painter.setPen(tokens().muted);
            painter.drawText(QRectF(x + breadth + 6, 0, textBreadth + 1, height()), Qt::AlignVCenter, text);
        }
        x += breadth + 6 + textBreadth + 16;
    };
    entry(falseGreen_, 24, [&](const QRectF& box) { paintFalseGreen(painter, box); });
    painter.setRenderHint(QPainter::Antialiasing);
    entry("due", 10, [&](const QRectF& box) { paintDueMark(painter, box.center(), 4.5); });
    entry("missing", 18, [&](const QRectF& box) {
        paintMissing(painter, {box.left(), middle, box.right(), middle});
    });
    entry("succeeded", 5, [&](const QRectF& box) { paintRunBar(painter, box, Outcome::Success); });
    entry("failed", 12, [&](const QRectF& box) { paintGlyph(painter, box, glyphOf(Outcome::Failed)); });
    entry("fell short", 12,
          [&](const QRectF& box) { paintGlyph(painter, box, glyphOf(Outcome::PreservedLocal)); });
    entry("expired", 10, [&](const QRectF& box) { paintExpiry(painter, box.center()); });
    entry("unfinished", 12, [&](const QRectF& box) { paintRunBar(painter, box, std::nullopt); });
    entry("skipped", 5, [&](const QRectF& box) { paintRunBar(painter, box, Outcome::Skipped); });
}

} // namespace stillgreen::ui
