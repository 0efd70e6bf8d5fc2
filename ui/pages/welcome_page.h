#pragma once

#include "ui/session.h"

#include <QWidget>

namespace stillgreen::ui {

/// What the window shows with nothing open: the samples, and how to connect a first job.
class WelcomePage : public QWidget {
public:
    WelcomePage(Session& session, QAction* openFiles, QAction* openLedger);
};

} // namespace stillgreen::ui
