#include "ui/timeline/timeline_table.h"

#include "ui/theme/tokens.h"
#include "ui/timeline/axis.h"
#include "ui/widgets/two_line_delegate.h"

#include <QMouseEvent>
#include <QPainter>

namespace stillgreen::ui {
namespace {

class TimelineDelegate : public QStyledItemDelegate {
public:
    TimelineDelegate(const TimelineFrame& frame, LaneModel* model)
        : QStyledItemDelegate(model), frame_(frame), model_(model) {}

    void paint(QPainter* painter, const QStyleOptionViewItem& option,
               const QModelIndex& index) const override {
        paintCellGround(*painter, option, index);
        paintTimelineRow(*painter, option.rect, frame_, model_->verdictAt(index.row()));
    }

private:
    const TimelineFrame& frame_;
    LaneModel* model_;
};

} // namespace

TimelineTable::TimelineTable(Session& session, LaneModel* model)
    : KeyedTable(model, new Axis), session_(session), model_(model) {
    frame_.scale.view = {distantPast, distantPast + TimeScale::shortest};
    static_cast<Axis*>(horizontalHeader())->setFrame(&frame_);
    horizontalHeader()->setSectionResizeMode(QHeaderView::Fixed);
    horizontalHeader()->viewport()->installEventFilter(this);
    horizontalHeader()->show();
    viewport()->installEventFilter(this);
    setItemDelegateForColumn(LaneModel::Timeline, new TimelineDelegate(frame_, model));
    setAccessibleDescription(
        "Left and Right step from event to event. Plus and Minus zoom. Shift with Left or Right pans.");
}

void TimelineTable::present() {
    const Timeline& timeline = *session_.timeline();
    const Status& status = *session_.status();
    const Instant asOf = status.assessment.asOf;
    const Span view = frame_.scale.view;
    const bool cursorLeft = frame_.status != nullptr && !scrubbing_ && !view.contains(asOf) &&
                            (view.contains(cursor_) || session_.moment() != Session::Moment::Now) &&
                            asOf != cursor_;
    cursor_ = asOf;
    frame_.timeline = &timeline;
    frame_.status = &status;
    frame_.knownUntil = std::max(asOf, timeline.workspace.instant({}, status.now));
    const Duration length = frame_.scale.length();
    setView(cursorLeft ? Span{asOf - length * 3 / 4, asOf + length / 4} : view);
}

void TimelineTable::setView(Span view) {
    const int nameWidth = std::clamp(viewport()->width() * 3 / 10, 230, 320);
    setColumnWidth(LaneModel::Name, nameWidth);
    setColumnWidth(LaneModel::Timeline, viewport()->width() - nameWidth);
    frame_.scale = {view, static_cast<double>(nameWidth),
                    static_cast<double>(std::max(1, viewport()->width() - nameWidth))};
    frame_.ticks = frame_.scale.ticks(session_.zone(), 4.0 * fontMetrics().height());
    viewport()->update();
    horizontalHeader()->viewport()->update();
    if (frame_.timeline != nullptr && view.from > distantPast)
        session_.reachBackTo(view.from);
}

void TimelineTable::zoom(double factor) {
    const Span& view = frame_.scale.view;
    setView(frame_.scale.zoomed(factor,
                                view.contains(cursor_) ? cursor_ : view.from + frame_.scale.length() / 2));
}

void TimelineTable::pan(double shareOfWidth) {
    setView(frame_.scale.panned(shareOfWidth * frame_.scale.width));
}

void TimelineTable::fit() {
    setView(session_.timeline()->openingView(session_.status()->assessment.asOf));
}

QImage TimelineTable::picture() {
    constexpr int maxRows = 300;
    constexpr int density = 2;
    const int rows = std::min(model_->rowCount(), maxRows);
    const int top = horizontalHeader()->height();
    const int step = TwoLineDelegate::rowHeight();
    QImage image(QSize(viewport()->width(), top + rows * step) * density, QImage::Format_RGB32);
    image.setDevicePixelRatio(density);
    image.fill(tokens().surface);
    QPainter painter(&image);
    horizontalHeader()->render(&painter);
    for (int row = 0; row < rows; ++row) {
        for (const int column : {LaneModel::Name, LaneModel::Timeline}) {
            QStyleOptionViewItem option;
            option.rect = {columnViewportPosition(column), top + row * step, columnWidth(column), step};
            itemDelegateForIndex(model_->index(row, column))
                ->paint(&painter, option, model_->index(row, column));
        }
    }
    return image;
}

bool TimelineTable::eventFilter(QObject* watched, QEvent* event) {
    if (frame_.timeline != nullptr && (watched == viewport() || watched == horizontalHeader()->viewport())) {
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
    const bool pressed =
        event.type() == QEvent::MouseButtonPress || event.type() == QEvent::MouseButtonDblClick;
    if (pressed && x >= frame_.scale.left) {
        setFocus();
        scrubbing_ = event.button() == Qt::LeftButton && !event.modifiers().testFlag(Qt::ShiftModifier);
        panningFrom_ = scrubbing_ ? std::nullopt : std::optional(x);
        if (const QModelIndex index = indexAt(event.pos()); scrubbing_ && inRows && index.isValid())
            setCurrentIndex(index);
        model_->holdOrder(scrubbing_);
    }
    if (!scrubbing_ && !panningFrom_)
        return false;

    if (event.type() == QEvent::MouseButtonRelease) {
        scrubbing_ = false;
        panningFrom_.reset();
        model_->holdOrder(false);
    } else if (scrubbing_) {
        session_.showInstant(
            snapped(std::clamp(x, frame_.scale.left, frame_.scale.left + frame_.scale.width - 1)));
    } else {
        setView(frame_.scale.panned(*std::exchange(panningFrom_, x) - x));
    }
    return true;
}

/// To the minute, or to the second when zoomed in far enough to tell them apart.
Instant TimelineTable::snapped(double x) const {
    const Instant exact = frame_.scale.instantAt(x);
    if (frame_.scale.length() > std::chrono::hours(1))
        return std::chrono::round<std::chrono::minutes>(exact);
    return std::chrono::round<std::chrono::seconds>(exact);
}

void TimelineTable::keyPressEvent(QKeyEvent* event) {
    const int key = event->key();
    const bool sideways = key == Qt::Key_Left || key == Qt::Key_Right;
    if (sideways && event->modifiers().testFlag(Qt::ShiftModifier))
        pan(key == Qt::Key_Left ? -0.2 : 0.2);
    else if (sideways)
        session_.stepToEvent(key == Qt::Key_Right);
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
