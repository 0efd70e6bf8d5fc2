#pragma once

#include "ui/theme/tokens.h"

namespace stillgreen::ui {

/// Makes Qt draw off screen. Call it before the application object is created.
void drawWithoutDisplay();

/// Chooses the application's style and font. Call it once, before any widget exists.
void prepareStyle();

/// The theme that matches the desktop's palette, as it was when `prepareStyle` ran.
[[nodiscard]] Theme desktopTheme();

void applyTheme(Theme theme);

} // namespace stillgreen::ui
