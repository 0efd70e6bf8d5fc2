#pragma once

#include <Qt>

namespace stillgreen::ui {

/// What every model offers beside its display text.
enum Role {
    KeyRole = Qt::UserRole, ///< Names a row across refreshes.
    DetailRole,             ///< A second line of text.
    GlyphRole,              ///< A Glyph, or null.
    ToneRole,               ///< The Tone of the display text, or null.
};

} // namespace stillgreen::ui
