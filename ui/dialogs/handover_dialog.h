#pragma once

class QWidget;

namespace stillgreen::ui {

class Session;

/// Shows the handover at the instant on show, as Markdown to copy.
void showHandover(QWidget& parent, Session& session);

} // namespace stillgreen::ui
