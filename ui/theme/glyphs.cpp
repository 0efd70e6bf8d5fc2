#include "ui/theme/glyphs.h"

#include <QPainter>
#include <QPixmapCache>

namespace stillgreen::ui {
namespace {

/// Each glyph is drawn on a square of this many units.
constexpr double side = 20;

QPen stroke(const QColor& colour, double width) {
    return {colour, width, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin};
}

void paintSolid(QPainter& painter, Glyph glyph, const QColor& colour) {
    painter.setPen(stroke(colour, 2));
    painter.setBrush(colour);
    if (glyph == Glyph::Check)
        painter.drawEllipse(QPointF(10, 10), 8.5, 8.5);
    else if (glyph == Glyph::Cross)
        painter.drawRoundedRect(QRectF(2, 2, 16, 16), 3, 3);
    else
        painter.drawPolygon(QPolygonF({{10, 2}, {19, 18}, {1, 18}}));

    painter.setPen(stroke(tokens().surface, 2.2));
    if (glyph == Glyph::Check)
        painter.drawPolyline(QPolygonF({{6, 10.4}, {9, 13.2}, {14.2, 7.2}}));
    else if (glyph == Glyph::Cross)
        painter.drawLines(QList<QLineF>{{6.7, 6.7, 13.3, 13.3}, {13.3, 6.7, 6.7, 13.3}});
    else
        painter.drawLines(QList<QLineF>{{10, 7.6, 10, 11.8}, {10, 15.3, 10, 15.4}});
}

void paintRinged(QPainter& painter, Glyph glyph, const QColor& colour) {
    painter.setPen(stroke(colour, glyph == Glyph::Absent ? 2.4 : 1.8));
    painter.setBrush(Qt::NoBrush);
    painter.drawEllipse(QPointF(10, 10), 8.2, 8.2);
    if (glyph == Glyph::Absent) {
        painter.drawLine(QLineF(4.6, 15.4, 15.4, 4.6));
    } else if (glyph == Glyph::Clock) {
        painter.drawPolyline(QPolygonF({{10, 5.5}, {10, 10.3}, {13.6, 10.3}}));
    } else if (glyph == Glyph::Pause) {
        painter.drawLines(QList<QLineF>{{8, 7, 8, 13}, {12, 7, 12, 13}});
    } else {
        painter.drawArc(QRectF(7.4, 5.4, 5.2, 5), 170 * 16, -260 * 16);
        painter.drawLines(QList<QLineF>{{10, 10.5, 10, 11.3}, {10, 14.3, 10, 14.4}});
    }
}

QPixmap drawn(Glyph glyph, const QColor& colour, int pixels) {
    QPixmap pixmap(pixels, pixels);
    pixmap.fill(Qt::transparent);
    QPainter painter(&pixmap);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.scale(pixels / side, pixels / side);
    if (glyph == Glyph::Check || glyph == Glyph::Cross || glyph == Glyph::Warning)
        paintSolid(painter, glyph, colour);
    else
        paintRinged(painter, glyph, colour);
    painter.end();
    return pixmap;
}

} // namespace

Glyph glyphOf(Reason reason) {
    switch (reason) {
    case Reason::Succeeded: return Glyph::Check;
    case Reason::Failed: return Glyph::Cross;
    case Reason::Vanished:
    case Reason::Missed:
    case Reason::Hung: return Glyph::Absent;
    case Reason::New: return Glyph::Clock;
    case Reason::Paused: return Glyph::Pause;
    case Reason::Unobserved: return Glyph::Unknown;
    default: return Glyph::Warning;
    }
}

Glyph glyphOf(Standing standing) {
    switch (standing) {
    case Standing::Healthy: return Glyph::Check;
    case Standing::Attention: return Glyph::Cross;
    default: return Glyph::Unknown;
    }
}

Glyph glyphOf(QualityState quality) {
    switch (quality) {
    case QualityState::Valid: return Glyph::Check;
    case QualityState::Degraded: return Glyph::Warning;
    case QualityState::Unstated: return Glyph::Unknown;
    default: return Glyph::Cross;
    }
}

Glyph glyphOf(Outcome outcome) {
    return std::array{Glyph::Cross, Glyph::Warning, Glyph::Check, Glyph::Pause}.at(
        static_cast<std::size_t>(outcome));
}

Glyph glyphOf(Freshness state) {
    if (state == Freshness::Current)
        return Glyph::Check;
    return isStale(state) ? Glyph::Cross : Glyph::Unknown;
}

Glyph glyphOf(Tone tone) {
    switch (tone) {
    case Tone::Good: return Glyph::Check;
    case Tone::Bad: return Glyph::Cross;
    case Tone::Warning: return Glyph::Warning;
    default: return Glyph::Clock;
    }
}

Glyph glyphOf(const Answers& answers) {
    return answers.tone() == toneOf(answers.standing) ? glyphOf(answers.standing) : Glyph::Warning;
}

QString spokenNameOf(Glyph glyph) {
    return std::array{"unknown", "good", "bad", "missing", "in doubt", "waiting", "paused"}.at(
        static_cast<std::size_t>(glyph));
}

void paintGlyph(QPainter& painter, const QRectF& box, Glyph glyph) {
    constexpr std::array tones{Tone::Warning, Tone::Good,  Tone::Bad,  Tone::Bad,
                               Tone::Warning, Tone::Muted, Tone::Muted};
    const QColor colour = tokens().ink(tones.at(static_cast<std::size_t>(glyph)));
    const double density = painter.device()->devicePixelRatio();
    const int pixels = qRound(box.width() * density);
    // Glyphs are cached, since a timeline may have hundreds and copying is far quicker than drawing.
    const QString key = QString::asprintf("glyph %d %d %x", static_cast<int>(glyph), pixels, colour.rgb());
    QPixmap pixmap;
    if (!QPixmapCache::find(key, &pixmap)) {
        pixmap = drawn(glyph, colour, pixels);
        QPixmapCache::insert(key, pixmap);
    }
    painter.drawPixmap(QRect(box.topLeft().toPoint(), box.size().toSize()), pixmap);
}

QIcon iconOf(Glyph glyph) {
    // An icon shows the present state, so it keeps its green during a replay.
    const UsualColours usual;
    QPixmap pixmap(128, 128);
    pixmap.fill(Qt::transparent);
    QPainter painter(&pixmap);
    paintGlyph(painter, pixmap.rect(), glyph);
    painter.end();
    return {pixmap};
}

QIcon applicationIcon() {
    QPixmap pixmap(256, 256);
    pixmap.fill(Qt::transparent);
    QPainter painter(&pixmap);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.scale(pixmap.width() / side, pixmap.height() / side);
    painter.setPen(Qt::NoPen);
    painter.setBrush(tokens().accent);
    painter.drawRoundedRect(QRectF(0.5, 0.5, 19, 19), 4.5, 4.5);
    painter.setPen(stroke(tokens().surface, 1.6));
    painter.drawArc(QRectF(3.6, 3.6, 12.8, 12.8), 90 * 16, -290 * 16);
    painter.drawPolyline(QPolygonF({{7.2, 10.3}, {9.3, 12.3}, {13, 8}}));
    painter.end();
    return {pixmap};
}

} // namespace stillgreen::ui
