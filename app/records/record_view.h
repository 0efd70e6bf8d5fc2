#pragma once

#include "app/present/report.h"
#include "app/present/times.h"
#include "app/workspace/search_index.h"
#include "core/markdown/outline.h"

namespace stillgreen {

/// One record or page, or one section of it.
struct RecordView {
    Record record;
    Times times;
    std::vector<markdown::Section> sections; ///< Their line numbers count from the top of the file.
    std::optional<std::size_t> section;      ///< The index of the section that was asked for, if any.
    /// The text of that section and its subsections, or else of the whole record.
    std::string content;
};

/// Looks up the record `id`. Fails if there is none, giving the cause if that record is malformed. `section`
/// is a heading, a heading's anchor or a line number, or empty for the whole record.
[[nodiscard]] Result<RecordView> viewRecord(const SearchIndex& index, std::string_view id,
                                            std::string_view section, const Times& times);

/// The report of one record: its text, whether it is still valid, the sources that it cites, and the path,
/// size and SHA-256 of its document, if it has one.
[[nodiscard]] Report report(const RecordView& view);

/// The record's text, sections and freshness, for an agent that wants to read it.
[[nodiscard]] Json readingJson(const RecordView& view);

} // namespace stillgreen
