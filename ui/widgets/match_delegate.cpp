#include "ui/widgets/match_delegate.h"

#include "app/present/evidence_chain.h"
#include "ui/text.h"
#include "ui/theme/glyphs.h"
#include "ui/widgets/two_line_delegate.h"

#include <QPainter>
#include <QTextLayout>

namespace stillgreen::ui {
namespace {

int lineHeight() {
    return QFontMetrics(fontFor(Type::Emphasis)).height() + 3;
}

void paintMarked(QPainter& painter, const QRect& box, const retrieval::Excerpt& excerpt, Type type) {
    QTextCharFormat marked;
    marked.setBackground(tokens().warningSoft);
    marked.setFontUnderline(true);
    const auto positionOf = [&](std::size_t byte) {
        return static_cast<int>(shown(excerpt.text.substr(0, byte)).size());
    };
    QList<QTextLayout::FormatRange> ranges;
    for (const auto& [begin, end] : excerpt.marks)
        ranges.push_back({positionOf(begin), positionOf(end) - positionOf(begin), marked});

    const QFont font = fontFor(type);
    QTextLayout layout(QFontMetrics(font).elidedText(shown(excerpt.text), Qt::ElideRight, box.width()), font);
    layout.setFormats(ranges);
    layout.beginLayout();
    layout.createLine();
    layout.endLayout();
    painter.setPen(tokens().text);
    layout.draw(&painter, box.topLeft());
}

/// Paints a badge at the right end of `line`. Returns the width that it took.
int paintBadge(QPainter& painter, const QRect& line, const Piece& news, Glyph glyph) {
    const QString word = qt(news.text);
    painter.setFont(fontFor(Type::Caption));
    QRect badge(0, line.top(), painter.fontMetrics().horizontalAdvance(word) + 32, line.height() - 1);
    badge.moveRight(line.right());
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(Qt::NoPen);
    painter.setBrush(tokens().background(news.tone));
    painter.drawRoundedRect(badge, 9, 9);
    paintGlyph(painter, QRectF(badge.left() + 7, badge.center().y() - 5, 12, 12), glyph);
    painter.setPen(tokens().ink(news.tone));
    painter.drawText(badge.adjusted(23, 0, 0, 0), Qt::AlignVCenter, word);
    return badge.width() + 8;
}

} // namespace

int MatchDelegate::rowHeight() {
    return 3 * lineHeight() + 16;
}

void MatchDelegate::paint(QPainter* painter, const QStyleOptionViewItem& option,
                          const QModelIndex& index) const {
    const SearchResult::Match& match = model_->matchAt(index.row());
    const Record& record = *match.hit.record;
    painter->save();
    paintCellGround(*painter, option, index);

    QRect line(option.rect.left() + 16, option.rect.top() + 9, option.rect.width() - 30, lineHeight());
    // A valid record of a failure gets no tick.
    const QualityState state = match.hit.state;
    const std::optional<Piece> badNews = badNewsIn(record);
    QRect room = line;
    if (!badNews || state != QualityState::Valid)
        room.adjust(
            0, 0,
            -paintBadge(*painter, room, {std::string(qualityInWords(state)), toneOf(state)}, glyphOf(state)),
            0);
    if (badNews)
        room.adjust(0, 0, -paintBadge(*painter, room, *badNews, glyphOf(badNews->tone)), 0);
    paintMarked(*painter, room, match.title, Type::Emphasis);
    line.translate(0, lineHeight());
    paintMarked(*painter, line, match.excerpt, Type::Body);
    line.translate(0, lineHeight());

    QString facts = qt(validityInWords(record, model_->result().query.times));
    if (record.isPage())
        facts += " · " + shown(placeOf(record, match.line, false));
    if (record.isPage() && !match.heading.empty() && match.heading != record.title)
        facts += " › " + shown(match.heading);
    if (!record.owner.empty())
        facts += " · " + shown(record.owner);
    if (match.hit.score > 0)
        facts = "score " + QString::number(match.hit.score, 'g', 3) + " · " + facts;
    drawElided(*painter, line, facts, Type::Small, Tone::Muted, Qt::AlignTop);
    painter->restore();
}

} // namespace stillgreen::ui
