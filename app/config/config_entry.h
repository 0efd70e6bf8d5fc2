#pragma once

#include "core/json/reader.h"

namespace stillgreen {

/// A channel's or a source's entry in config.yaml. It notes each secret that is read, so that none can be
/// repeated in an answer that is stored. Its functions throw a Refusal that quotes no secret.
class ConfigEntry {
public:
    enum class Secrets { Read, OnlyChecked };

    /// Refuses a key that is neither its kind's nor common to every kind. Each list has spaces between its
    /// keys.
    ConfigEntry(const json::Value& entry, std::string_view kindsKeys, std::string_view commonKeys,
                Secrets reading = Secrets::Read);

    const json::Value& entry() const { return entry_; }

    std::string secret(std::string_view key) { return secretIn(entry_.at(key)); }
    std::string secretIn(const json::Value& value);
    /// Empty if it is absent.
    std::string optionalSecret(std::string_view key) { return entry_.has(key) ? secret(key) : ""; }
    /// The secret `url`, which has to be HTTP or HTTPS. With `otherwise`, it may be absent.
    std::string url(std::string_view otherwise = {});
    /// From `token`, or `user` and `password`: an Authorization header, or none.
    std::vector<std::string> authorization();

    std::vector<std::string> secrets;

private:
    const json::Value& entry_;
    Secrets reading_;
};

/// Whether the key's value is always a credential.
[[nodiscard]] bool isCredential(std::string_view key);

/// Text, `{env: NAME}` or `{file: PATH}`. Throws a Refusal that does not quote it.
[[nodiscard]] std::string readSecret(const json::Value& value);

/// One text, or a list of them.
[[nodiscard]] std::vector<std::string> readTexts(const json::Value& value);

/// Without those secrets, nor any that its shape gives away.
[[nodiscard]] std::string withoutSecrets(std::string text, std::span<const std::string> secrets);

} // namespace stillgreen
