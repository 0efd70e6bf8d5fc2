#pragma once

#include "app/present/page.h"
#include "core/json/pretty_writer.h"

#include <functional>

namespace stillgreen {

// In a namespace of its own, where one of its names does not hide the type Json.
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
    /// These three are only for reports that have such a form.
    std::function<std::string()> csv;
    std::function<std::string()> dot;
    std::function<std::string()> mermaid;

    /// Only for a report that can be too large for a tree: it writes what `json` gives.
    std::function<void(stillgreen::json::PrettyWriter&)> writeJson;

    /// For a tool's result, which has to say both, where the JSON does not.
    std::optional<Instant> asOf;
    Instant holdsUntil = never;

    [[nodiscard]] Report dated(Instant instant, Instant until) && {
        asOf = instant;
        holdsUntil = until;
        return std::move(*this);
    }
};

} // namespace stillgreen
