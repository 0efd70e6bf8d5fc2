#pragma once

#include "app/doctor/connections.h"
#include "app/operation/new_entry_arguments.h"
#include "ui/session.h"

#include <QWidget>

/// The dialogs that change the channels and sources of config.yaml. They act on the user's own ledger.
namespace stillgreen::ui {

void addSource(QWidget& parent, Session& session);
void pollSources(QWidget& parent, Session& session);
void addChannel(QWidget& parent, Session& session);
/// Only the keys that the user changes are rewritten.
void editConnection(QWidget& parent, Session& session, const ConfiguredConnection& connection);
void removeConnection(QWidget& parent, Session& session, const ConfiguredConnection& connection);

/// The request that makes `change` to a channel or a source. As a dry run, it only tests that.
[[nodiscard]] Request requestToChange(ConfiguredConnection::Sort sort, EntryChange change,
                                      const Options& options);

} // namespace stillgreen::ui
