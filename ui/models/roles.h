#pragma once

#include <Qt>

namespace stillgreen::ui {

/// What every model offers beside its display text.
enum Role {
    KeyRole = Qt::UserRole, ///< Names a row across refreshes.
    DetailRole,             ///< A second line of text.
    GlyphRole,              ///< A Glyph, or null.
    ToneRole,               ///< The Tone of the display text, or null.
    BadgeRole,              ///< A word to show in a pill beside the display text, such as `new`.
    HeadingRole,            ///< Whether the row is the heading of a group.
};

} // namespace stillgreen::ui
