#include "ui/widgets/premise_paths.h"

#include "app/decisions/words.h"
#include "ui/text.h"
#include "ui/theme/tokens.h"
#include "ui/widgets/two_line_delegate.h"

#include <QPainter>
#include <QPainterPath>
#include <fmt/format.h>

namespace stillgreen::ui {
namespace {

constexpr int rise = 28;

int boxHeight() {
    return TwoLineDelegate::rowHeight();
}

void paintArrow(QPainter& painter, QPointF from, QPointF to) {
    QPainterPath line(from);
    line.cubicTo(from + QPointF(0, rise / 2.0), to - QPointF(0, rise * 0.8), to - QPointF(0, 6));
    painter.strokePath(line, QPen(tokens().muted, 1.4));
    painter.setPen(Qt::NoPen);
    painter.setBrush(tokens().muted);
    painter.drawPolygon(QPolygonF({to, to + QPointF(-4, -7), to + QPointF(4, -7)}));
}

} // namespace

void PremisePaths::present(std::span<const Cause> causes) {
    layers_.clear();
    std::string description;
    for (const Cause& cause : causes.first(std::min(causes.size(), maxCauses))) {
        add(cause);
        description += pathInWords(cause) + ". ";
    }
    setAccessibleDescription(shown(description));
    setFixedHeight(std::max(0, static_cast<int>(layers_.size()) * (boxHeight() + rise) - rise + 2));
    setVisible(!layers_.empty());
    update();
}

void PremisePaths::add(const Cause& cause) {
    const Finding& finding = cause.finding;
    const Glyph glyph = finding.answer() == Answer::Changed ? Glyph::Cross : Glyph::Unknown;
    std::vector<Box> boxes;
    for (const Premise& step : cause.path)
        boxes.push_back({step.stored(), step.id, "decision", glyph});
    boxes.back() = {boxes.back().key, finding.title.empty() ? cause.premise().id : finding.title,
                    fmt::format("{} {}", nameOf(cause.premise().kind), findingReasonInWords(finding.reason)),
                    glyph, true};
    if (boxes.size() > maxLayers) {
        const std::size_t hidden = boxes.size() - maxLayers + 1 + cause.omitted;
        boxes.erase(boxes.begin() + maxLayers - 2, boxes.end() - 2);
        boxes[maxLayers - 2] = {"… " + boxes.back().key, fmt::format("{} more", hidden), "decisions", glyph};
    }

    layers_.resize(std::max(layers_.size(), boxes.size()));
    std::size_t below = 0;
    for (std::size_t layer = 0; layer < boxes.size(); ++layer) {
        std::vector<Box>& row = layers_[layer];
        auto box = std::ranges::find(row, boxes[layer].key, &Box::key);
        if (box == row.end())
            box = row.insert(box, std::move(boxes[layer]));
        if (layer > 0)
            box->below.insert(below);
        below = box - row.begin();
    }
}

QRectF PremisePaths::rectOf(std::size_t layer, std::size_t position) const {
    constexpr double widest = 280;
    const double share = width() / static_cast<double>(layers_[layer].size());
    const double boxWidth = std::min(widest, share - 8);
    return {share * (static_cast<double>(position) + 0.5) - boxWidth / 2,
            static_cast<double>(layers_.size() - 1 - layer) * (boxHeight() + rise) + 1, boxWidth,
            static_cast<double>(boxHeight())};
}

void PremisePaths::paintBox(QPainter& painter, const Box& box, const QRectF& rect) const {
    const Tone tone = box.glyph == Glyph::Cross ? Tone::Bad : Tone::Warning;
    painter.setPen(QPen(box.isCause ? tokens().ink(tone) : tokens().border, 1.2));
    painter.setBrush(box.isCause ? tokens().reason(tone) : tokens().window);
    painter.drawRoundedRect(rect, 7, 7);
    paintGlyph(painter, QRectF(rect.left() + 9, rect.center().y() - 8, 16, 16), box.glyph);
    const QRectF text = rect.adjusted(32, 6, -6, -7);
    for (const auto& [words, type, edge] : {std::tuple{&box.title, Type::Emphasis, Qt::AlignTop},
                                            {&box.detail, Type::Small, Qt::AlignBottom}}) {
        painter.setFont(fontFor(type));
        painter.setPen(type == Type::Small ? tokens().muted : tokens().text);
        painter.drawText(text, static_cast<int>(Qt::AlignLeft | edge),
                         painter.fontMetrics().elidedText(
                             shown(*words), type == Type::Small ? Qt::ElideLeft : Qt::ElideMiddle,
                             static_cast<int>(text.width())));
    }
}

void PremisePaths::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    for (std::size_t layer = 0; layer < layers_.size(); ++layer) {
        for (std::size_t position = 0; position < layers_[layer].size(); ++position) {
            const QRectF rect = rectOf(layer, position);
            paintBox(painter, layers_[layer][position], rect);
            for (const std::size_t below : layers_[layer][position].below)
                paintArrow(painter, {rect.center().x(), rect.bottom()},
                           {rectOf(layer - 1, below).center().x(), rectOf(layer - 1, below).top()});
        }
    }
}

} // namespace stillgreen::ui
