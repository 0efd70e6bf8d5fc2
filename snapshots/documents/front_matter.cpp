#include "snapshots/documents/front_matter.h"

#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/json/reader.h"
#include "snapshots/documents/yaml.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>
#include <toml++/toml.h>

#include <algorithm>
#include <set>
#include <sstream>

namespace stillgreen {
namespace {

[[noreturn]] void refuse(ProblemCode code, std::size_t line, std::string message, std::string help) {
    throw Refusal({code, std::move(message), {.line = line}, std::move(help)});
}

Json parseYaml(const std::string& text) {
    std::vector<yaml::Document> documents = yaml::parse(text, yaml::Scalars::Text, limits::frontMatterBytes);
    if (documents.empty())
        return nullptr;
    return std::move(documents.front().value);
}

Json parseJson(std::string_view text) {
    std::vector<std::set<std::string>> keys;
    return Json::parse(text, [&](int /*depth*/, Json::parse_event_t event, const Json& value) {
        if (event == Json::parse_event_t::object_start)
            keys.emplace_back();
        else if (event == Json::parse_event_t::object_end)
            keys.pop_back();
        else if (event == Json::parse_event_t::key && !keys.back().insert(value).second)
            refuse(ProblemCode::Schema, yaml::lineOf(text, value.get<std::string>()),
                   fmt::format("the key {} comes twice", inQuotes(value.get<std::string>())),
                   "Keep only the one that is right.");
        return true;
    });
}

Json parseToml(std::string_view text) {
    // toml++ recurses for each part of a dotted key, so a very long one would overflow the stack.
    for (const std::string_view line : split(text, "\n"))
        if (std::cmp_greater(std::ranges::count(line, '.'), limits::nesting))
            refuse(ProblemCode::Limit, 1,
                   fmt::format("a line of this TOML has over {} dots", limits::nesting), "");
    try {
        std::ostringstream json;
        json << toml::json_formatter(toml::parse(text));
        return Json::parse(json.str(), nullptr, false);
    } catch (const toml::parse_error& error) {
        refuse(ProblemCode::Syntax, error.source().begin.line,
               fmt::format("not TOML: {}", error.description()), "");
    }
}

Result<std::optional<DocumentParts>> splitAt(std::string_view fence, std::string_view text) {
    const auto isFence = [&](std::string_view line) {
        return line.starts_with(fence) && trimmed(line) == fence;
    };
    const std::size_t opened = std::min(text.find('\n'), text.size());
    if (!isFence(text.substr(0, opened)))
        return std::nullopt;
    for (std::size_t begin = opened + 1, end = 0; begin < text.size(); begin = end + 1) {
        end = std::min(text.find('\n', begin), text.size());
        if (isFence(text.substr(begin, end - begin)))
            return DocumentParts{text.substr(opened, begin - opened), trimmed(text.substr(end)),
                                 fence == "+++"};
    }
    return fail({ProblemCode::Syntax,
                 "the front matter that opens here is never closed",
                 {.line = 1},
                 fmt::format("End it with a line of {}.", fence)});
}

} // namespace

Result<std::optional<DocumentParts>> splitDocument(std::string_view text) {
    return splitAt("---", text);
}

Result<std::optional<DocumentParts>> splitPage(std::string_view text) {
    if (!text.starts_with('{') || !trimmed(text.substr(1)).starts_with('"'))
        return splitAt(text.starts_with('+') ? "+++" : "---", text);
    const std::string_view firstLine = trimmed(text.substr(0, text.find('\n')));
    const std::size_t closed = firstLine.ends_with('}') ? firstLine.size() - 2 : text.find("\n}");
    if (closed == std::string_view::npos)
        return std::nullopt;
    return DocumentParts{text.substr(0, closed + 2), trimmed(text.substr(closed + 2))};
}

Result<Json> parseFrontMatter(const DocumentParts& parts) {
    return catching([&] {
        if (parts.frontMatter.size() > limits::frontMatterBytes)
            refuse(
                ProblemCode::Limit, 1,
                fmt::format("the front matter is over {} MiB", limits::frontMatterBytes / limits::mebibyte),
                "Move long text into the document's body.");
        const std::string text(parts.frontMatter);
        const bool looksLikeJson = trimmed(text).starts_with('{');
        const Result<void> asJson = looksLikeJson ? json::Document().parse(text) : Result<void>();
        // Text that looks like JSON but is not may still be YAML. If it is neither, report the JSON error.
        Result<Json> parsed = catching([&] {
            if (parts.isToml)
                return parseToml(text);
            return looksLikeJson && asJson ? parseJson(text) : parseYaml(text);
        });
        if (!parsed)
            throw Refusal(asJson ? parsed.error() : asJson.error());
        if (parsed->is_null())
            return Json::object();
        if (!parsed->is_object())
            refuse(ProblemCode::Schema, 2, "the front matter is not a set of keys and values",
                   "Write one to a line, as in id: restore-runbook");
        return std::move(*parsed);
    });
}

} // namespace stillgreen
