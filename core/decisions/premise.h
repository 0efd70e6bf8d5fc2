#pragma once

#include "core/base/names.h"

#include <compare>
#include <string>

namespace stillgreen {

enum class PremiseKind {
    Unknown, ///< A bare name that nothing answers to. It is never stored.
    Fact,
    Observation,
    Record,
    Lane,
    Decision,
};

constexpr auto namesOf(PremiseKind /*tag*/) {
    return nameList("unknown", "fact", "observation", "record", "lane", "decision");
}

/// What a decision or an action rests on.
struct Premise {
    PremiseKind kind = PremiseKind::Unknown;
    std::string id;      ///< Of a decision, its label.
    std::string version; ///< Of a record or a decision, the one that was relied on.

    /// `lane:backup`. Text with no known kind before a colon is a bare name.
    [[nodiscard]] static Premise fromReference(std::string_view text);
    std::string reference() const;

    /// The reference, with `@version` for the kinds that have one.
    [[nodiscard]] static Premise fromStored(std::string_view text);
    std::string stored() const;

    auto operator<=>(const Premise&) const = default;
};

/// The first 16 hex digits of SHA-256: the length of every id and version here.
[[nodiscard]] std::string shortHash(std::string_view text);

} // namespace stillgreen
