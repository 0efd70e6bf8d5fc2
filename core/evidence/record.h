#pragma once

#include "core/evidence/verdict.h"
#include "core/time/instant.h"

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

/// A record is a piece of context with an owner, the sources that it cites, the claims that they support, and
/// a date until which it is valid. Markdown pages and finished runs are represented as records too, so that
/// one search and one rule of quality (quality.h) serve them all. These are plain values.
namespace stillgreen {

/// A lane as a snapshot declares it, with one due time.
struct DueLane {
    std::string id;
    std::string label;
    Instant dueAt;

    bool operator==(const DueLane&) const = default;
};

/// A machine-readable claim that a dashboard gave this verdict on these lanes.
struct SummaryAssertion {
    Instant observedAt;
    Verdict verdict = Verdict::Attention;
    std::vector<DueLane> lanes;

    bool operator==(const SummaryAssertion&) const = default;
};

/// A machine-readable claim of how one run ended.
struct ReceiptAssertion {
    std::string laneId;
    Instant observedAt;
    Outcome outcome = Outcome::Failed;

    bool operator==(const ReceiptAssertion&) const = default;
};

using Assertion = std::variant<SummaryAssertion, ReceiptAssertion>;

/// One of a record's `sources`: a document that its claims cite.
struct Citation {
    std::string id;
    std::string label;
    std::string url; ///< An absolute URL. It may have any scheme, so do not open it unchecked.
    Instant observedAt;
    std::string contentHash; ///< SHA-256 in hex, or empty.

    bool operator==(const Citation&) const = default;
};

struct Claim {
    std::string text;
    std::vector<std::string> sourceIds;
    std::optional<Assertion> operational;

    bool operator==(const Claim&) const = default;
};

/// Which file a record came from. It holds no clock time, so the same file gives the same receipt.
struct IngestionReceipt {
    std::string documentPath; ///< Relative to the folder.
    std::string contentSha256;
    std::size_t byteLength = 0;

    bool operator==(const IngestionReceipt&) const = default;
};

enum class RecordKind : std::uint8_t {
    Written, ///< Somebody wrote it as a record, or a snapshot holds it.
    Run,     ///< A finished run. Its only claim names the lane.
    Page,    ///< An ordinary Markdown file, which is also its only source.
    Note,    ///< What somebody noted on an incident. Its last tag is the lane's id.
};

constexpr auto namesOf(RecordKind /*tag*/) {
    return nameList("record", "run", "page", "note");
}

/// What only a page has. A page with no date has `distantPast` for its `updatedAt`, and one that states no
/// validity has `never` for its `validUntil`.
struct PageFacts {
    std::uint32_t firstLine = 1; ///< The line of the file on which the page's content begins.
    std::string status;          ///< `deprecated`, `superseded`, or empty.

    bool operator==(const PageFacts&) const = default;
};

/// One record, page, finished run or note.
struct Record {
    std::string id;
    std::string title;
    std::string summary;
    std::string content;
    std::vector<std::string> tags;
    std::string owner;
    Instant updatedAt;
    Instant validUntil; ///< The last instant at which it is valid.
    std::vector<Citation> sources;
    std::vector<Claim> claims;
    std::optional<IngestionReceipt> receipt; ///< Set if the record came from a document.
    RecordKind kind = RecordKind::Written;
    PageFacts page;
    /// The folder or collection of the record's document. Only a search index sets it, and no file format has
    /// it.
    std::string folder;

    bool isPage() const { return kind == RecordKind::Page; }
    /// Whether the record was made from a lane's events. Its `updatedAt` is then when it came to exist.
    static constexpr bool isOfLane(RecordKind kind) {
        return kind == RecordKind::Run || kind == RecordKind::Note;
    }
    /// `updatedAt`, or empty for a page with no date.
    std::optional<Instant> dated() const {
        return isPage() && updatedAt == distantPast ? std::nullopt : std::optional(updatedAt);
    }
    /// `validUntil`, or empty for a page with no date of expiry.
    std::optional<Instant> expiry() const {
        return isPage() && validUntil == distantPast ? std::nullopt : unlessNever(validUntil);
    }

    /// The source with that id, or null if the record declares none.
    const Citation* source(std::string_view sourceId) const;

    bool operator==(const Record&) const = default;
};

/// The one source of the page at `path`.
[[nodiscard]] Citation sourceOfPage(const std::string& path, Instant updatedAt);

/// Makes a page that states no validity valid for `validFor` from its date. An undated page is then expired.
void assumeValidity(Record& record, std::optional<Duration> validFor);

/// The claims of `record` that name `source`.
[[nodiscard]] std::vector<std::string> claimsSupportedBy(const Citation& source, const Record& record);

/// An input that should have been a record, and why it could not be read as one.
struct MalformedRecord {
    std::string id;           ///< The id that it gave, or else its place in the input.
    std::size_t position = 0; ///< Its position among all records of the input, malformed or not.
    Problem problem;          ///< The problem's path is relative to the record.
};

} // namespace stillgreen
