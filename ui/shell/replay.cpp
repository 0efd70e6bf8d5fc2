#include "ui/shell/replay.h"

#include "ui/widgets/layouts.h"

#include <QEvent>
#include <QPainter>
#include <QPushButton>

namespace stillgreen::ui {

ReplayVeil::ReplayVeil(Session& session, QWidget& window) : QWidget(&window) {
    setAttribute(Qt::WA_TransparentForMouseEvents);
    window.installEventFilter(this);
    hide();
    connect(&session, &Session::changed, this, [this, &session] {
        const bool isReplay = session.moment() == Session::Moment::Chosen;
        withholdGreen(isReplay || session.lost().has_value());
        if (isReplay == isHidden()) {
            setVisible(isReplay);
            raise();
        }
    });
}

bool ReplayVeil::eventFilter(QObject* watched, QEvent* event) {
    if (event->type() == QEvent::Resize)
        setGeometry(parentWidget()->rect());
    return QWidget::eventFilter(watched, event);
}

void ReplayVeil::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    QColor tint = tokens().warning;
    tint.setAlphaF(0.09F);
    painter.fillRect(rect(), tint);
    painter.setPen(QPen(tokens().warning, 8));
    painter.drawRect(rect());
}

ReplayBar::ReplayBar(Session& session, QAction* endReplay) : session_(session) {
    setProperty("role", "replay");
    QPushButton* end = button("End replay (Esc)", endReplay);
    end->setProperty("role", "small");
    setLayout(row({instant_, spring, glyph_, {named("Present answer", answer_), 5}, end}, 8, {14, 5, 14, 5}));
    hide();
    connect(&session, &Session::changed, this, &ReplayBar::present);
}

void ReplayBar::present() {
    setVisible(session_.moment() == Session::Moment::Chosen);
    if (isHidden())
        return;
    const Status& status = *session_.status();
    const Answers& answers = session_.presentAnswers();
    instant_->present((status.times.asOf > status.now ? "Forecast for " : "Replay of ") +
                      session_.present()->times.brief(status.times.asOf));
    glyph_->setGlyph(glyphOf(answers));
    answer_->present((session_.followsClock() ? "Now: " : "As saved: ") + answers.governed);
    answer_->setTone(answers.tone());
}

} // namespace stillgreen::ui
