#pragma once

#include "core/json/reader.h"

namespace stillgreen {

/// Reads a channel's or a source's entry in config.yaml. It remembers each secret that it reads, so that
/// secrets can be removed from any response that is stored. Its functions throw a Refusal that quotes no
/// secret.
class ConfigEntry {
public:
    enum class Secrets { Read, OnlyChecked };

    /// Refuses any key that is in neither `kindsKeys` nor `commonKeys`, which are space-separated lists.
    ConfigEntry(const json::Value& entry, std::string_view kindsKeys, std::string_view commonKeys,
                Secrets reading = Secrets::Read);

    const json::Value& entry() const { return entry_; }

    std::string secret(std::string_view key) { return secretIn(entry_.at(key)); }
    std::string secretIn(const json::Value& value);
    /// The secret under `key`, or empty text if the entry has no such key.
    std::string optionalSecret(std::string_view key) { return entry_.has(key) ? secret(key) : ""; }
    /// The entry's `url`, read as a secret. It has to be HTTP or HTTPS. If it is absent, `otherwise` is used
    /// unless that is empty.
    std::string url(std::string_view otherwise = {});
    /// An Authorization header made from `token`, or from `user` and `password`. Empty if the entry has none
    /// of them.
    std::vector<std::string> authorization();

    std::vector<std::string> secrets;

private:
    const json::Value& entry_;
    Secrets reading_;
};

/// Whether the key's value is always a credential.
[[nodiscard]] bool isCredential(std::string_view key);

/// Reads a secret that is given as text, `{env: NAME}` or `{file: PATH}`. Throws a Refusal that does not
/// quote it.
[[nodiscard]] std::string readSecret(const json::Value& value);

/// Reads a value that is either one string or a list of strings.
[[nodiscard]] std::vector<std::string> readTexts(const json::Value& value);

/// `text` with each of `secrets` redacted, and with anything else redacted that looks like a secret.
[[nodiscard]] std::string withoutSecrets(std::string text, std::span<const std::string> secrets);

} // namespace stillgreen
