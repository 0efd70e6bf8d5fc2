#include "ui/timeline/row_painter.h"

#include "ui/text.h"
#include "ui/theme/glyphs.h"
#include "ui/timeline/bars.h"

#include <QPainter>

namespace stillgreen::ui {
namespace {

QColor faded(QColor colour, float opacity) {
    colour.setAlphaF(opacity);
    return colour;
}

class RowPainter {
public:
    RowPainter(QPainter& painter, const QRectF& cell, const TimelineFrame& frame)
        : painter_(painter), cell_(cell), frame_(frame), scale_(frame.scale), middle_(cell.center().y()) {}

    void ground() {
        for (const TimeScale::Tick& each : frame_.ticks)
            painter_.fillRect(QRectF(std::round(scale_.xOf(each.at)), cell_.top(), 1, cell_.height()),
                              faded(tokens().border, 0.6F));
        const std::vector<FalseGreen>& spans = frame_.timeline->history.falseGreen;
        auto span = std::ranges::upper_bound(spans, scale_.view.from, {},
                                             [](const FalseGreen& each) { return each.span.to; });
        for (; span != spans.end() && span->span.from < std::min(scale_.view.to, frame_.knownUntil); ++span)
            paintFalseGreen(painter_,
                            box(span->span.from, std::min(span->span.to, frame_.knownUntil), cell_.height()));
    }

    void dashboards() {
        const std::vector<Dashboard>& all = frame_.timeline->fleet->dashboards;
        const Dashboard* first = frame_.timeline->fleet->dashboardAt(scale_.view.from);
        std::vector<Band> bands;
        for (const Dashboard& each :
             std::span(first != nullptr ? first : all.data(), all.data() + all.size())) {
            if (each.observedAt > scale_.view.to)
                break;
            const Instant replaced = &each != &all.back() ? (&each)[1].observedAt : never;
            const Instant expired = std::clamp(each.validity.hasErrors ? distantPast : each.validity.until,
                                               each.observedAt, replaced);
            const Span valid{each.observedAt, expired};
            const Span stale{expired, std::min(replaced, frame_.knownUntil)};
            if (each.verdict == Verdict::Healthy) {
                extend(bands, {valid, Tone::Good, "said healthy"});
                extend(bands, {stale, Tone::Muted, "expired, still showing green"});
            } else {
                extend(bands, {valid, Tone::Bad, "said attention"});
                extend(bands, {stale, Tone::Muted, "expired"});
            }
        }
        std::ranges::for_each(bands, [&](const Band& band) { paintBand(band); });
    }

    void lane(const LaneVerdict& verdict) {
        const Lane& lane = *verdict.lane;
        const Timeline& timeline = *frame_.timeline;
        const Instant knownFrom = std::max(timeline.workspace.knownFrom(), timeline.fleet->horizon);
        if (knownFrom > scale_.view.from)
            paintBand({{distantPast, knownFrom}, Tone::Muted, "not known"});
        if (timeline.readFrom > std::max(knownFrom, scale_.view.from))
            paintBand({{knownFrom, timeline.readFrom}, Tone::Muted, "not read yet"});
        const std::vector<Span> pauses = lane.pausesKnownAt(never);
        for (const Span& pause : pauses)
            paintBand({pause, Tone::Muted, "paused"});
        missingSpans(lane);

        const std::vector<Bar> bars = barsOf(lane, scale_, frame_.knownUntil);
        // A snapshot's few marks have room to be large; among real runs they would drown the bars.
        const bool sparse =
            lane.settingsAt(never).schedule.kind() == Schedule::Kind::Once && bars.size() <= 12;
        std::vector<Instant> dueTimes = dueTimesOf(lane, scale_);
        if (verdict.nextDueAt && lane.settingsAt(never).schedule.kind() == Schedule::Kind::Interval)
            dueTimes.push_back(*verdict.nextDueAt);
        std::erase_if(dueTimes, [&](Instant due) {
            return std::ranges::any_of(pauses, [&](const Span& pause) { return pause.contains(due); });
        });
        for (const Instant due : dueTimes)
            paintDueMark(painter_, {scale_.xOf(due), sparse ? middle_ : middle_ + 7}, sparse ? 5 : 2.5);
        for (const Bar& bar : bars)
            paintBar(bar, sparse);
        if (frame_.status->isKnown() && verdict.state() == LaneState::Missing)
            paintGlyph(painter_, {scale_.xOf(frame_.status->times.asOf) - 6.5, middle_ - 8, 13, 13},
                       glyphOf(verdict.reason));
        if (frame_.picked.id == lane.id()) {
            painter_.setPen(QPen(tokens().accent, 2));
            painter_.setBrush(Qt::NoBrush);
            painter_.drawEllipse(QPointF(scale_.xOf(frame_.picked.at) + 1.5, middle_ - 1), 9, 9);
        }

        if (frame_.status->isKnown() && verdict.reason == Reason::New && verdict.nextDueAt > scale_.view.to)
            write(QRectF(QPointF(std::max(cell_.left(), cursorX() + 4), cell_.top()),
                         cell_.bottomRight() - QPointF(4, 0)),
                  qt(frame_.status->times.brief(*verdict.nextDueAt)) + " →", Tone::Muted, Qt::AlignRight);
    }

    /// Paints the time cursor. It goes beneath the marks, so that it hides no failure.
    void cursor() {
        painter_.fillRect(QRectF(cursorX() - 1, cell_.top(), 2, cell_.height()), tokens().accent);
    }

    /// Fades everything after the cursor, since it was not yet known at that instant.
    void veil() {
        if (frame_.cursor < frame_.knownUntil)
            painter_.fillRect(QRectF(QPointF(cursorX() + 1, cell_.top()), cell_.bottomRight()),
                              faded(tokens().surface, 0.55F));
    }

private:
    struct Band {
        Span span;
        Tone tone;
        std::string_view label;
    };

    static void extend(std::vector<Band>& bands, const Band& band) {
        if (band.span.from >= band.span.to)
            return;
        if (!bands.empty() && bands.back().label == band.label && bands.back().span.to == band.span.from)
            bands.back().span.to = band.span.to;
        else
            bands.push_back(band);
    }

    double cursorX() const { return std::round(scale_.xOf(frame_.cursor)); }

    QRectF box(Instant from, Instant to, double height) const {
        const double left = scale_.xOf(from);
        return {left, middle_ - height / 2, std::max(1.0, scale_.xOf(to) - left), height};
    }

    /// Draws `text` if it fits in `area`, and returns whether it did.
    bool write(const QRectF& area, const QString& text, Tone tone, Qt::Alignment alignment) {
        setTextStyle(painter_, Type::Caption, tone);
        const bool fits = painter_.fontMetrics().horizontalAdvance(text) <= area.width();
        if (fits)
            painter_.drawText(area, static_cast<int>(alignment | Qt::AlignVCenter), text);
        return fits;
    }

    void paintBand(const Band& band) {
        const QRectF area = box(band.span.from, band.span.to, 16);
        painter_.setPen(faded(tokens().ink(band.tone), band.tone == Tone::Muted ? 0.45F : 0.9F));
        painter_.setBrush(tokens().background(band.tone));
        painter_.drawRoundedRect(area, 3, 3);
        if (!write(area.intersected(cell_).adjusted(7, 0, -3, 0), qt(band.label), band.tone, Qt::AlignLeft) &&
            band.tone == Tone::Bad)
            paintGlyph(painter_, {area.center() - QPointF(6, 6), QSizeF(12, 12)}, Glyph::Cross);
    }

    void missingSpans(const Lane& lane) {
        const auto changes = frame_.timeline->changesOf(lane);
        auto change = std::ranges::upper_bound(changes, scale_.view.from, {}, &LaneChange::at);
        if (change != changes.begin())
            --change;
        for (; change != changes.end() && change->at < std::min(scale_.view.to, frame_.knownUntil);
             ++change) {
            const Instant until =
                std::min(frame_.knownUntil, change + 1 != changes.end() ? change[1].at : never);
            if (change->reason && stateOf(*change->reason) == LaneState::Missing)
                paintMissing(painter_, {scale_.xOf(change->at), middle_, scale_.xOf(until), middle_});
        }
    }

    void paintBar(const Bar& bar, bool sparse) {
        if (sparse && bar.instantaneous && bar.outcome != Outcome::Skipped)
            return paintGlyph(painter_, {bar.left - 8, middle_ - 8, 16, 16}, glyphOf(*bar.outcome));
        paintRunBar(painter_, {bar.left, middle_ - 7, bar.right - bar.left, 11}, bar.outcome);
        if (bar.outcome == Outcome::Failed || bar.outcome == Outcome::PreservedLocal)
            paintGlyph(painter_, {bar.right - 8, middle_ - 8, 13, 13}, glyphOf(*bar.outcome));
    }

    QPainter& painter_;
    QRectF cell_;
    const TimelineFrame& frame_;
    const TimeScale& scale_;
    double middle_;
};

} // namespace

void paintTimelineRow(QPainter& painter, const QRectF& cell, const TimelineFrame& frame,
                      const LaneVerdict* verdict) {
    painter.save();
    painter.setClipRect(cell, Qt::IntersectClip);
    RowPainter row(painter, cell, frame);
    row.ground();
    row.cursor();
    painter.setRenderHint(QPainter::Antialiasing);
    if (verdict != nullptr)
        row.lane(*verdict);
    else
        row.dashboards();
    row.veil();
    painter.restore();
}

void paintFalseGreen(QPainter& painter, const QRectF& box) {
    painter.fillRect(box, faded(tokens().bad, 0.07F));
    painter.fillRect(box, QBrush(faded(tokens().bad, 0.3F), Qt::BDiagPattern));
}

void paintDueMark(QPainter& painter, QPointF centre, double radius) {
    painter.setPen(QPen(radius > 4 ? tokens().text : tokens().muted, radius > 4 ? 1.4 : 1));
    painter.setBrush(tokens().surface);
    painter.drawPolygon(QPolygonF({{0, -radius}, {radius, 0}, {0, radius}, {-radius, 0}}).translated(centre));
}

void paintRunBar(QPainter& painter, const QRectF& box, std::optional<Outcome> outcome) {
    if (outcome) {
        // Whole pixels are filled many times faster.
        painter.fillRect(box.toRect(),
                         faded(tokens().ink(toneOf(*outcome)), outcome == Outcome::Skipped ? 0.35F : 1));
        return;
    }
    painter.setPen(QPen(tokens().accent, 1.2));
    painter.setBrush(Qt::NoBrush);
    painter.drawRect(box);
}

void paintMissing(QPainter& painter, const QLineF& line) {
    painter.setPen(QPen(tokens().bad, 2, Qt::DotLine, Qt::FlatCap));
    painter.drawLine(line);
}

} // namespace stillgreen::ui
