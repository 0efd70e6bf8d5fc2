#pragma once

#include <string>
#include <vector>

class QWidget;

namespace stillgreen::ui {

class Session;

/// Asks which lanes to export, with how much history and whether with output, and then where to. `selected`
/// has the ids of the lanes that are selected in the window.
void askToExport(QWidget& parent, Session& session, const std::vector<std::string>& selected);

} // namespace stillgreen::ui
