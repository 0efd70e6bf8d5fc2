#pragma once

#include "core/base/secrets.h"
#include "core/json/reader.h"

/// The one reader of the user's config.yaml, which is at `configurationFile()`. It knows the names of the
/// sections and nothing of their content. Each feature decodes its own section, so a fault in another
/// section, or a secret that is missing there, does not stop it. Any thread may call these functions.
namespace stillgreen {

/// How long a configuration file may be missing or empty before it is treated as such. An editor, or
/// Kubernetes, may remove or empty a file just before it writes the new one.
inline constexpr Duration replacementGrace = std::chrono::milliseconds(1250);

/// The file's present text. Empty if there is no file.
[[nodiscard]] Result<std::string> configurationText();

/// Parses `text` as config.yaml and passes its root, whose scalars are all text, to `decode`. A Refusal that
/// `decode` throws becomes a problem with the file's name and the line.
[[nodiscard]] Result<void> decodeConfiguration(const std::string& text,
                                               const std::function<void(const json::Value&)>& decode);

/// Reads config.yaml now and returns what `decode` makes of its root. With no file, the root is an empty
/// object.
template <class Decode, class Decoded = std::invoke_result_t<Decode, const json::Value&>>
[[nodiscard]] Result<Decoded> readConfiguration(Decode decode) {
    std::optional<Decoded> decoded;
    TRY(decodeConfiguration(TRY(configurationText()),
                            [&](const json::Value& root) { decoded = decode(root); }));
    return std::move(*decoded);
}

/// Throws a Refusal if a top-level key is not a known section. A feature calls this if it would be unsafe to
/// treat its misspelt section as absent.
void refuseUnknownSections(const json::Value& root);

/// `path` with the home folder in place of a leading `~`.
[[nodiscard]] std::string withHome(const std::string& path);

} // namespace stillgreen
