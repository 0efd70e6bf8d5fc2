#pragma once

#include "core/base/result.h"

#include <optional>

namespace stillgreen {

/// `$XDG_CONFIG_HOME/stillgreen`. It may not exist.
[[nodiscard]] std::string configurationFolder();
/// The `config.yaml` in it.
[[nodiscard]] std::string configurationFile();

/// Unpredictable, as twice that many hex digits. At most 256 bytes.
[[nodiscard]] std::string randomHex(std::size_t bytes);

/// As 64 lower-case hex digits.
[[nodiscard]] std::string sha256(std::string_view bytes);

[[nodiscard]] std::string toBase64(std::string_view bytes);
/// Empty if it is not padded base64.
[[nodiscard]] std::optional<std::string> fromBase64(std::string_view text);

/// HMAC-SHA-256, as its 32 bytes.
[[nodiscard]] std::string hmacOf(std::string_view text, std::string_view key);
/// The same in hex.
[[nodiscard]] std::string signatureOf(std::string_view text, std::string_view key);

/// In a time that tells nothing of either.
[[nodiscard]] bool isSameSecret(std::string_view left, std::string_view right);

/// The secret in the file `name` of the configuration folder. If there is none, one is made, for its
/// owner alone; processes that do so at once all get the same.
[[nodiscard]] Result<std::string> keptSecret(std::string_view name);

} // namespace stillgreen
