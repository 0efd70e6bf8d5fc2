#include "snapshots/documents/yaml.h"

#include "core/base/limits.h"
#include "core/base/text.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <yaml-cpp/depthguard.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <set>
#include <sstream>

namespace stillgreen::yaml {
namespace {

std::size_t lineAt(const YAML::Mark& mark) {
    return std::max(mark.line, 0) + std::size_t{1};
}

[[noreturn]] void refuseAt(const YAML::Mark& mark, ProblemCode code, std::string message, std::string help) {
    throw Refusal({code, std::move(message), {.line = lineAt(mark)}, std::move(help)});
}

[[noreturn]] void refuseDepth(const YAML::Mark& mark) {
    refuseAt(mark, ProblemCode::Limit,
             fmt::format("this YAML is nested over {} levels deep", limits::nesting),
             "Look for an alias that refers to itself.");
}

/// Converts YAML nodes to JSON. It limits the size of the result, because aliases let a few lines expand to
/// billions of values.
class Converter {
public:
    Converter(Scalars scalars, std::size_t maxBytes) : scalars_(scalars), maxBytes_(maxBytes) {}

    Json convert(const YAML::Node& node, std::size_t depth = 0) {
        constexpr std::size_t bytesForAnyValue = 32;
        spent_ += bytesForAnyValue + node.Scalar().size();
        if (spent_ > maxBytes_)
            refuseAt(node.Mark(), ProblemCode::Limit,
                     fmt::format("this YAML expands to over {} MiB", maxBytes_ / limits::mebibyte),
                     "Look for aliases of aliases.");
        if (depth > limits::nesting)
            refuseDepth(node.Mark());
        if (node.IsScalar())
            return convertScalar(node);
        if (node.IsMap())
            return convertMap(node, depth);
        Json list = node.IsSequence() ? Json::array() : Json();
        for (const YAML::Node& item : node)
            list.push_back(convert(item, depth + 1));
        return list;
    }

private:
    Json convertScalar(const YAML::Node& node) const {
        if (scalars_ == Scalars::Text || node.Tag() != "?")
            return node.Scalar();
        if (scalars_ == Scalars::AsInJson)
            return Json::accept(node.Scalar()) ? Json::parse(node.Scalar()) : Json(node.Scalar());
        if (const auto number = parseInteger(node.Scalar()))
            return *number;
        const std::string word = asciiLower(node.Scalar());
        if (isOneOf(word, "true false"))
            return word == "true";
        return node.Scalar();
    }

    Json convertMap(const YAML::Node& map, std::size_t depth) {
        Json::object_t object;
        std::set<std::string> keys;
        Json merged = Json::array();
        for (const auto& member : map) {
            const std::string& key = member.first.Scalar();
            spent_ += key.size();
            Json value = convert(member.second, depth + 1);
            if (key == "<<")
                merged = value.is_array() ? std::move(value) : Json::array({std::move(value)});
            else if (keys.insert(key).second)
                object.emplace_back(key, std::move(value));
            else if (scalars_ == Scalars::Text)
                refuseAt(member.first.Mark(), ProblemCode::Schema,
                         fmt::format("the key {} comes twice", inQuotes(key)),
                         "Keep only the one that is right.");
        }
        for (const Json& base : merged)
            for (const auto& [key, value] : base.items())
                if (keys.insert(key).second)
                    object.emplace_back(key, value);
        return object;
    }

    Scalars scalars_;
    std::size_t maxBytes_;
    std::size_t spent_ = 0;
};

/// A key may itself hold a dot, so the path is matched against the keys and not split.
std::size_t lineBelow(const YAML::Node& node, std::string_view path, std::size_t line) {
    std::size_t matched = 0;
    std::size_t position = 0;
    YAML::Node child;
    for (const auto& item : node) {
        const std::string step = node.IsMap() ? item.first.Scalar() : std::to_string(position++);
        if (step.size() > matched && (path == step || path.starts_with(step + '.'))) {
            matched = step.size();
            child.reset(node.IsMap() ? item.second : item);
            line = lineAt((node.IsMap() ? item.first : item).Mark());
        }
    }
    if (matched == 0 || matched == path.size())
        return line;
    return lineBelow(child, path.substr(matched + 1), line);
}

void emit(YAML::Emitter& out, const Json& value) {
    if (value.is_object()) {
        out << YAML::BeginMap;
        for (const auto& [key, member] : value.items()) {
            emit(out << YAML::Key, key);
            emit(out << YAML::Value, member);
        }
        out << YAML::EndMap;
    } else if (value.is_array()) {
        out << YAML::Flow << YAML::BeginSeq;
        for (const Json& item : value)
            emit(out, item);
        out << YAML::EndSeq;
    } else if (value.is_string()) {
        // Quote these strings, since other YAML readers would take them for numbers or booleans.
        const std::string text = value;
        if (parseNumber(text) || isOneOf(asciiLower(text), "true false yes no on off <<"))
            out << YAML::DoubleQuoted;
        out << text;
    } else {
        out << value.dump();
    }
}

/// Stops a parser that makes no progress. At a stray comma between documents, yaml-cpp consumes nothing and
/// would return empty documents for ever.
class ProgressCheck : public YAML::EventHandler {
public:
    void OnDocumentStart(const YAML::Mark& mark) override {
        if (std::exchange(lastStart_, mark.pos) == mark.pos)
            throw YAML::ParserException(mark, "stray punctuation, such as a comma");
    }
    void OnDocumentEnd() override {}
    void OnNull(const YAML::Mark& /*mark*/, YAML::anchor_t /*anchor*/) override {}
    void OnAlias(const YAML::Mark& /*mark*/, YAML::anchor_t /*anchor*/) override {}
    void OnScalar(const YAML::Mark& /*mark*/, const std::string& /*tag*/, YAML::anchor_t /*anchor*/,
                  const std::string& /*value*/) override {}
    void OnSequenceStart(const YAML::Mark& /*mark*/, const std::string& /*tag*/, YAML::anchor_t /*anchor*/,
                         YAML::EmitterStyle::value /*style*/) override {}
    void OnSequenceEnd() override {}
    void OnMapStart(const YAML::Mark& /*mark*/, const std::string& /*tag*/, YAML::anchor_t /*anchor*/,
                    YAML::EmitterStyle::value /*style*/) override {}
    void OnMapEnd() override {}

private:
    int lastStart_ = -1;
};

std::vector<YAML::Node> loadAll(const std::string& text) {
    std::istringstream stream(text);
    YAML::Parser parser(stream);
    for (ProgressCheck check; parser.HandleNextDocument(check);) {
    }
    return YAML::LoadAll(text);
}

} // namespace

std::vector<Document> parse(const std::string& text, Scalars scalars, std::size_t maxBytes) {
    try {
        Converter converter(scalars, maxBytes);
        std::vector<Document> documents;
        for (const YAML::Node& node : loadAll(text))
            documents.push_back({converter.convert(node), lineAt(node.Mark())});
        return documents;
    } catch (const YAML::DeepRecursion& error) {
        refuseDepth(error.mark);
    } catch (const YAML::Exception& error) {
        refuseAt(error.mark, ProblemCode::Syntax, "not YAML: " + error.msg,
                 "Put a value in quotes if it holds a colon and a space, or begins with punctuation.");
    }
}

std::size_t lineOf(std::string_view text, std::string_view path) {
    try {
        return lineBelow(YAML::Load(std::string(text)), path, 1);
    } catch (const YAML::Exception&) {
        // Not all JSON is YAML.
        return 1;
    }
}

Result<void> decodeFile(const std::string& name, const std::string& text,
                        const std::function<void(const json::Value&)>& decode) {
    Result<void> decoded = catching([&] {
        if (text.size() > limits::yamlBytes)
            throw Refusal({.code = ProblemCode::Limit,
                           .message = fmt::format("this file is over the limit of {} MiB",
                                                  limits::yamlBytes / limits::mebibyte)});
        std::vector<Document> documents = parse(text, Scalars::Text, limits::expandedYamlBytes);
        std::erase_if(documents, [](const Document& each) { return each.value.is_null(); });
        if (documents.size() > 1)
            throw Refusal({ProblemCode::Schema,
                           "a second YAML document begins here",
                           {.line = documents[1].line},
                           "Keep one to a file."});
        if (!documents.empty() && !documents.front().value.is_object())
            throw Refusal({ProblemCode::Schema,
                           "this is not a set of keys and values",
                           {.line = documents.front().line},
                           "Write one to a line, as in key: value"});
        json::Document document;
        orRefuse(document.parsePart(documents.empty() ? "{}" : json::compact(documents.front().value)));
        decode(document.root());
    });
    if (!decoded) {
        Location& where = decoded.error().where;
        where.file = name;
        if (where.line == 0 && !where.path.empty())
            where.line = lineOf(text, where.path);
        if (const std::size_t found = text.find("\u00a0"); found != std::string::npos)
            decoded.error().help =
                fmt::format("Line {} has a no-break space, which YAML does not take for a space. {}",
                            std::ranges::count(text.substr(0, found), '\n') + 1, decoded.error().help);
    }
    return decoded;
}

std::string writtenMember(const std::string& name, const Json& value) {
    YAML::Emitter out;
    out.SetMapFormat(YAML::Flow);
    emit(out, {{name, value}});
    return {out.c_str() + 1, out.size() - 2};
}

std::string written(const Json& object) {
    YAML::Emitter out;
    emit(out, object);
    return std::string(out.c_str()) + '\n';
}

} // namespace stillgreen::yaml
