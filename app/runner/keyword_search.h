#pragma once

#include "core/events/events.h"

namespace stillgreen {

/// Looks for keywords in output that comes piece by piece, in memory that does not grow with the output. It
/// passes over NUL bytes, which stored output lacks too.
class KeywordSearch {
public:
    KeywordSearch() = default;
    explicit KeywordSearch(std::vector<std::string> keywords) : lacking_(std::move(keywords)) {}

    void add(std::string_view piece);

    /// Whether the output has contained `keyword`. Empty for a keyword that was not searched for.
    std::optional<bool> hasFound(const std::string& keyword) const;

    /// Adds the result to a run's `keywordsFound` and `keywordsLacking`. Where several streams of one run
    /// were searched apart, a keyword is found if any of them had it.
    void addTo(Run& run) const;

private:
    std::vector<std::string> found_;
    std::vector<std::string> lacking_;
    std::string recent_; ///< The end of the output so far, in which a keyword may have begun.
};

/// The success and failure keywords of a lane, each once.
[[nodiscard]] std::vector<std::string> keywordsOf(const LaneSettings& settings);

} // namespace stillgreen
