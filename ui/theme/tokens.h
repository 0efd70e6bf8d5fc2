#pragma once

#include "app/present/tone.h"

#include <QColor>
#include <QFont>

class QPainter;

namespace stillgreen::ui {

enum class Theme { Light, Dark };

constexpr auto namesOf(Theme /*tag*/) {
    return nameList("light", "dark");
}

/// Every colour in the window. The style sheet, the palette and all painting come from these.
struct Tokens {
    QColor window;
    QColor surface;
    QColor border;
    QColor text;
    QColor muted;
    QColor accent;
    QColor accentSoft;
    QColor good;
    QColor goodSoft;
    QColor warning;
    QColor warningSoft;
    QColor bad;
    QColor badSoft;
    QColor magenta; ///< Only for a job's coloured output.
    QColor cyan;    ///< Only for a job's coloured output.

    /// `ink` is a tone's colour for text and shapes, and `background` is the colour behind them.
    QColor ink(Tone tone) const;
    QColor background(Tone tone) const;
};

/// The colours of the current theme.
[[nodiscard]] const Tokens& tokens();

[[nodiscard]] Theme currentTheme();

/// Only `applyTheme` should call this, since it also restyles the widgets.
void setCurrentTheme(Theme theme);

/// Replaces green with grey. This is on during a replay and while the evidence cannot be read, so that nobody
/// takes an old healthy state for the present one.
void withholdGreen(bool on);
/// The tone to give a widget that the style sheet colours. Good becomes Muted while green is withheld.
[[nodiscard]] Tone shownTone(Tone tone);

/// A scope guard that restores green for as long as it exists.
class UsualColours {
public:
    UsualColours();
    UsualColours(const UsualColours&) = delete;
    UsualColours& operator=(const UsualColours&) = delete;
    ~UsualColours() { withholdGreen(wasWithheld_); }

private:
    bool wasWithheld_;
};

enum class Type { Caption, Small, Body, Emphasis, Heading, Title, Answer, Code };

/// The font for a type of text, sized from the application's font so that it follows the user's settings.
/// Call it only after `prepareStyle`.
[[nodiscard]] QFont fontFor(Type type);

/// Sets the painter's font and pen for drawing text.
void setTextStyle(QPainter& painter, Type type, Tone tone);

/// Draws one line of text at the left of `box`, elided if it does not fit.
void drawElided(QPainter& painter, const QRect& box, const QString& text, Type type, Tone tone,
                Qt::Alignment alignment, Qt::TextElideMode elision = Qt::ElideRight);

} // namespace stillgreen::ui
