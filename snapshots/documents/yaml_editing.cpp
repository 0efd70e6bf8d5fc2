#include "snapshots/documents/yaml_editing.h"

#include "core/base/text.h"
#include "snapshots/documents/yaml.h"

#include <fmt/format.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>

namespace stillgreen::yaml {
namespace {

std::string_view lineEndOf(std::string_view text) {
    return contains(text, "\r\n") ? "\r\n" : "\n";
}

/// Where a member of a map begins in the text.
struct MemberStart {
    std::string key;
    std::size_t offset = 0;
    std::size_t column = 0;
};

struct MapLayout {
    std::vector<MemberStart> members;
    bool isFlow = false; ///< The map is written in braces.
};

/// The layout of the map at `path`. It has no members if there is no such map.
MapLayout layoutOfMap(const std::string& text, std::span<const std::string> path) try {
    // The parser's offsets begin after a byte order mark.
    const std::size_t skipped = text.starts_with("\xEF\xBB\xBF") ? 3 : 0;
    YAML::Node map = YAML::Load(text);
    for (const std::string& key : path)
        map.reset(std::as_const(map)[key]);
    MapLayout layout{.isFlow = map.Style() == YAML::EmitterStyle::Flow};
    for (const auto& member : map) {
        const YAML::Mark mark = member.first.Mark();
        layout.members.push_back(
            {member.first.Scalar(), skipped + mark.pos, static_cast<std::size_t>(mark.column)});
    }
    return layout;
} catch (const YAML::Exception&) {
    return {};
}

/// The offset of the quote that closes the one at `opening`, or of the text's last byte.
std::size_t closingQuote(std::string_view text, std::size_t opening) {
    const char quote = text[opening];
    for (std::size_t at = opening + 1; at < text.size(); ++at) {
        const bool isEscape = quote == '"' ? text[at] == '\\' : text.substr(at).starts_with("''");
        if (isEscape)
            ++at;
        else if (text[at] == quote)
            return at;
    }
    return text.size() - 1;
}

/// Whether the line that `rest` begins with ends a member of a block map whose keys are at `column`.
bool endsBlockMember(std::string_view rest, std::size_t column) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    if (trimmed(line).empty() || trimmed(line).starts_with('#'))
        return false;
    const std::size_t indent = line.find_first_not_of(' ');
    return indent < column || (indent == column && !trimmed(line).starts_with("- "));
}

/// The offset just after a member's value, and so before any comment or comma that follows it.
std::size_t endOfMember(std::string_view text, const MemberStart& member, bool isFlow) {
    std::size_t end = member.offset;
    int depth = 0;
    bool beginsValue = true;
    for (std::size_t at = member.offset; at < text.size(); ++at) {
        const char next = text[at];
        const bool isInBrackets = isFlow || depth > 0;
        if (next == '\n' && !isInBrackets && endsBlockMember(text.substr(at + 1), member.column))
            break;
        if (isFlow && depth == 0 && (next == ',' || next == '}'))
            break;
        beginsValue = beginsValue || (next == '\n' && !isInBrackets);
        if (trimmed(text.substr(at, 1)).empty())
            continue;
        if (next == '#' && at > end) {
            at = std::min(text.find('\n', at), text.size()) - 1;
            continue;
        }
        if (beginsValue && (next == '"' || next == '\''))
            at = closingQuote(text, at);
        else if ((beginsValue || isInBrackets) && (next == '{' || next == '['))
            ++depth;
        else if (depth > 0 && (next == '}' || next == ']'))
            --depth;
        end = at + 1;
        const bool precedesBlank = trimmed(text.substr(end, 1)).empty();
        beginsValue = (precedesBlank && (next == ':' || (next == '-' && beginsValue))) ||
                      ((isFlow || depth > 0) && (next == ',' || next == '{' || next == '['));
    }
    return end;
}

std::string withoutMember(std::string text, const MapLayout& map, std::size_t index) {
    const MemberStart& member = map.members[index];
    std::size_t from = member.offset;
    std::size_t to = endOfMember(text, member, map.isFlow);
    if (!map.isFlow) {
        from -= member.column;
        to = std::min(text.find('\n', to), text.size() - 1) + 1;
    } else if (index + 1 < map.members.size()) {
        to = map.members[index + 1].offset;
    } else if (index > 0) {
        from = endOfMember(text, map.members[index - 1], true);
    }
    return text.erase(from, to - from);
}

} // namespace

std::string withMember(std::string text, std::string_view key, const std::string& name, const Json& value) {
    const std::string_view lineEnd = lineEndOf(text);
    if (!text.empty() && !text.ends_with('\n'))
        text += lineEnd;
    std::size_t start = ('\n' + text).find(fmt::format("\n{}:", key));
    if (start == std::string::npos) {
        start = text.size();
        text += fmt::format("{}:{}", key, lineEnd);
    }
    const std::string member = writtenMember(name, value);
    if (const std::size_t next = text.find_first_not_of(' ', start + key.size() + 1); text[next] == '{') {
        const bool isEmpty = trimmed(std::string_view(text).substr(next + 1)).starts_with('}');
        return text.insert(next + 1, isEmpty ? member : member + ", ");
    }

    // Insert after the map's last indented line, so that a comment on the next key stays with that key.
    std::size_t end = text.find('\n', start) + 1;
    std::size_t indent = 0;
    for (const std::string_view line : split(std::string_view(text).substr(end), "\n")) {
        if (trimmed(line).empty() || trimmed(line).starts_with('#'))
            continue;
        if (!line.starts_with(' '))
            break;
        if (indent == 0)
            indent = line.find_first_not_of(' ');
        end = line.data() + line.size() + 1 - text.data();
    }
    return text.insert(end, fmt::format("{:{}}{}{}", "", indent > 0 ? indent : 2, member, lineEnd));
}

std::string withValueAt(std::string text, std::span<const std::string> path, const Json& value) {
    const MapLayout map = layoutOfMap(text, path.first(path.size() - 1));
    const auto found = std::ranges::find(map.members, path.back(), &MemberStart::key);
    if (map.members.empty() || (found == map.members.end() && value.is_null()))
        return text;
    if (value.is_null())
        return withoutMember(std::move(text), map, found - map.members.begin());
    const std::string member = writtenMember(path.back(), value);
    if (found != map.members.end())
        return text.replace(found->offset, endOfMember(text, *found, map.isFlow) - found->offset, member);

    const MemberStart& last = map.members.back();
    const std::size_t end = endOfMember(text, last, map.isFlow);
    if (map.isFlow)
        return text.insert(end, ", " + member);
    return text.insert(std::min(text.find_first_of("\r\n", end), text.size()),
                       fmt::format("{}{}{}", lineEndOf(text), std::string(last.column, ' '), member));
}

} // namespace stillgreen::yaml
