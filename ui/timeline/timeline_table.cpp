#include "ui/timeline/timeline_table.h"

#include "app/present/run_views.h"
#include "ui/models/roles.h"
#include "ui/text.h"
#include "ui/theme/glyphs.h"
#include "ui/timeline/axis.h"
#include "ui/timeline/bars.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/two_line_delegate.h"

#include <QApplication>
#include <QMouseEvent>
#include <QPainter>
#include <QScopedValueRollback>
#include <QToolTip>

namespace stillgreen::ui {
namespace {

constexpr int cellMargin = 10;
constexpr int glyphRoom = 22;
constexpr int indentRoom = 12;
constexpr int badgeRoom = 36;
/// The part of the header, to the right of the last column's edge, that still drags that edge.
constexpr int edgeGrip = 2;

/// Paints each lane on a single line, so that many fit.
class LaneDelegate : public QStyledItemDelegate {
public:
    LaneDelegate(const TimelineFrame& frame, LaneModel* model)
        : QStyledItemDelegate(model), frame_(frame), model_(model) {}

    void paint(QPainter* painter, const QStyleOptionViewItem& option,
               const QModelIndex& index) const override {
        const LaneModel::Row& row = model_->rowAt(index.row());
        paintCellGround(*painter, option, index);
        if (index.column() == LaneModel::Runs) {
            if (row.verdict != nullptr)
                paintLaneRow(*painter, option.rect, frame_, *row.verdict);
            else if (row.dashboard != nullptr)
                paintDashboardRow(*painter, option.rect, frame_, *row.dashboard);
            return;
        }
        QRect box = option.rect.adjusted(cellMargin, 0, 0, -1);
        if (index.column() == LaneModel::Name && model_->isUnderItsCause(row)) {
            drawElided(*painter, box, "└", Type::Small, Tone::Muted, Qt::AlignVCenter);
            box.setLeft(box.left() + indentRoom);
        }
        if (const QVariant glyph = index.data(GlyphRole); glyph.isValid()) {
            paintGlyph(*painter, QRect(box.left(), box.center().y() - 6, 14, 14),
                       static_cast<Glyph>(glyph.toInt()));
            box.setLeft(box.left() + glyphRoom);
        }
        const QString text = index.data().toString();
        const auto tone = static_cast<Tone>(index.data(ToneRole).toInt());
        constexpr Qt::Alignment alignment = Qt::AlignAbsolute | Qt::AlignVCenter;
        if (index.column() != LaneModel::Name)
            return drawElided(*painter, box, text, Type::Small, tone, alignment);
        const Type type = row.isHeading() ? Type::Emphasis : Type::Body;
        paintCellBadge(*painter, box, index);
        drawElided(*painter, box, fittedText(option, index, type, box.width()), type, tone, alignment,
                   Qt::ElideMiddle);
    }

private:
    const TimelineFrame& frame_;
    LaneModel* model_;
};

} // namespace

TimelineTable::TimelineTable(Session& session, LaneModel* model, Lead lead)
    : KeyedTable(model, new Axis), session_(session), model_(model), lead_(std::move(lead)) {
    frame_.scale.view = {distantPast, distantPast + TimeScale::shortest};
    static_cast<Axis*>(horizontalHeader())->setFrame(&frame_);
    horizontalHeader()->setSectionResizeMode(QHeaderView::Interactive);
    horizontalHeader()->setSectionResizeMode(LaneModel::Runs, QHeaderView::Fixed);
    allowSorting();
    shortenAsNames();
    connect(horizontalHeader(), &QHeaderView::sectionResized, this, [this](int column, int, int width) {
        if (!isSizing_ && column != LaneModel::Runs) {
            draggedWidths_.at(column) = width;
            setView(frame_.scale.view);
        }
    });
    horizontalHeader()->installEventFilter(this);
    horizontalHeader()->viewport()->installEventFilter(this);
    horizontalHeader()->show();
    verticalHeader()->setMinimumSectionSize(0);
    viewport()->installEventFilter(this);
    setMouseTracking(true);
    setSelectionMode(ExtendedSelection);
    setItemDelegate(new LaneDelegate(frame_, model));
    setAccessibleDescription("Left and Right move among a lane's runs, and Enter opens the run or the lane. "
                             "Plus and Minus zoom. Shift with Left or Right pans.");
    connect(&session, &Session::cursorMoved, this, [this] {
        frame_.cursor = session_.cursor();
        viewport()->update(QRect(columnViewportPosition(LaneModel::Runs), 0, width(), height()));
        horizontalHeader()->viewport()->update();
        if (!isDragging_)
            bringCursorIntoView();
    });
    connect(this, &QAbstractItemView::doubleClicked, this, &TimelineTable::activate);
    connect(model, &QAbstractItemModel::modelReset, this, [this] {
        if (isDragging_)
            return;
        nameWidth_ = QFontMetrics(fontFor(Type::Emphasis)).horizontalAdvance(model_->longestName()) * 21 / 20;
        setView(frame_.scale.view);
    });
}

void TimelineTable::present() {
    const Status& status = *session_.status();
    const Instant asOf = session_.cursor();
    const Span view = frame_.scale.view;
    const bool followsCursor = view.contains(frame_.cursor) || session_.moment() != Session::Moment::Now;
    const bool cursorMoved = frame_.status != nullptr && !isDragging_ && asOf != frame_.cursor;
    // A server's history arrives after the view was first fitted.
    const bool fitsAgain = session_.showsServer() && frame_.timeline != nullptr && view.from == fittedFrom_ &&
                           session_.timeline()->readFrom < frame_.timeline->readFrom;
    frame_.cursor = asOf;
    frame_.timeline = session_.timeline();
    frame_.status = session_.status();
    frame_.knownUntil = std::max(asOf, frame_.timeline->workspace.instant({}, status.now));
    if (fitsAgain)
        fit();
    else
        setView(view);
    if (cursorMoved && followsCursor)
        bringCursorIntoView();
}

int TimelineTable::heightOfRows(int count, bool areRoomy) const {
    return count * (fontMetrics().height() + (areRoomy ? 18 : 6));
}

void TimelineTable::setRoomy(bool isRoomy) {
    if (const int height = heightOfRows(1, isRoomy); height != verticalHeader()->defaultSectionSize())
        verticalHeader()->setDefaultSectionSize(height);
}

void TimelineTable::bringCursorIntoView() {
    const Instant asOf = session_.cursor();
    if (const Duration length = frame_.scale.length(); !frame_.scale.view.contains(asOf))
        setView({asOf - length * 3 / 4, asOf + length / 4});
}

/// Sizes the columns. Unless the user has dragged one, long names leave the timeline a third of the table.
void TimelineTable::sizeColumns() {
    constexpr int leastName = 120;
    constexpr int leastTimeline = 100;
    const QScopedValueRollback sizing(isSizing_, true);
    const QFontMetrics small(fontFor(Type::Small));
    const int room = viewport()->width();
    const auto widthFor = [&](LaneModel::Column column, const char* sample) {
        return std::min(room / 3,
                        draggedWidths_.at(column).value_or(small.horizontalAdvance(sample) + cellMargin + 2));
    };
    const int stateWidth =
        widthFor(LaneModel::State, room < 620 ? "paused, failing" : "failed on web-10 · acked");
    const int sinceWidth = room < 620 ? 0 : widthFor(LaneModel::Since, "28 May 2000 00:00");
    const int rest = room - stateWidth - sinceWidth;
    const int wanted = std::min(nameWidth_ + glyphRoom + badgeRoom + cellMargin, rest - room / 3);
    const int nameWidth =
        std::max(leastName, std::min(draggedWidths_[LaneModel::Name].value_or(wanted), rest - leastTimeline));
    setColumnHidden(LaneModel::Since, sinceWidth == 0);
    const int left = nameWidth + stateWidth + sinceWidth;
    for (const auto& [column, width] : {std::pair{LaneModel::Name, nameWidth},
                                        {LaneModel::State, stateWidth},
                                        {LaneModel::Since, sinceWidth},
                                        {LaneModel::Runs, room - left}})
        setColumnWidth(column, width);
    frame_.scale.left = left;
    frame_.scale.width = std::max(1, room - left);
}

void TimelineTable::setView(Span view) {
    sizeColumns();
    frame_.scale.view = view;
    frame_.ticks = frame_.scale.ticks(session_.zone(), 3.2 * fontMetrics().height());
    viewport()->update();
    horizontalHeader()->viewport()->update();
    if (frame_.timeline != nullptr && view.from > distantPast)
        session_.reachBackTo(view.from);
}

void TimelineTable::zoom(double factor) {
    const Span& view = frame_.scale.view;
    setView(frame_.scale.zoomed(
        factor, view.contains(frame_.cursor) ? frame_.cursor : view.from + frame_.scale.length() / 2));
}

void TimelineTable::pan(double shareOfWidth) {
    setView(frame_.scale.panned(shareOfWidth * frame_.scale.width));
}

void TimelineTable::fit() {
    setView(session_.timeline()->openingView(session_.cursor()));
    fittedFrom_ = frame_.scale.view.from;
}

void TimelineTable::showLast(Duration length) {
    const Instant asOf = session_.cursor();
    setView({asOf - length, asOf + length / 8});
}

QImage TimelineTable::picture() {
    constexpr int maxRows = 300;
    constexpr int density = 2;
    const int rows = std::min(model_->rowCount(), maxRows);
    const int top = horizontalHeader()->height();
    const int step = verticalHeader()->defaultSectionSize();
    QImage image(QSize(viewport()->width(), top + rows * step) * density, QImage::Format_RGB32);
    image.setDevicePixelRatio(density);
    image.fill(tokens().surface);
    QPainter painter(&image);
    horizontalHeader()->render(&painter);
    for (int row = 0; row < rows; ++row) {
        for (int column = 0; column < LaneModel::ColumnCount; ++column) {
            QStyleOptionViewItem option;
            option.widget = this;
            option.rect = {columnViewportPosition(column), top + row * step, columnWidth(column), step};
            itemDelegateForIndex(model_->index(row, column))
                ->paint(&painter, option, model_->index(row, column));
        }
    }
    return image;
}

bool TimelineTable::eventFilter(QObject* watched, QEvent* event) {
    if (frame_.timeline == nullptr)
        return KeyedTable::eventFilter(watched, event);
    if (watched == horizontalHeader() && event->type() == QEvent::KeyPress) {
        if (const int key = static_cast<QKeyEvent*>(event)->key();
            key == Qt::Key_Left || key == Qt::Key_Right) {
            session_.stepToEvent(key == Qt::Key_Right);
            return true;
        }
    }
    if (watched == viewport() && event->type() == QEvent::ToolTip) {
        const auto& help = *static_cast<QHelpEvent*>(event);
        if (const Run* run = runUnder(help.pos())) {
            QToolTip::showText(help.globalPos(),
                               toolTipOf(shown(runInWords(*model_->laneAt(indexAt(help.pos())), *run))),
                               this);
            return true;
        }
    }
    if (watched == viewport() || watched == horizontalHeader()->viewport()) {
        if (const auto* wheel = dynamic_cast<QWheelEvent*>(event); wheel != nullptr && handleWheel(*wheel))
            return true;
        if (const auto* mouse = dynamic_cast<QMouseEvent*>(event);
            mouse != nullptr && handleMouse(*mouse, watched == viewport()))
            return true;
    }
    return KeyedTable::eventFilter(watched, event);
}

bool TimelineTable::handleWheel(const QWheelEvent& event) {
    constexpr double notch = 120;
    const QPoint turn = event.angleDelta();
    if (event.modifiers().testFlag(Qt::ControlModifier))
        setView(
            frame_.scale.zoomed(std::pow(0.75, turn.y() / notch),
                                frame_.scale.instantAt(std::max(event.position().x(), frame_.scale.left))));
    else if (event.modifiers().testFlag(Qt::ShiftModifier) || std::abs(turn.x()) > std::abs(turn.y()))
        pan(-0.1 * (turn.x() + turn.y()) / notch);
    else
        return false;
    return true;
}

bool TimelineTable::handleMouse(const QMouseEvent& event, bool inRows) {
    const double x = event.position().x();
    // Left of the times, the header itself sorts and drags the columns, until the button is released.
    if (event.type() == QEvent::MouseButtonPress || event.type() == QEvent::MouseButtonDblClick)
        isOnHeadings_ = !inRows && x < frame_.scale.left + edgeGrip;
    const bool isHovering = event.type() == QEvent::MouseMove && event.buttons() == Qt::NoButton;
    if (!inRows && (isOnHeadings_ || isHovering))
        return false;
    if (event.type() == QEvent::MouseButtonPress || event.type() == QEvent::MouseButtonDblClick) {
        pressedAt_.reset();
        if (x >= frame_.scale.left && event.button() != Qt::RightButton)
            pressedAt_ = x;
        return !inRows;
    }
    if (event.type() == QEvent::MouseButtonRelease) {
        const bool wasClick =
            std::exchange(pressedAt_, std::nullopt) && !isDragging_ && event.modifiers() == Qt::NoModifier;
        isDragging_ = false;
        model_->holdOrder(false);
        if (wasClick && !inRows)
            Q_EMIT session_.done("To replay, drag along the times.");
        else if (const Run* run = wasClick ? runUnder(event.pos()) : nullptr)
            lead_(Subject::of(*run));
        return !inRows;
    }
    if (!pressedAt_ || event.buttons() == Qt::NoButton) {
        if (inRows)
            setLinkCursor(*viewport(), runUnder(event.pos()) != nullptr);
        return !inRows;
    }
    isDragging_ = isDragging_ || std::abs(x - *pressedAt_) >= QApplication::startDragDistance();
    if (isDragging_ && inRows) {
        setView(frame_.scale.panned(*std::exchange(pressedAt_, x) - x));
    } else if (isDragging_) {
        model_->holdOrder(true);
        session_.showInstant(
            snapped(std::clamp(x, frame_.scale.left, frame_.scale.left + frame_.scale.width - 1)));
    }
    return true;
}

/// The instant at `x`, rounded to the minute, or to the second when the view spans an hour or less.
Instant TimelineTable::snapped(double x) const {
    const Instant exact = frame_.scale.instantAt(x);
    if (frame_.scale.length() > std::chrono::hours(1))
        return std::chrono::round<std::chrono::minutes>(exact);
    return std::chrono::round<std::chrono::seconds>(exact);
}

const Run* TimelineTable::runUnder(QPoint point) const {
    const Lane* lane = model_->laneAt(indexAt(point));
    if (lane == nullptr || point.x() < frame_.scale.left)
        return nullptr;
    return runAt(*lane, frame_.scale, frame_.knownUntil, point.x());
}

std::string TimelineTable::runInWords(const Lane& lane, const Run& run) const {
    return resultOf(lane, run, never - tick).text + " at " +
           frame_.status->times.brief(run.endedAt.value_or(run.anchor()));
}

void TimelineTable::pickRun(bool forwards) {
    const Lane* lane = model_->laneAt(currentIndex());
    if (lane == nullptr || lane->runs().empty())
        return;
    const std::span<const Run> runs = lane->runs();
    std::ptrdiff_t position = std::ssize(runs) - 1;
    if (const Run* picked = runCalled(*lane, frame_.picked))
        position = std::clamp<std::ptrdiff_t>(picked - runs.data() + (forwards ? 1 : -1), 0, position);
    const Run& run = runs[position];
    frame_.picked = Subject::of(run);
    frame_.picked.id = lane->id();
    const Duration length = frame_.scale.length();
    const Span centred{run.anchor() - length / 2, run.anchor() + length / 2};
    setView(frame_.scale.view.contains(run.anchor()) ? frame_.scale.view : centred);
    Q_EMIT session_.done("A run: " + runInWords(*lane, run) + ". Enter opens it.");
}

void TimelineTable::activate(const QModelIndex& index) {
    if (const Lane* lane = model_->laneAt(index))
        lead_(frame_.picked.id == lane->id() ? frame_.picked : Subject::lane(lane->id()));
    else if (index.isValid() && model_->rowAt(index.row()).group != nullptr)
        model_->toggleFolded(index.row());
}

void TimelineTable::currentChanged(const QModelIndex& current, const QModelIndex& previous) {
    if (const Lane* lane = model_->laneAt(current); lane != nullptr && lane->id() != frame_.picked.id)
        frame_.picked = {};
    KeyedTable::currentChanged(current, previous);
}

void TimelineTable::keyPressEvent(QKeyEvent* event) {
    const int key = event->key();
    const bool sideways = key == Qt::Key_Left || key == Qt::Key_Right;
    if (sideways && event->modifiers().testFlag(Qt::ShiftModifier))
        pan(key == Qt::Key_Left ? -0.2 : 0.2);
    else if (sideways)
        pickRun(key == Qt::Key_Right);
    else if (key == Qt::Key_Return || key == Qt::Key_Enter)
        activate(currentIndex());
    else if (key == Qt::Key_Plus || key == Qt::Key_Equal || key == Qt::Key_Minus)
        zoom(key == Qt::Key_Minus ? 2 : 0.5);
    else
        KeyedTable::keyPressEvent(event);
}

void TimelineTable::resizeEvent(QResizeEvent* event) {
    KeyedTable::resizeEvent(event);
    setView(frame_.scale.view);
}

} // namespace stillgreen::ui
