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
    }

    void falseGreen(std::span<const FalseGreen> spans) {
        auto span = std::ranges::upper_bound(spans, scale_.view.from, {},
                                             [](const FalseGreen& each) { return each.span.to; });
        for (; span != spans.end() && span->span.from < std::min(scale_.view.to, frame_.knownUntil); ++span)
            paintFalseGreen(painter_,
                            box(span->span.from, std::min(span->span.to, frame_.knownUntil), cell_.height()));
    }

    void dashboard(const std::string& name) {
        const Dashboard* previous = nullptr;
        for (const Dashboard& each : frame_.timeline->fleet->dashboards) {
            if (each.name != name)
                continue;
            if (previous != nullptr && each.observedAt > scale_.view.from)
                addObservation(*previous, each.observedAt);
            previous = &each;
            if (each.observedAt > scale_.view.to)
                break;
        }
        if (previous != nullptr)
            addObservation(*previous, never);
        paintBands();
    }

    void lane(const LaneVerdict& verdict) {
        const Lane& lane = *verdict.lane;
        const Timeline& timeline = *frame_.timeline;
        const Instant knownFrom = std::max(timeline.workspace.knownFrom(), timeline.fleet->horizon);
        if (knownFrom > scale_.view.from)
            addBand({{distantPast, knownFrom}, Tone::Muted, "not known"});
        if (timeline.readFrom > std::max(knownFrom, scale_.view.from))
            addBand({{knownFrom, timeline.readFrom}, Tone::Muted, "not read yet"});
        for (const Span& holiday : holidaysOf(lane, scale_))
            addBand({holiday, Tone::Muted, "holiday"});
        const std::vector<Span> pauses = lane.pausesKnownAt(never);
        for (const Span& pause : pauses)
            addBand({pause, Tone::Muted, "paused"});
        paintBands();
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
        for (const Instant due : dueTimes) {
            paintDueMark(painter_, {scale_.xOf(due), sparse ? middle_ : middle_ + 7}, sparse ? 5 : 2.5);
            if (sparse)
                occupy(scale_.xOf(due), scale_.xOf(due));
        }
        for (const Bar& bar : bars) {
            paintBar(bar, sparse);
            occupy(bar.left, bar.right);
        }
        expiries(verdict);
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

    /// Writes each band's label where no mark is in its way. A band with no such room has no label.
    void labels() {
        std::ranges::sort(occupied_);
        for (const Band& band : bands_) {
            const QRectF area = box(band.span.from, band.span.to, bandHeight).intersected(cell_);
            if (!writeInGap(area.adjusted(7, 0, -3, 0), qt(band.label), band.tone) && band.tone == Tone::Bad)
                paintGlyph(painter_, {area.center() - QPointF(6, 6), QSizeF(12, 12)}, Glyph::Cross);
        }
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
    static constexpr double bandHeight = 16;

    struct Band {
        Span span;
        Tone tone;
        std::string_view label;
    };

    /// A band that continues the one before it is joined to that.
    void addBand(const Band& band) {
        if (band.span.from >= band.span.to || band.span.to <= scale_.view.from ||
            band.span.from > scale_.view.to)
            return;
        if (!bands_.empty() && bands_.back().label == band.label && bands_.back().span.to == band.span.from)
            bands_.back().span.to = band.span.to;
        else
            bands_.push_back(band);
    }

    void addObservation(const Dashboard& seen, Instant replaced) {
        const Instant expired = std::clamp(seen.validity.hasErrors ? distantPast : seen.validity.until,
                                           seen.observedAt, replaced);
        const Span valid{seen.observedAt, expired};
        const Span stale{expired, std::min(replaced, frame_.knownUntil)};
        if (seen.verdict == Verdict::Healthy) {
            addBand({valid, Tone::Good, "said healthy"});
            addBand({stale, Tone::Muted, "expired, still showing green"});
        } else {
            addBand({valid, Tone::Bad, "said attention"});
            addBand({stale, Tone::Muted, "expired"});
        }
    }

    /// Keeps labels clear of a mark that reaches from `left` to `right`, and of the glyph at its end.
    void occupy(double left, double right) {
        constexpr double clearance = 12;
        if (!bands_.empty())
            occupied_.emplace_back(left - clearance, right + clearance);
    }

    /// Marks each instant at which the lane's receipt expired. The verdict's own may be older than the
    /// history.
    void expiries(const LaneVerdict& verdict) {
        const History& history = frame_.timeline->history;
        std::vector<Instant> instants;
        for (const LaneChange& change : frame_.timeline->changesOf(*verdict.lane))
            if (change.reason == Reason::Expired && change.at > history.from)
                instants.push_back(change.at);
        if (verdict.reason == Reason::Expired && std::ranges::count(instants, verdict.validUntil) == 0)
            instants.push_back(verdict.validUntil);
        for (const Instant instant : instants) {
            if (instant > frame_.knownUntil || !scale_.view.contains(instant))
                continue;
            paintExpiry(painter_, {scale_.xOf(instant), middle_});
            occupy(scale_.xOf(instant), scale_.xOf(instant));
        }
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

    /// Draws `text` in the first stretch of `area` that has room for it and no mark.
    bool writeInGap(QRectF area, const QString& text, Tone tone) {
        for (const auto& [left, right] : occupied_) {
            if (left >= area.right())
                break;
            if (left > area.left() &&
                write(QRectF(area.topLeft(), QPointF(left, area.bottom())), text, tone, Qt::AlignLeft))
                return true;
            area.setLeft(std::max(area.left(), right));
        }
        return write(area, text, tone, Qt::AlignLeft);
    }

    void paintBands() {
        for (const Band& band : bands_) {
            painter_.setPen(faded(tokens().ink(band.tone), band.tone == Tone::Muted ? 0.45F : 0.9F));
            painter_.setBrush(tokens().background(band.tone));
            painter_.drawRoundedRect(box(band.span.from, band.span.to, bandHeight), 3, 3);
        }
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
    std::vector<Band> bands_;
    std::vector<std::pair<double, double>> occupied_; ///< The left and right ends of the marks.
};

} // namespace

void paintLaneRow(QPainter& painter, const QRectF& cell, const TimelineFrame& frame,
                  const LaneVerdict& verdict) {
    painter.save();
    painter.setClipRect(cell, Qt::IntersectClip);
    RowPainter row(painter, cell, frame);
    row.ground();
    row.falseGreen(frame.timeline->history.falseGreen);
    row.cursor();
    painter.setRenderHint(QPainter::Antialiasing);
    row.lane(verdict);
    row.labels();
    row.veil();
    painter.restore();
}

void paintDashboardRow(QPainter& painter, const QRectF& cell, const TimelineFrame& frame,
                       const DashboardHistory& dashboard) {
    painter.save();
    painter.setClipRect(cell, Qt::IntersectClip);
    RowPainter row(painter, cell, frame);
    row.ground();
    row.cursor();
    painter.setRenderHint(QPainter::Antialiasing);
    row.dashboard(dashboard.name);
    row.falseGreen(dashboard.falseGreen);
    row.labels();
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

void paintExpiry(QPainter& painter, QPointF centre) {
    const QPolygonF hourglass({{-4.5, -6}, {4.5, -6}, {-4.5, 6}, {4.5, 6}});
    painter.setPen(QPen(tokens().warning, 1.2, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
    painter.setBrush(tokens().warning);
    painter.drawPolygon(hourglass.translated(centre));
}

void paintMissing(QPainter& painter, const QLineF& line) {
    painter.setPen(QPen(tokens().bad, 2, Qt::DotLine, Qt::FlatCap));
    painter.drawLine(line);
}

} // namespace stillgreen::ui
