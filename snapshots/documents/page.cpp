#include "snapshots/documents/page.h"

#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/markdown/outline.h"
#include "core/time/duration.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <filesystem>

namespace stillgreen {
namespace {

constexpr std::size_t longestSummary = 600;

/// Appends the texts in `value`: each item of a list, or the `name`, `label` or `date` of a map. Docusaurus
/// and Hugo write authors and tags in these ways.
void addTextsOf(const Json& value, std::vector<std::string>& texts) {
    if (value.is_array()) {
        for (const Json& item : value)
            addTextsOf(item, texts);
    } else if (value.is_object()) {
        for (const char* key : {"name", "label", "date"})
            if (value.contains(key))
                return addTextsOf(value[key], texts);
    } else if (!value.is_null()) {
        if (const std::string text = value.is_string() ? value.get<std::string>() : value.dump();
            !trimmed(text).empty())
            texts.emplace_back(trimmed(text));
    }
}

/// Parses a page's date. A date with no time means `timeOfDay` in UTC. A time with no zone is in `assumed`,
/// or else in UTC, since a few hours make no difference to a page's age.
std::optional<Instant> parsePageDate(const std::string& text, Duration timeOfDay, const Zone* assumed) {
    const bool isBare = !contains(text, ":");
    const Zone zone = assumed != nullptr ? *assumed : Zone();
    const Result<WrittenTime> written = WrittenTime::parse(isBare ? text + " 00:00Z" : text);
    if (!written)
        return std::nullopt;
    const Result<Instant> instant = written->resolve(DateOrder::MonthFirst, &zone);
    if (!instant)
        return std::nullopt;
    return isBare ? *instant + timeOfDay : *instant;
}

/// `from` plus a period, which is either a duration such as `90d` or a calendar period such as `6 months`.
std::optional<Instant> afterPeriod(Instant from, std::string_view period) {
    using namespace std::chrono;
    if (const Result<Duration> length = parseDuration(period))
        return from + *length;
    const std::size_t digits = std::min(period.find_first_not_of("0123456789"), period.size());
    if (digits == 0 || digits > 4)
        return std::nullopt;
    const auto count = static_cast<int>(*parseInteger(period.substr(0, digits)));
    const std::string unit = asciiLower(trimmed(period.substr(digits)));
    if (isOneOf(unit, "day days week weeks"))
        return from + days(count * (unit.front() == 'w' ? 7 : 1));
    if (!isOneOf(unit, "month months mo year years y"))
        return std::nullopt;
    const sys_days start = floor<days>(from);
    const year_month_day date = year_month_day(start) + months(count * (unit.front() == 'y' ? 12 : 1));
    // A month that is too short for the day ends the period on its last.
    return sys_days(std::min(date, year_month_day(date.year() / date.month() / last))) + (from - start);
}

/// The status in a page's body. An architecture decision record gives it under a "Status" heading, or on a
/// "Status:" line.
std::string statusWrittenIn(const markdown::Outline& outline) {
    for (const markdown::Section& section : outline.sections)
        if (asciiLower(section.heading) == "status")
            return section.text;
    for (const std::string_view line : split(outline.sections.front().text, "\n"))
        if (asciiLower(line.substr(0, 7)) == "status:")
            return std::string(trimmed(line.substr(7)));
    return {};
}

class PageReader {
public:
    PageReader(const PageSource& source, const ReadOptions& options, std::vector<std::string>& notes)
        : source_(source), options_(options), notes_(notes) {}

    Record read() {
        const markdown::Outline outline = markdown::outlineOf(source_.body);
        const auto heading = std::ranges::find_if(outline.sections, &markdown::Section::level);
        const std::string name = std::filesystem::path(source_.path).stem();
        Record page{
            .id = source_.path,
            .title = shortened(textAt("title", heading != outline.sections.end() ? heading->heading : name),
                               limits::labelBytes),
            .summary = shortened(textAt("summary description excerpt abstract", outline.firstParagraph),
                                 longestSummary),
            .content = std::string(source_.body),
            .tags = tags(),
            .owner = textAt("owner owners owner_slack team maintainer maintainers author authors ms.author"),
            .updatedAt = updatedAt(),
            .kind = RecordKind::Page,
            .page = {static_cast<std::uint32_t>(source_.firstLine)}};
        page.validUntil = validUntil(page.dated());
        page.sources = {sourceOfPage(page.id, page.updatedAt)};
        std::string status = asciiLower(textAt("status", statusWrittenIn(outline)));
        status.erase(status.begin(), std::ranges::find_if(status, isAsciiLetter));
        if (status.starts_with("deprecated"))
            page.page.status = "deprecated";
        else if (status.starts_with("superseded") || status.starts_with("superceded"))
            page.page.status = "superseded";
        assumeValidity(page, options_.validFor);
        return page;
    }

private:
    /// The texts under a key of the front matter. Keys match in any case, as they do for Hugo.
    std::vector<std::string> textsAt(std::string_view wanted) const {
        std::vector<std::string> texts;
        for (const auto& [key, value] : source_.frontMatter.items())
            if (key.size() == wanted.size() && asciiLower(key) == asciiLower(wanted))
                addTextsOf(value, texts);
        return texts;
    }

    /// The value of the first of `keys` that has one.
    std::string textAt(std::string_view keys, const std::string& otherwise = {}) const {
        for (const std::string_view key : words(keys))
            if (const std::vector<std::string> texts = textsAt(key); !texts.empty())
                return listed(texts);
        return otherwise;
    }

    std::vector<std::string> tags() const {
        std::vector<std::string> tags;
        for (const std::string_view key : words("tags keywords categories"))
            for (const std::string& text : textsAt(key))
                for (const std::string_view tag : split(text, ","))
                    if (!trimmed(tag).empty())
                        tags.emplace_back(trimmed(tag));
        return tags;
    }

    /// The instant under the first of `keys` whose value `parse` can read. Each unreadable value gets a note.
    std::optional<Instant> instantAt(std::string_view keys, std::string_view expected, const auto& parse) {
        for (const std::string_view key : words(keys)) {
            const std::string text = textAt(key);
            if (text.empty())
                continue;
            if (const std::optional<Instant> instant = parse(text))
                return std::clamp(*instant, distantPast + tick, never - tick);
            notes_.push_back(
                fmt::format("its {} was passed over, because {} is not {}", key, inQuotes(text), expected));
        }
        return std::nullopt;
    }

    std::optional<Instant> dateAt(std::string_view keys, Duration timeOfDay) {
        return instantAt(keys, "a date such as 2026-07-28", [&](const std::string& text) {
            return parsePageDate(text, timeOfDay, options_.assumedZone());
        });
    }

    Instant updatedAt() {
        if (const auto stated = dateAt(
                "updatedAt last_reviewed_on lastmod last_updated ms.date date last_update", Duration(0)))
            return *stated;
        return source_.committedAt().value_or(distantPast);
    }

    Instant validUntil(std::optional<Instant> updatedAt) {
        if (const auto stated = dateAt("validUntil", std::chrono::days(1) - tick))
            return *stated;
        const auto due = instantAt("review_in", "a period such as 6 months", [&](const std::string& text) {
            return afterPeriod(updatedAt.value_or(Instant()), text);
        });
        if (updatedAt && due)
            return *due;
        // An expiry that cannot be read may have passed.
        return textAt("validUntil").empty() ? never : distantPast;
    }

    const PageSource& source_;
    const ReadOptions& options_;
    std::vector<std::string>& notes_;
};

} // namespace

Record pageFrom(const PageSource& source, const ReadOptions& options, std::vector<std::string>& notes) {
    return PageReader(source, options, notes).read();
}

} // namespace stillgreen
