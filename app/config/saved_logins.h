#pragma once

#include "core/base/result.h"

/// The tokens that this user has saved for servers, one for each origin. Any URL of a server names its
/// origin: the scheme, host and port. Each token is a file in `logins`, in the configuration folder, which
/// only its owner can read.
namespace stillgreen {

/// Saves `token`, in place of any earlier one for that origin.
[[nodiscard]] Result<void> saveLogin(const std::string& url, std::string_view token);

/// The saved token, or empty if there is none. It is a problem if other users can read the file.
[[nodiscard]] Result<std::string> findLogin(const std::string& url);

/// Removes the saved token. Returns whether there was one.
[[nodiscard]] Result<bool> forgetLogin(const std::string& url);

} // namespace stillgreen
