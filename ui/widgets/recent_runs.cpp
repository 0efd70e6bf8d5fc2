#include "ui/widgets/recent_runs.h"

#include "app/lanes/words.h"
#include "ui/text.h"
#include "ui/theme/glyphs.h"

#include <QPainter>

#include <ranges>

namespace stillgreen::ui {
namespace {

int rowHeight() {
    return QFontMetrics(fontFor(Type::Small)).height() + 7;
}

} // namespace

bool RecentRuns::present(const Lane* lane, const Times& times) {
    constexpr std::size_t most = 7;
    rows_.clear();
    QStringList spoken;
    const auto results = lane != nullptr ? lane->resultsBy(times.asOf) : std::span<const Run* const>();
    for (const Run* run : std::views::reverse(results.last(std::min(results.size(), most)))) {
        const QString outcome = qt(outcomeInWords(run->outcome));
        rows_.push_back({run->outcome, qt(times.brief(*run->endedAt)),
                         run->startedAt ? qt(lengthInWords(run->length())) : outcome,
                         std::chrono::duration<double>(run->length()).count()});
        spoken << rows_.back().when + ' ' + outcome + ' ' + rows_.back().length;
    }
    setAccessibleDescription(spoken.join("; "));
    setFixedHeight(static_cast<int>(rows_.size()) * rowHeight());
    setVisible(!rows_.empty());
    update();
    return !rows_.empty();
}

void RecentRuns::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.setFont(fontFor(Type::Small));
    const double barLeft = 28 + painter.fontMetrics().horizontalAdvance("28 May 00:00");
    const double barRoom = width() - barLeft - painter.fontMetrics().horizontalAdvance("00 min 00 s") - 10;
    double longest = 1;
    for (const Row& row : rows_)
        longest = std::max(longest, row.seconds);

    QRectF line(0, 0, width(), rowHeight());
    for (const Row& row : rows_) {
        paintGlyph(painter, {0, line.center().y() - 6.5, 13, 13}, glyphOf(row.outcome));
        painter.fillRect(
            QRectF(barLeft, line.center().y() - 3, std::max(0.0, barRoom) * row.seconds / longest, 6),
            tokens().border);
        painter.setPen(tokens().text);
        painter.drawText(line.adjusted(20, 0, 0, 0), Qt::AlignVCenter, row.when);
        painter.setPen(tokens().muted);
        painter.drawText(line, Qt::AlignVCenter | Qt::AlignRight, row.length);
        line.translate(0, line.height());
    }
}

} // namespace stillgreen::ui
