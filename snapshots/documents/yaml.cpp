#include "snapshots/documents/yaml.h"

#include "core/base/limits.h"
#include "core/base/text.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <yaml-cpp/depthguard.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <map>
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

/// Builds JSON from a parser's events, since yaml-cpp's own tree takes over twenty times the text's size. It
/// limits the size of the result, because aliases let a few lines expand to billions of values.
class Converter : public YAML::EventHandler {
public:
    Converter(Scalars scalars, std::size_t maxBytes) : scalars_(scalars), maxBytes_(maxBytes) {}

    std::vector<Document> documents;

    // At a stray comma between documents, yaml-cpp consumes nothing and would give empty documents for ever.
    void OnDocumentStart(const YAML::Mark& mark) override {
        if (std::exchange(lastStart_, mark.pos) == mark.pos)
            throw YAML::ParserException(mark, "stray punctuation, such as a comma");
    }
    void OnDocumentEnd() override { anchored_.clear(); }
    void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
        add({.mark = mark, .bytes = spend(mark, bytesOfValue())}, anchor);
    }
    void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  const std::string& text) override {
        add({convertScalar(text, tag), text, mark, spend(mark, bytesOfValue() + text.size())}, anchor);
    }
    void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
        const auto found = anchored_.find(anchor);
        if (found == anchored_.end() || open_.size() + found->second.height > limits::nesting)
            refuseDepth(mark);
        spend(mark, found->second.bytes);
        Node copy = found->second;
        copy.mark = mark;
        add(std::move(copy), YAML::NullAnchor);
    }
    void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                         YAML::EmitterStyle::value /*style*/) override {
        begin(mark, anchor, false);
    }
    void OnSequenceEnd() override { end(); }
    void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                    YAML::EmitterStyle::value /*style*/) override {
        begin(mark, anchor, true);
    }
    void OnMapEnd() override { end(); }

private:
    struct Node {
        Json value;
        std::string text; ///< A scalar as it was written, in case it is a key.
        YAML::Mark mark;
        std::size_t bytes = 0;
        std::size_t height = 0; ///< How many levels lie below it.
    };

    /// A list or a map that has not ended yet. A map's keys and values take turns among its children.
    struct Collection {
        Node node;
        YAML::anchor_t anchor;
        bool isMap;
        std::vector<Node> children;
    };

    /// What the next node costs apart from its text. A key costs nothing more.
    std::size_t bytesOfValue() const {
        const bool isKey = !open_.empty() && open_.back().isMap && open_.back().children.size() % 2 == 0;
        return isKey ? 0 : 32;
    }

    std::size_t spend(const YAML::Mark& mark, std::size_t bytes) {
        spent_ += bytes;
        // Anchors inside anchors are copied once for each.
        if (spent_ > maxBytes_ || spentOnAnchors_ > 4 * maxBytes_)
            refuseAt(mark, ProblemCode::Limit,
                     fmt::format("this YAML expands to over {} MiB", maxBytes_ / limits::mebibyte),
                     "Look for aliases of aliases.");
        if (open_.size() > limits::nesting)
            refuseDepth(mark);
        return bytes;
    }

    void begin(const YAML::Mark& mark, YAML::anchor_t anchor, bool isMap) {
        open_.push_back({{.mark = mark, .bytes = spend(mark, bytesOfValue())}, anchor, isMap});
    }

    void end() {
        Collection ended = std::move(open_.back());
        open_.pop_back();
        ended.node.value = ended.isMap ? convertMap(ended.children) : Json::array();
        for (Node& child : ended.children) {
            ended.node.bytes += child.bytes;
            ended.node.height = std::max(ended.node.height, child.height + 1);
            if (!ended.isMap)
                ended.node.value.push_back(std::move(child.value));
        }
        add(std::move(ended.node), ended.anchor);
    }

    void add(Node node, YAML::anchor_t anchor) {
        if (anchor != YAML::NullAnchor) {
            spentOnAnchors_ += node.bytes;
            spend(node.mark, 0);
            anchored_.emplace(anchor, node);
        }
        if (open_.empty())
            documents.push_back({std::move(node.value), lineAt(node.mark)});
        else
            open_.back().children.push_back(std::move(node));
    }

    Json convertScalar(const std::string& text, const std::string& tag) const {
        if (scalars_ == Scalars::Text || tag != "?")
            return text;
        if (scalars_ == Scalars::AsInJson)
            return Json::accept(text) ? Json::parse(text) : Json(text);
        if (const auto number = parseInteger(text))
            return *number;
        const std::string word = asciiLower(text);
        if (isOneOf(word, "true false"))
            return word == "true";
        return text;
    }

    Json convertMap(std::span<Node> children) const {
        Json::object_t object;
        object.reserve(children.size() / 2);
        std::set<std::string> keys;
        Json merged = Json::array();
        for (; children.size() >= 2; children = children.subspan(2)) {
            const std::string& key = children[0].text;
            Json& value = children[1].value;
            if (key == "<<")
                merged = value.is_array() ? std::move(value) : Json::array({std::move(value)});
            else if (keys.insert(key).second)
                object.emplace_back(key, std::move(value));
            else if (scalars_ == Scalars::Text)
                refuseAt(children[0].mark, ProblemCode::Schema,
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
    std::size_t spentOnAnchors_ = 0;
    int lastStart_ = -1;
    std::vector<Collection> open_;
    std::map<YAML::anchor_t, Node> anchored_;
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

} // namespace

std::vector<Document> parse(const std::string& text, Scalars scalars, std::size_t maxBytes) {
    try {
        Converter converter(scalars, maxBytes);
        std::istringstream stream(text);
        for (YAML::Parser parser(stream); parser.HandleNextDocument(converter);) {
        }
        return std::move(converter.documents);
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
        documents.clear();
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
