#pragma once

#include "app/present/status.h"

namespace stillgreen {

/// A warning shown beside a verdict. It does not change the verdict.
struct Caution {
    std::string_view code; ///< A stable name for programs, such as `no_schedule`.
    std::string lane;      ///< The lane's id. Empty for a caution about the whole answer.
    std::string message;
    /// The length of the end of `message` that says which command mends it. Most cautions have no such end.
    std::size_t commandAdvice = 0;

    /// The message without that end, for a front end that has a button in its place.
    std::string finding() const { return message.substr(0, message.size() - commandAdvice); }
};

/// The cautions about the whole answer, without those about single lanes that exist.
[[nodiscard]] std::vector<Caution> overallCautions(const Status& status);

/// All cautions: first the overall ones, then each lane's.
[[nodiscard]] std::vector<Caution> cautionsFor(const Status& status);

[[nodiscard]] std::vector<Caution> cautionsFor(const LaneVerdict& verdict, const Times& times);

[[nodiscard]] std::vector<std::string> messagesOf(const std::vector<Caution>& cautions);

} // namespace stillgreen
