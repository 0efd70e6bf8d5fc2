#pragma once

#include "app/operation/request.h"
#include "core/json/reader.h"

namespace stillgreen {

inline constexpr int exitFine = 0;
inline constexpr int exitAttention = 1;
inline constexpr int exitProblem = 2;
inline constexpr int exitUnverified = 3;
inline constexpr int exitBlocked = 75;

[[nodiscard]] constexpr int exitAttentionIf(bool isNeeded) {
    return isNeeded ? exitAttention : exitFine;
}

/// An operation's response, ready for a front end to show. It is the same from here as from a server.
struct Reply {
    Report report;
    int exitStatus = exitFine;
    std::vector<std::string> notes; ///< For a person, beside the report. A command prints them on stderr.
    std::optional<Request> undo;    ///< The request that takes the change back, if there is one.
    std::shared_ptr<const void> response; ///< Keeps alive what `report` refers to.
};

/// A report that is this text in every format.
[[nodiscard]] Report documentOf(std::string text);

/// Whether a front end shows the report by its `page` in this format, and not by `writeReport`.
[[nodiscard]] bool isShownAsPage(const Report& report, Format format);

/// Writes a report for which `isShownAsPage` is false. `sink` may throw a Refusal.
[[nodiscard]] Result<void> writeReport(const Report& report, Format format, const Sink& sink);

/// The JSON of a reply to a request for `Format::Json`, from here or from a server.
[[nodiscard]] Result<std::string> jsonTextOf(const Reply& reply);

/// Reads that JSON with `decode`, which may throw a Refusal.
template <class Decode>
[[nodiscard]] auto readReply(const Reply& reply, Decode decode)
    -> Result<std::invoke_result_t<Decode, const json::Value&>> {
    json::Document document;
    TRY(document.parse(TRY(jsonTextOf(reply))));
    return catching([&] { return decode(document.root()); });
}

} // namespace stillgreen
