#include "snapshots/documents/front_matter.h"

#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/json/reader.h"
#include "snapshots/documents/yaml.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <set>

namespace stillgreen {
namespace {

[[noreturn]] void refuse(ProblemCode code, std::size_t line, std::string message, std::string help) {
    throw Refusal({code, std::move(message), {.line = line}, std::move(help)});
}

[[noreturn]] void refuseRepeatedKey(std::size_t line, std::string_view key) {
    refuse(ProblemCode::Schema, line, fmt::format("the key {} comes twice", inQuotes(key)),
           "Keep only the one that is right.");
}

Json parseYaml(const std::string& text) {
    std::vector<yaml::Document> documents = yaml::parse(text, yaml::Scalars::Text, limits::frontMatterBytes);
    return documents.empty() ? Json() : std::move(documents.front().value);
}

Json parseJson(std::string_view text) {
    std::vector<std::set<std::string>> keys;
    return Json::parse(text, [&](int /*depth*/, Json::parse_event_t event, const Json& value) {
        if (event == Json::parse_event_t::object_start)
            keys.emplace_back();
        else if (event == Json::parse_event_t::object_end)
            keys.pop_back();
        else if (event == Json::parse_event_t::key && !keys.back().insert(value).second)
            refuseRepeatedKey(yaml::lineOf(text, value.get<std::string>()), value.get<std::string>());
        return true;
    });
}

bool isFence(std::string_view line) {
    return line.starts_with("---") && trimmed(line) == "---";
}

} // namespace

Result<std::optional<DocumentParts>> splitDocument(std::string_view text) {
    const std::size_t opened = std::min(text.find('\n'), text.size());
    if (!isFence(text.substr(0, opened)))
        return std::nullopt;
    for (std::size_t begin = opened + 1, end = 0; begin < text.size(); begin = end + 1) {
        end = std::min(text.find('\n', begin), text.size());
        if (isFence(text.substr(begin, end - begin)))
            return DocumentParts{text.substr(opened, begin - opened), trimmed(text.substr(end))};
    }
    return fail({ProblemCode::Syntax,
                 "the front matter that opens here is never closed",
                 {.line = 1},
                 "End it with a line of ---."});
}

Result<Json> parseFrontMatter(std::string_view frontMatter) {
    return catching([&] {
        if (frontMatter.size() > limits::frontMatterBytes)
            refuse(
                ProblemCode::Limit, 1,
                fmt::format("the front matter is over {} MiB", limits::frontMatterBytes / limits::mebibyte),
                "Move long text into the document's body.");
        const std::string text(frontMatter);
        const bool looksLikeJson = trimmed(text).starts_with('{');
        const Result<void> asJson = looksLikeJson ? json::Document().parse(text) : Result<void>();
        // What is nearly JSON may be YAML. If it is neither, the complaint about JSON is the apt one.
        Result<Json> parsed =
            catching([&] { return looksLikeJson && asJson ? parseJson(text) : parseYaml(text); });
        if (!parsed)
            throw Refusal(asJson ? parsed.error() : asJson.error());
        if (!parsed->is_object() && !parsed->is_null())
            refuse(ProblemCode::Schema, 2, "the front matter is not a set of keys and values",
                   "Write one to a line, as in id: restore-runbook");
        return parsed->is_object() ? std::move(*parsed) : Json::object();
    });
}

} // namespace stillgreen
