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

    /// For text and shapes, and for the ground behind them.
    QColor ink(Tone tone) const;
    QColor background(Tone tone) const;
};

/// Those of the current theme.
[[nodiscard]] const Tokens& tokens();

[[nodiscard]] Theme currentTheme();

/// For `applyTheme`, which also tells the widgets.
void setCurrentTheme(Theme theme);

/// During a replay, and once the evidence is lost, nothing is green, so that no glance can take the past for
/// the present.
void withholdGreen(bool on);
/// For a widget that the style sheet colours: `tone`, or while green is withheld what stands in for it.
[[nodiscard]] Tone shownTone(Tone tone);

/// While one exists, green is not withheld.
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

/// Sized from the application's font, so that it follows the user's settings. Only after `prepareStyle`.
[[nodiscard]] QFont fontFor(Type type);

/// Sets the painter's font and pen for drawing text.
void setTextStyle(QPainter& painter, Type type, Tone tone);

/// Draws one line of text at the left of `box`, elided if it does not fit.
void drawElided(QPainter& painter, const QRect& box, const QString& text, Type type, Tone tone,
                Qt::Alignment alignment, Qt::TextElideMode elision = Qt::ElideRight);

} // namespace stillgreen::ui
