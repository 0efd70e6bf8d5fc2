#include "app/runner/expected_files.h"

#include "core/base/files.h"
#include "core/base/redaction.h"
#include "core/base/text.h"
#include "core/base/utf8.h"
#include "core/reconcile/size_rule.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

namespace stillgreen {
namespace {

/// Returns nothing unless `path` is a regular file, so a folder's size is never checked.
std::optional<std::int64_t> sizeOfFile(const std::string& path) {
    std::error_code error;
    const std::uintmax_t bytes = std::filesystem::file_size(path, error);
    if (error)
        return std::nullopt;
    return static_cast<std::int64_t>(bytes);
}

/// How many bytes two texts have in common at their starts and at their ends.
std::size_t commonEnds(std::string_view one, std::string_view other) {
    const auto atStart = static_cast<std::size_t>(std::ranges::mismatch(one, other).in1 - one.begin());
    one.remove_prefix(atStart);
    other.remove_prefix(atStart);
    return atStart +
           (std::mismatch(one.rbegin(), one.rend(), other.rbegin(), other.rend()).first - one.rbegin());
}

bool isSamePath(std::string_view one, std::string_view other) {
    return one == other;
}

bool differsOnlyInDigits(std::string_view one, std::string_view other) {
    const auto withoutDigits = [](std::string_view path) {
        std::string rest(path);
        std::erase_if(rest, isDigit);
        return rest;
    };
    return withoutDigits(one) == withoutDigits(other);
}

/// Whether two file names are alike. A date in a name may be written in words, in any language, so a shared
/// beginning or extension is enough.
bool hasSimilarName(std::string_view one, std::string_view other) {
    const auto lastPart = [](std::string_view path) { return path.substr(path.rfind('/') + 1); };
    return lastPart(one) == lastPart(other) || commonEnds(lastPart(one), lastPart(other)) >= 3;
}

/// For each name, returns the size of the matching file of an earlier run, or 0. Each earlier file is matched
/// at most once. Stricter kinds of match are tried first, and equal matches are paired in order.
std::vector<std::int64_t> earlierSizesOf(std::span<const std::string> names,
                                         std::span<const FileSize> earlier) {
    std::vector<FileSize> unmatched(earlier.begin(), earlier.end());
    std::vector<std::int64_t> sizes(names.size());
    std::vector<bool> matched(names.size());
    for (const auto isAlike : {isSamePath, differsOnlyInDigits, hasSimilarName}) {
        for (std::size_t index = 0; index < names.size(); ++index) {
            const auto found = std::ranges::find_if(
                unmatched, [&](const FileSize& file) { return isAlike(names[index], file.path); });
            if (matched[index] || found == unmatched.end())
                continue;
            matched[index] = true;
            sizes[index] = found->bytes;
            unmatched.erase(found);
        }
    }

    return sizes;
}

} // namespace

ExpectedFiles::ExpectedFiles(std::span<const std::string> paths, std::span<const FileSize> goodSizes,
                             std::optional<std::int64_t> minBytes)
    : minBytes_(minBytes) {
    std::vector<std::string> names;
    for (const std::string& path : paths)
        names.push_back(redacted(repairUtf8(path)));
    const std::vector<std::int64_t> sizes = earlierSizesOf(names, goodSizes);
    for (std::size_t index = 0; index < paths.size(); ++index) {
        const std::string& path = paths[index];
        const std::int64_t goodBytes = sizes[index] > 0 ? sizes[index] : sizeOfFile(path).value_or(0);
        files_.push_back({path, names[index], stampOf(path), goodBytes});
    }
}

/// Empty if the file is large enough.
std::string ExpectedFiles::whyTooSmall(const File& file) const {
    const std::optional<std::int64_t> bytes = sizeOfFile(file.path);
    if (!bytes || !isTooSmall(*bytes, file.goodBytes, minBytes_))
        return {};
    const std::string finding = fmt::format("It exited cleanly, but {} is too small: it holds {}", file.name,
                                            counted(*bytes, "byte"));
    if (minBytes_)
        return fmt::format("{}, and --min-size is {}.", finding, *minBytes_);
    return fmt::format("{}, down from {}. If that is right, say with --min-size what is enough.", finding,
                       file.goodBytes);
}

void ExpectedFiles::judge(Run& run) const {
    for (const File& file : files_) {
        if (run.outcome != Outcome::Success)
            return;
        if (const std::string stamp = stampOf(file.path); stamp.empty() || stamp == file.stamp) {
            run.outcome = Outcome::PreservedLocal;
            run.summary = fmt::format("It exited cleanly, but did not write {}.", file.name);
        } else if (std::string why = whyTooSmall(file); !why.empty()) {
            run.outcome = Outcome::PreservedLocal;
            run.summary = std::move(why);
            run.fileIsTooSmall = true;
        }
    }
}

std::vector<FileSize> ExpectedFiles::goodSizesAfter(Outcome outcome) const {
    std::vector<FileSize> sizes;
    for (const File& file : files_) {
        if (file.name.empty())
            continue;
        sizes.push_back({file.name, file.goodBytes});
        if (outcome == Outcome::Success)
            sizes.back().bytes = sizeOfFile(file.path).value_or(0);
    }
    return sizes;
}

} // namespace stillgreen
