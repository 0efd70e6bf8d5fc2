#pragma once

#include "app/operation/connection.h"
#include "app/workspace/origin.h"
#include "ui/pages/lane_page.h"
#include "ui/shell/sidebar.h"
#include "ui/theme/tokens.h"

#include <QSize>

namespace stillgreen::ui {

/// What the console's command line asks for.
struct Start {
    std::optional<Origin> origin;
    /// The user's own ledger, for which notifications are sent. Any other that is opened is only data.
    std::string ledger;
    ServerConnection::Settings connection; ///< Only its TLS settings are given.
    std::optional<Instant> asOf;
    bool now = false; ///< Follow the clock, even in a file that has an instant of its own.
    ReadOptions reading;
    std::optional<PageId> page;
    std::optional<Theme> theme;
    std::optional<QSize> size;
    std::string lane;
    std::optional<LaneTab> tab;
    QString query;
    QString screenshot;
};

/// Parses the console's arguments. Exits the process for `--help` and `--version`.
[[nodiscard]] Result<Start> parseStart(const QStringList& arguments);

} // namespace stillgreen::ui
