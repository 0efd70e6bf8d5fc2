#pragma once

#include "app/present/tone.h"

#include <QColor>
#include <QFont>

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

    /// For text and shapes, and for the ground behind them.
    QColor ink(Tone tone) const;
    QColor reason(Tone tone) const;
};

/// Those of the current theme.
[[nodiscard]] const Tokens& tokens();

[[nodiscard]] Theme currentTheme();

/// For `applyTheme`, which also tells the widgets.
void setCurrentTheme(Theme theme);

enum class Type { Caption, Small, Body, Emphasis, Heading, Title, Answer, Code };

/// Sized from the application's font, so that it follows the user's settings.
[[nodiscard]] QFont fontFor(Type type);

} // namespace stillgreen::ui
