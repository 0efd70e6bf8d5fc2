#pragma once

#include "core/base/result.h"
#include "core/json/reader.h"
#include "core/json/writer.h"

#include <nlohmann/json.hpp>

#include <functional>

/// Converts YAML to JSON, so that one decoder can read both.
namespace stillgreen::yaml {

/// How plain scalars are read.
enum class Scalars {
    Text,     ///< Always as text, so that `007` and `no` stay names. A repeated key is refused.
    Typed,    ///< Integers, `true` and `false` get their types, as in another system's file.
    AsInJson, ///< Numbers, `true` and `false` get their types only if they are valid JSON.
};

struct Document {
    Json value;
    std::size_t line = 1; ///< The line on which the document begins.
};

/// Parses each document of `text` into JSON. Aliases and `<<` merges are expanded, up to `maxBytes` in all.
/// Throws a Refusal with the line number.
[[nodiscard]] std::vector<Document> parse(const std::string& text, Scalars scalars, std::size_t maxBytes);

/// The line of the value at `path`, such as `sources.0.url`, or else of its nearest ancestor.
[[nodiscard]] std::size_t lineOf(std::string_view text, std::string_view path);

/// Parses a file that holds one map, with its scalars as text, and passes it to `decode`, which may throw a
/// Refusal. Any problem gets the file's name and the line of its path.
[[nodiscard]] Result<void> decodeFile(const std::string& name, const std::string& text,
                                      const std::function<void(const json::Value&)>& decode);

/// Writes `name: value` on one line, as a member of a map of any style.
[[nodiscard]] std::string writtenMember(const std::string& name, const Json& value);

/// Writes an object as YAML, such that `parse` reads its strings back unchanged.
[[nodiscard]] std::string written(const Json& object);

} // namespace stillgreen::yaml
