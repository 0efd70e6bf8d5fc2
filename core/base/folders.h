#pragma once

#include <string>
#include <string_view>

/// The user's folders and desktop. The folders are found in a crontab's bare environment too.
namespace stillgreen {

/// `$HOME`, else the account's own.
[[nodiscard]] std::string homeFolder();

/// The account's name, else its number.
[[nodiscard]] std::string userName();

/// The XDG `variable` if it is set to an absolute path, else `fallback` below the home folder.
[[nodiscard]] std::string userFolder(const char* variable, std::string_view fallback);

/// `$XDG_STATE_HOME/stillgreen`. It may not exist.
[[nodiscard]] std::string stateFolder();

/// Creates `path` and any folders above it, for their owner alone. On failure `errno` says why.
[[nodiscard]] bool makePrivateFolder(const std::string& path);

/// Whether there is a desktop to open a window on.
[[nodiscard]] bool hasDisplay();

} // namespace stillgreen
