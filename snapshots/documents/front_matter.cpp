#include "snapshots/documents/front_matter.h"

#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/json/reader.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>
#include <yaml-cpp/depthguard.h>
#include <yaml-cpp/yaml.h>

#include <set>

namespace stillgreen {
namespace {

std::size_t lineOf(const YAML::Mark& mark) {
    return std::max(mark.line, 0) + std::size_t{1};
}

[[noreturn]] void refuse(ProblemCode code, std::size_t line, std::string message, std::string help) {
    throw Refusal({code, std::move(message), {.line = line}, std::move(help)});
}

[[noreturn]] void refuseRepeatedKey(std::size_t line, std::string_view key) {
    refuse(ProblemCode::Schema, line, fmt::format("the key {} comes twice", inQuotes(key)),
           "Keep only the one that is right.");
}

[[noreturn]] void refuseDepth(std::size_t line) {
    refuse(ProblemCode::Limit, line,
           fmt::format("the front matter is nested over {} levels deep", limits::nesting),
           "Look for an alias that refers to itself.");
}

/// Aliases let a few lines stand for billions of values, so what they expand to is counted.
class YamlConverter {
public:
    Json convert(const YAML::Node& node, std::size_t depth = 0) {
        constexpr std::size_t bytesForAnyValue = 32;
        spent_ += bytesForAnyValue + node.Scalar().size();
        if (spent_ > limits::frontMatterBytes)
            refuse(ProblemCode::Limit, lineOf(node.Mark()),
                   fmt::format("the front matter expands to over {} MiB",
                               limits::frontMatterBytes / limits::mebibyte),
                   "Look for aliases of aliases.");
        if (depth > limits::nesting)
            refuseDepth(lineOf(node.Mark()));
        if (node.IsScalar())
            return node.Scalar();
        if (node.IsMap())
            return convertMap(node, depth);
        Json list = node.IsSequence() ? Json::array() : Json();
        for (const YAML::Node& item : node)
            list.push_back(convert(item, depth + 1));
        return list;
    }

private:
    Json convertMap(const YAML::Node& map, std::size_t depth) {
        Json::object_t object;
        std::set<std::string> keys;
        for (const auto& member : map) {
            const std::string& key = member.first.Scalar();
            spent_ += key.size();
            if (!keys.insert(key).second)
                refuseRepeatedKey(lineOf(member.first.Mark()), key);
            object.emplace_back(key, convert(member.second, depth + 1));
        }
        return object;
    }

    std::size_t spent_ = 0;
};

Json parseYaml(const std::string& text) {
    try {
        return YamlConverter().convert(YAML::Load(text));
    } catch (const YAML::DeepRecursion& error) {
        refuseDepth(lineOf(error.mark));
    } catch (const YAML::Exception& error) {
        refuse(ProblemCode::Syntax, lineOf(error.mark), "the front matter is not YAML: " + error.msg,
               "Put a value in quotes if it holds a colon and a space, or begins with punctuation.");
    }
}

Json parseJson(std::string_view text) {
    std::vector<std::set<std::string>> keys;
    return Json::parse(text, [&](int /*depth*/, Json::parse_event_t event, const Json& value) {
        if (event == Json::parse_event_t::object_start)
            keys.emplace_back();
        else if (event == Json::parse_event_t::object_end)
            keys.pop_back();
        else if (event == Json::parse_event_t::key && !keys.back().insert(value).second)
            refuseRepeatedKey(lineInFrontMatter(text, value.get<std::string>()), value.get<std::string>());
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

std::size_t lineInFrontMatter(std::string_view frontMatter, std::string_view path) {
    std::size_t line = 1;
    try {
        YAML::Node node = YAML::Load(std::string(frontMatter));
        for (const std::string_view step : split(path, ".")) {
            const YAML::Node& parent = node;
            const YAML::Node child =
                parent.IsSequence() ? parent[parseInteger(step).value_or(0)] : parent[std::string(step)];
            if (!child)
                break;
            line = lineOf(child.Mark());
            node.reset(child);
        }
    } catch (const YAML::Exception&) {
        // Not all JSON is YAML. The line found so far is the best there is.
        return line;
    }
    return line;
}

} // namespace stillgreen
