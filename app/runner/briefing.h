#pragma once

#include "core/ledger/ledger.h"

namespace stillgreen {

/// What the wrapper has to know of a lane in order to judge a job's output and files.
struct Briefing {
    /// Which parts of a briefing are wanted. The sizes need a read of the lane's runs.
    enum class Scope { Nothing, Keywords, KeywordsAndSizes };

    std::vector<std::string> keywords;
    std::vector<FileSize> goodSizes;

    /// Reads the briefing for the run that `start` reports. The sizes come from that run's host, if it has
    /// any.
    [[nodiscard]] static Result<Briefing> from(const Ledger& ledger, const Run& start, Scope scope);

    /// Encodes the briefing as one line of JSON.
    std::string text() const;
    [[nodiscard]] static Result<Briefing> parse(std::string_view text);

    bool operator==(const Briefing&) const = default;
};

constexpr auto namesOf(Briefing::Scope /*tag*/) {
    return nameList("nothing", "keywords", "keywords-and-sizes");
}

/// A request that posts a run's start to `/ping/KEY/events` may name a scope in this header. The answer then
/// has the briefing on a line after its `OK`.
inline constexpr std::string_view briefingHeader = "stillgreen-briefing";

/// This machine's copy of a lane's last briefing, for a run whose ledger or server is out of reach. A copy
/// that cannot be read is empty, and one that cannot be written is lost.
class KeptBriefing {
public:
    KeptBriefing(std::string_view destination, std::string_view lane);

    const Briefing& value() const { return value_; }
    void replace(const Briefing& briefing) const;

private:
    std::string file_;
    Briefing value_;
};

} // namespace stillgreen
