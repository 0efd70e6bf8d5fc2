#pragma once

#include "ui/theme/tokens.h"

namespace stillgreen::ui {

/// Has Qt draw into memory. Before the application object is made.
void drawWithoutDisplay();

/// Chooses the application's style and font. Once, before any widget exists.
void prepareStyle();

/// Dark if the desktop's own palette was, when `prepareStyle` ran.
[[nodiscard]] Theme desktopTheme();

void applyTheme(Theme theme);

} // namespace stillgreen::ui
