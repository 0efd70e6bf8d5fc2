#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace stillgreen::hook {

/// A digest of a text's lines that ignores their order, the space around them and blank lines. It can be
/// worked out for a patched file without applying the patch.
[[nodiscard]] std::uint64_t digestOfLines(std::string_view text);

/// One file of a patch in the format of Codex's `apply_patch`, which Copilot uses too.
struct PatchedFile {
    enum class Change { Add, Update, Delete };

    Change change = Change::Update;
    std::string path;    ///< As written.
    std::string movedTo; ///< As written. Empty if the file stays where it is.
    std::string removedLines;
    std::string addedLines;
};

/// Empty if `text` is no patch.
[[nodiscard]] std::vector<PatchedFile> filesOfPatch(std::string_view text);

} // namespace stillgreen::hook
