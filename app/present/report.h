#pragma once

#include "app/present/page.h"
#include "core/json/pretty_writer.h"

#include <functional>

namespace stillgreen {

// Format has a namespace of its own, so that its value Json does not hide the type Json.
namespace formats {

enum class Format { Text, Markdown, Json, Csv, Dot, Mermaid };

constexpr auto namesOf(Format /*tag*/) {
    return nameList("text", "markdown", "json", "csv", "dot", "mermaid");
}

} // namespace formats

using formats::Format;

/// A result in each of its forms, for people and for programs. Only the one asked for is built. It
/// refers to the result, which must outlive it.
struct Report {
    std::function<Page()> page;
    std::function<Json()> json;
    /// `csv`, `dot` and `mermaid` are empty for a report that has no such form.
    std::function<std::string()> csv;
    std::function<std::string()> dot;
    std::function<std::string()> mermaid;

    /// Only for a report that can be too large for a tree: it writes what `json` gives.
    std::function<void(stillgreen::json::PrettyWriter&)> writeJson;

    /// Writes an answer that is a file of its own, such as a snapshot. It takes the place of every other
    /// form.
    std::function<Result<void>(const Sink&)> document;

    /// When the answer was given, and until when time alone will not change it. A tool's result says both,
    /// and takes them from here if the JSON lacks them.
    std::optional<Instant> asOf;
    Instant holdsUntil = never;

    [[nodiscard]] Report dated(Instant instant, Instant until) && {
        asOf = instant;
        holdsUntil = until;
        return std::move(*this);
    }
};

} // namespace stillgreen
