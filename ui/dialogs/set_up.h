#pragma once

#include "ui/session.h"

#include <QWidget>

namespace stillgreen::ui {

/// The dialogs that connect jobs. Each only fills in one of the command line's
/// operations. Discovered jobs go to the user's own ledger. The rest go to the ledger on show, if
/// there is one. The window then opens the ledger that was changed.

void addLane(QWidget& parent, Session& session);
/// Only what is changed is set, so the lane's file or source goes on deciding the rest.
void editLane(QWidget& parent, Session& session, const Lane& lane);
void importFiles(QWidget& parent, Session& session, const QStringList& paths);
/// `root` is the folder below which the jobs were found, or empty.
void adoptJobs(QWidget& parent, Session& session, const std::string& root);

} // namespace stillgreen::ui
