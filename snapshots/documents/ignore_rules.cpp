#include "snapshots/documents/ignore_rules.h"

#include "core/base/text.h"
#include "core/base/utf8.h"

#include <algorithm>
#include <optional>

#include <fnmatch.h>

namespace stillgreen {
namespace {

bool matchesName(const std::string& glob, std::string_view name) {
    // Most globs begin or end with a literal character. Comparing that first avoids most calls of `fnmatch`.
    const auto rulesOut = [](char wanted, char found) {
        return wanted != found && !contains("*?[]\\", {&wanted, 1});
    };
    if (glob.empty() || name.empty())
        return false;
    if (rulesOut(glob.front(), name.front()) || rulesOut(glob.back(), name.back()))
        return false;
    return ::fnmatch(glob.c_str(), std::string(name).c_str(), 0) == 0;
}

/// Whether the globs in `steps` match the `parts` of a path. `**` matches any number of parts, and a mismatch
/// has to backtrack only to the latest `**`.
bool matchesPath(std::span<const std::string> steps, std::span<const std::string_view> parts) {
    std::size_t step = 0;
    std::optional<std::pair<std::size_t, std::size_t>> retry;
    for (std::size_t part = 0; part < parts.size();) {
        if (step < steps.size() && steps[step] == "**") {
            retry = {++step, part};
        } else if (step < steps.size() && matchesName(steps[step], parts[part])) {
            ++step;
            ++part;
        } else if (retry) {
            step = retry->first;
            part = ++retry->second;
        } else {
            return false;
        }
    }
    return step == steps.size();
}

} // namespace

void IgnoreRules::add(std::string_view folder, std::string_view text) {
    if (text.starts_with(byteOrderMark))
        text.remove_prefix(byteOrderMark.size());
    for (std::string_view line : split(text, "\n")) {
        while (line.ends_with('\r') || (line.ends_with(' ') && !line.ends_with("\\ ")))
            line.remove_suffix(1);
        if (line.empty() || line.starts_with('#'))
            continue;
        Rule rule{.folderLength = folder.size(),
                  .isForFolders = line.ends_with('/'),
                  .isNegated = line.starts_with('!')};
        if (rule.isNegated)
            line.remove_prefix(1);
        if (rule.isForFolders)
            line.remove_suffix(1);
        rule.isAnchored = contains(line, "/");
        if (line.starts_with('/'))
            line.remove_prefix(1);
        for (const std::string_view step : split(line, "/"))
            rule.steps.emplace_back(step);
        rules_.push_back(std::move(rule));
    }
}

bool IgnoreRules::ignores(std::string_view path, bool isFolder) const {
    const std::string_view name = path.substr(path.rfind('/') + 1);
    const auto last = std::find_if(rules_.rbegin(), rules_.rend(), [&](const Rule& rule) {
        if ((rule.isForFolders && !isFolder) || !matchesName(rule.steps.back(), name))
            return false;
        if (!rule.isAnchored)
            return true;
        const std::string_view below = path.substr(rule.folderLength);
        const bool startsAlike =
            rule.steps.front() == "**" || matchesName(rule.steps.front(), below.substr(0, below.find('/')));
        return startsAlike && matchesPath(rule.steps, split(below, "/"));
    });
    return last != rules_.rend() && !last->isNegated;
}

} // namespace stillgreen
