#include "app/hook/file_search.h"

#include "core/base/files.h"
#include "core/base/text.h"

#include <deque>
#include <filesystem>
#include <fmt/format.h>

namespace stillgreen::hook {
namespace {

/// Adds `glob` to `rules`, once for each choice in its braces.
void addAlternatives(IgnoreRules& rules, const std::string& glob) {
    constexpr std::size_t mostRules = 256;
    const std::size_t close = glob.find('}');
    const std::size_t open = close == std::string::npos ? close : glob.rfind('{', close);
    if (open == std::string::npos || rules.size() > mostRules)
        return rules.add("", glob);
    for (const std::string_view choice :
         split(std::string_view(glob).substr(open + 1, close - open - 1), ","))
        addAlternatives(rules, fmt::format("{}{}{}", glob.substr(0, open), choice, glob.substr(close + 1)));
}

IgnoreRules rulesOfGlobs(const std::string& folder, std::span<const std::string> globs) {
    IgnoreRules rules;
    for (const std::string& glob : globs) {
        const std::string plain = std::filesystem::path(glob).lexically_normal();
        addAlternatives(rules, isWithin(plain, folder) ? plain.substr(folder.size()) : '/' + plain);
    }
    return rules;
}

/// Calls `isWanted` with each file's path relative to `folder`.
std::vector<std::string> filesBelow(const std::string& folder,
                                    const std::function<bool(const std::string&)>& isWanted) {
    namespace fs = std::filesystem;
    std::vector<std::string> found;
    int entriesLeft = 20'000;
    for (std::deque<std::string> pending{""}; !pending.empty() && entriesLeft > 0; pending.pop_front()) {
        std::error_code error;
        for (fs::directory_iterator entry(fs::path(folder) / pending.front(), error), end;
             !error && entry != end && --entriesLeft > 0; entry.increment(error)) {
            const std::string name = entry->path().filename();
            std::error_code ignored;
            if (!entry->is_directory(ignored) && isWanted(pending.front() + name))
                found.push_back(entry->path());
            else if (entry->is_directory(ignored) && !entry->is_symlink(ignored) &&
                     !isOneOf(name, ".git node_modules"))
                pending.push_back(pending.front() + name + '/');
        }
    }
    return found;
}

} // namespace

bool matchesPathOrFolder(const IgnoreRules& rules, std::string_view path) {
    for (std::size_t slash = path.find('/'); slash != std::string::npos; slash = path.find('/', slash + 1))
        if (rules.ignores(path.substr(0, slash), true))
            return true;
    return rules.ignores(path, false);
}

std::vector<std::string> filesMatching(const std::string& folder, std::span<const std::string> included,
                                       std::span<const std::string> excluded) {
    const IgnoreRules wanted = rulesOfGlobs(folder, included);
    const IgnoreRules unwanted = rulesOfGlobs(folder, excluded);
    return filesBelow(folder, [&](const std::string& path) {
        return wanted.ignores(path, false) && !matchesPathOrFolder(unwanted, path);
    });
}

std::vector<std::string> filesEndingWith(const std::string& folder, const std::string& name) {
    return filesBelow(folder, [&](const std::string& path) { return ('/' + path).ends_with('/' + name); });
}

} // namespace stillgreen::hook
