#pragma once

#include "ui/session.h"
#include "ui/widgets/links.h"

#include <QWidget>

namespace stillgreen::ui {

/// Opens the command palette: a list of the window's commands, the lanes and the decisions. Typing filters
/// it, and Enter picks an entry.
void openPalette(QWidget& window, const QList<QAction*>& commands, const Session& session, const Lead& lead);

} // namespace stillgreen::ui
