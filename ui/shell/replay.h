#pragma once

#include "ui/session.h"
#include "ui/widgets/labels.h"

namespace stillgreen::ui {

/// Restyles the whole window during a replay: it takes the green out of every colour, and tints and frames
/// all that lies beneath it. Green is also withheld while the evidence cannot be read. Construct it before
/// any page, so that it receives the session's signals first.
class ReplayVeil : public QWidget {
public:
    ReplayVeil(Session& session, QWidget& window);
    ReplayVeil(const ReplayVeil&) = delete;
    ReplayVeil& operator=(const ReplayVeil&) = delete;
    ~ReplayVeil() override { withholdGreen(false); }

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
};

/// Keeps the present answer in view during a replay, with the way back to it.
class ReplayBar : public QFrame {
public:
    ReplayBar(Session& session, QAction* endReplay);

private:
    void present();

    Session& session_;
    Label* instant_ = new OneLine(Type::Emphasis, Tone::Warning);
    GlyphView* glyph_ = new GlyphView(18);
    Label* answer_ = new Label(Type::Heading);
};

} // namespace stillgreen::ui
