#pragma once

#include "ui/session.h"
#include "ui/widgets/links.h"

#include <QWidget>

namespace stillgreen::ui {

/// Opens a list of the window's commands, the lanes and the decisions, which typing narrows and Enter picks
/// from.
void openPalette(QWidget& window, const QList<QAction*>& commands, const Session& session, const Lead& lead);

} // namespace stillgreen::ui
