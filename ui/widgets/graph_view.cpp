#include "ui/widgets/graph_view.h"

#include "ui/text.h"
#include "ui/theme/glyphs.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/two_line_delegate.h"

#include <QAbstractButton>
#include <QKeyEvent>
#include <QPainter>
#include <QPainterPath>

namespace stillgreen::ui {
namespace {

constexpr int gapAlong = 36;
constexpr int gapAcross = 12;
constexpr int narrowestBox = 150;
constexpr int widestBox = 300;

void paintArrow(QPainter& painter, QPointF from, QPointF to, QPointF along, bool isBroken) {
    const QColor colour = isBroken ? tokens().bad : tokens().muted;
    QPainterPath line(from);
    line.cubicTo(from + along * gapAlong / 2, to - along * gapAlong * 0.8, to - along * 6);
    painter.strokePath(line, QPen(colour, isBroken ? 2.6 : 1.1));
    const QPointF barb(along.y() * 4.5, along.x() * 4.5);
    painter.setPen(Qt::NoPen);
    painter.setBrush(colour);
    painter.drawPolygon(QPolygonF({to, to - along * 8 + barb, to - along * 8 - barb}));
}

} // namespace

class GraphView::Box : public QAbstractButton {
public:
    using QAbstractButton::QAbstractButton;

    void present(const SupportGraph::Node& node, bool isMarked) {
        node_ = node;
        isMarked_ = isMarked;
        setObjectName(shown(node.title));
        setAccessibleName(shown(node.title + ", " + node.detail));
        setToolTip(toolTipOf(shown(node.title) + '\n' + shown(node.detail)));
        setLinkCursor(*this, static_cast<bool>(node.subject));
        update();
    }

    const Subject& subject() const { return node_.subject; }

protected:
    void keyPressEvent(QKeyEvent* event) override {
        if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter)
            click();
        else
            QAbstractButton::keyPressEvent(event);
    }

    void paintEvent(QPaintEvent* /*event*/) override {
        QPainter painter(this);
        painter.setRenderHint(QPainter::Antialiasing);
        QColor edge = isMarked_ ? tokens().text : tokens().border;
        if (hasFocus())
            edge = tokens().accent;
        else if (node_.isBroken())
            edge = tokens().ink(node_.tone);
        painter.setPen(QPen(edge, isMarked_ || hasFocus() ? 2.6 : 1.2));
        painter.setBrush(node_.isBroken() ? tokens().background(node_.tone) : tokens().window);
        painter.drawRoundedRect(QRectF(rect()).adjusted(1.5, 1.5, -1.5, -1.5), 7, 7);
        const bool isPlainLane = node_.reason && toneOf(*node_.reason) == node_.tone;
        paintGlyph(painter, QRectF(10, height() / 2.0 - 8, 16, 16),
                   isPlainLane ? glyphOf(*node_.reason) : glyphOf(node_.tone));

        const QRect text = rect().adjusted(33, 7, -7, -7);
        const Tone titleTone = node_.subject && !isMarked_ ? Tone::Marked : Tone::Plain;
        drawElided(painter, text, shown(node_.title), Type::Emphasis, titleTone, Qt::AlignTop);
        drawElided(painter, text, shown(node_.detail), Type::Small, Tone::Muted, Qt::AlignBottom);
    }

private:
    SupportGraph::Node node_;
    bool isMarked_ = false;
};

GraphView::GraphView(Qt::Orientation direction, Lead lead) : direction_(direction), lead_(std::move(lead)) {}

void GraphView::present(SupportGraph graph, bool marksFirst) {
    graph_ = std::move(graph);
    while (boxes_.size() < graph_.nodes.size()) {
        Box* box = boxes_.emplace_back(new Box(this));
        connect(box, &Box::clicked, this, [this, box] {
            if (const Subject subject = box->subject())
                lead_(subject);
        });
    }
    layers_.clear();
    for (std::size_t index = 0; index < boxes_.size(); ++index) {
        boxes_[index]->setVisible(index < graph_.nodes.size());
        if (index >= graph_.nodes.size())
            continue;
        boxes_[index]->present(graph_.nodes[index], marksFirst && index == 0);
        layers_.resize(std::max(layers_.size(), graph_.nodes[index].layer + 1));
        layers_[graph_.nodes[index].layer].push_back(index);
    }
    QStringList spoken;
    for (const SupportGraph::Arrow& arrow : graph_.arrows)
        spoken << shown(graph_.nodes[arrow.to].title + " rests on " + graph_.nodes[arrow.from].title +
                        (arrow.isBroken ? ", which is broken." : "."));
    setAccessibleDescription(spoken.join(' '));

    int widest = 0;
    for (const std::vector<std::size_t>& layer : layers_)
        widest = std::max(widest, static_cast<int>(layer.size()));
    const int count = static_cast<int>(layers_.size());
    const int boxHeight = TwoLineDelegate::rowHeight();
    if (direction_ == Qt::Horizontal)
        setMinimumSize(count * (narrowestBox + gapAlong), widest * (boxHeight + gapAcross));
    else
        setFixedHeight(std::max(0, count * (boxHeight + gapAlong) - gapAlong));
    arrange();
}

void GraphView::arrange() {
    const int boxHeight = TwoLineDelegate::rowHeight();
    const int count = static_cast<int>(layers_.size());
    for (int layer = 0; layer < count; ++layer) {
        const int size = static_cast<int>(layers_[layer].size());
        for (int place = 0; place < size; ++place) {
            Box& box = *boxes_[layers_[layer][place]];
            if (direction_ == Qt::Horizontal) {
                const int step = std::min(width() / count, widestBox + gapAlong);
                box.setGeometry((width() - count * step + gapAlong) / 2 + layer * step,
                                (height() - size * (boxHeight + gapAcross) + gapAcross) / 2 +
                                    place * (boxHeight + gapAcross),
                                step - gapAlong, boxHeight);
            } else {
                const int step = std::min(width() / size, widestBox + gapAcross);
                box.setGeometry((width() - size * step + gapAcross) / 2 + place * step,
                                layer * (boxHeight + gapAlong), step - gapAcross, boxHeight);
            }
        }
    }
    update();
}

void GraphView::resizeEvent(QResizeEvent* /*event*/) {
    arrange();
}

void GraphView::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    const QPointF along = direction_ == Qt::Horizontal ? QPointF(1, 0) : QPointF(0, 1);
    const auto edgeOf = [&](std::size_t node, double towards) {
        const QRectF box = boxes_[node]->geometry();
        return box.center() + QPointF(along.x() * box.width(), along.y() * box.height()) * towards / 2;
    };
    for (const bool isBroken : {false, true})
        for (const SupportGraph::Arrow& arrow : graph_.arrows)
            if (arrow.isBroken == isBroken)
                paintArrow(painter, edgeOf(arrow.from, 1), edgeOf(arrow.to, -1), along, isBroken);
}

} // namespace stillgreen::ui
