#include "snapshots/importers/yaml_documents.h"

#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/json/writer.h"

#include <fmt/format.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <utility>

namespace stillgreen::importers {
namespace {

/// The parser holds a hundred times as much as it reads.
constexpr std::size_t maxBytes = 16 * limits::mebibyte;

[[noreturn]] void refuseTooLarge() {
    throw Refusal({.code = ProblemCode::Limit,
                   .message = fmt::format(
                       "this YAML is over the limit of {} MiB or {} levels, with its aliases written out",
                       maxBytes / limits::mebibyte, limits::nesting),
                   .help = "Give it as JSON."});
}

void appendJson(std::string& text, const YAML::Node& node, std::size_t depth) {
    if (text.size() > maxBytes || depth > limits::nesting)
        refuseTooLarge();
    if (node.IsScalar()) {
        const bool isPlain = node.Tag() == "?";
        if (const auto number = parseInteger(node.Scalar()); isPlain && number)
            text += std::to_string(*number);
        else if (isPlain && isOneOf(asciiLower(node.Scalar()), "true false"))
            text += asciiLower(node.Scalar());
        else
            json::appendQuoted(text, node.Scalar());
    } else if (node.IsMap() || node.IsSequence()) {
        text += node.IsMap() ? '{' : '[';
        std::string_view separator;
        for (const auto& item : node) {
            text += std::exchange(separator, ",");
            if (node.IsMap()) {
                json::appendQuoted(text, item.first.Scalar());
                appendJson(text += ':', item.second, depth + 1);
            } else {
                appendJson(text, item, depth + 1);
            }
        }
        text += node.IsMap() ? '}' : ']';
    } else {
        text += "null";
    }
}

} // namespace

void forEachYamlDocument(TextStream& stream, const std::function<void(const json::Value&)>& visit) {
    const std::string yaml = orRefuse(stream.rest());
    if (yaml.size() > maxBytes)
        refuseTooLarge();
    try {
        for (const YAML::Node& node : YAML::LoadAll(yaml)) {
            if (!node.IsMap())
                continue;
            std::string text;
            appendJson(text, node, 0);
            json::Document document(stream.name());
            orRefuse(document.parsePart(text, static_cast<std::size_t>(std::max(node.Mark().line, 0)) + 1));
            visit(document.root());
        }
    } catch (const YAML::Exception& error) {
        throw Refusal({ProblemCode::Syntax,
                       "not YAML: " + error.msg,
                       {.line = static_cast<std::size_t>(std::max(error.mark.line, 0)) + 1},
                       "Correct it there."});
    }
}

} // namespace stillgreen::importers
