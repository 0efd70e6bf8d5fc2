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
    std::vector<markdown::Section> sections; ///< With their lines as in its file.
    std::optional<std::size_t> section;      ///< The one that was asked for.
    std::string content;                     ///< Of that one and those below it; else all of it.
};

/// An id that is not there is refused, with the cause if a malformed record has it. `section` is empty, a
/// heading, its anchor, or a line in it.
[[nodiscard]] Result<RecordView> viewRecord(const SearchIndex& index, std::string_view id,
                                            std::string_view section, const Times& times);

/// With what is needed to trace it.
[[nodiscard]] Report report(const RecordView& view);

/// For an agent that wants to read it.
[[nodiscard]] Json readingJson(const RecordView& view);

} // namespace stillgreen
