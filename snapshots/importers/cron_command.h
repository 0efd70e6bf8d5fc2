#pragma once

#include <string>
#include <string_view>

/// The command of a crontab's line.
namespace stillgreen::importers {

/// The lane that `stillgreen run` in the command names, or empty if there is none.
[[nodiscard]] std::string laneReportedTo(std::string_view command);

/// An id made of its program's name, and of a hash that tells it from any other command or user.
[[nodiscard]] std::string laneNamedAfter(std::string_view command, std::string_view user);

/// The command with `stillgreen run` in front, so that it means the same under cron's bare environment.
/// `ledger` may be empty.
[[nodiscard]] std::string wrapped(std::string_view command, std::string_view lane, std::string_view ledger);

/// Whether the command's exit status is only that of a pipeline's last part.
[[nodiscard]] bool hasPipe(std::string_view command);

/// Without the values of variables, passwords, and whatever in a URL looks like a token.
[[nodiscard]] std::string withoutSecrets(std::string_view command);

} // namespace stillgreen::importers
