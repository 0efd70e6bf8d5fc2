#pragma once

#include "app/present/page.h"
#include "app/present/subject.h"
#include "app/present/times.h"
#include "app/present/tone.h"
#include "snapshots/record_set.h"

namespace stillgreen {

/// One step on the way from a lane's verdict to the evidence behind it.
struct EvidenceLink {
    std::string_view kind; ///< `Schedule`, `Receipt`, `Claim`, `Source`, …
    std::string title;
    std::string detail;
    Tone tone = Tone::Muted; ///< The tone of `detail`.
    Subject subject;         ///< What the title names, if anything.
    std::string url;         ///< The address that the title names, if any. It may be in any scheme.
};

/// The evidence behind a verdict, step by step, and the text that goes with it.
struct EvidenceChain {
    std::vector<EvidenceLink> links;
    /// The heading of `text`: `Output` for a run's output, `Record` for a record's content.
    std::string_view textHeading;
    std::string text;
    Subject textIsOf; ///< The run, if the text is its output.
};

[[nodiscard]] EvidenceChain chainFor(const LaneVerdict& verdict, const RecordSet& records,
                                     const Times& times);
[[nodiscard]] EvidenceChain chainFor(const Dashboard& dashboard, const RecordSet& records,
                                     const Times& times);

/// The bad result that a record reports, such as `failed` or `said attention`. Empty if it reports none. A
/// valid record can still report a failure.
[[nodiscard]] std::optional<Piece> badNewsIn(const Record& record);

/// A record's issues, each claim followed by its sources, and the document that it came from.
[[nodiscard]] std::vector<EvidenceLink> traceOf(const Record& record, const Times& times);

} // namespace stillgreen
