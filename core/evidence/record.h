#pragma once

#include "core/evidence/verdict.h"
#include "core/time/instant.h"

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

namespace stillgreen {

/// A lane as a snapshot declares it, with one due time.
struct DueLane {
    std::string id;
    std::string label;
    Instant dueAt;

    bool operator==(const DueLane&) const = default;
};

/// A claim, in a form a program can check, that a dashboard gave this verdict on these lanes.
struct SummaryAssertion {
    Instant observedAt;
    Verdict verdict = Verdict::Attention;
    std::vector<DueLane> lanes;

    bool operator==(const SummaryAssertion&) const = default;
};

/// The same for how one run ended.
struct ReceiptAssertion {
    std::string laneId;
    Instant observedAt;
    Outcome outcome = Outcome::Failed;

    bool operator==(const ReceiptAssertion&) const = default;
};

using Assertion = std::variant<SummaryAssertion, ReceiptAssertion>;

struct Source {
    std::string id;
    std::string label;
    std::string url; ///< Absolute, in any scheme, so never safe to open unseen.
    Instant observedAt;
    std::string contentHash; ///< SHA-256 in hex, or empty.

    bool operator==(const Source&) const = default;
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
    Run,     ///< It stands for a finished run, whose lane its one claim names.
    Page,    ///< An ordinary Markdown file, which is its one source. Its content is Markdown.
};

constexpr auto namesOf(RecordKind /*tag*/) {
    return nameList("record", "run", "page");
}

/// What only a page has. A page with no date has `distantPast` for its `updatedAt`, and one that states no
/// validity has `never` for its `validUntil`.
struct PageFacts {
    std::uint32_t firstLine = 1; ///< Of its content, in its file.
    std::string status;          ///< `deprecated`, `superseded`, or empty.

    bool operator==(const PageFacts&) const = default;
};

/// A piece of context with an owner, sources, claims and an end to its validity.
struct Record {
    std::string id;
    std::string title;
    std::string summary;
    std::string content;
    std::vector<std::string> tags;
    std::string owner;
    Instant updatedAt;
    Instant validUntil; ///< The last instant at which it is valid.
    std::vector<Source> sources;
    std::vector<Claim> claims;
    std::optional<IngestionReceipt> receipt; ///< If it came from a document.
    RecordKind kind = RecordKind::Written;
    PageFacts page;
    /// The folder or collection of its document. Only a search index fills it in, and no format holds it.
    std::string folder;

    bool isPage() const { return kind == RecordKind::Page; }
    /// Empty for a page with no date.
    std::optional<Instant> dated() const {
        return isPage() && updatedAt == distantPast ? std::nullopt : std::optional(updatedAt);
    }
    /// Empty for a page that has no date of expiry.
    std::optional<Instant> expiry() const {
        return isPage() && validUntil == distantPast ? std::nullopt : unlessNever(validUntil);
    }

    /// Null if the record declares no such source.
    const Source* source(std::string_view sourceId) const;

    bool operator==(const Record&) const = default;
};

/// The one source of the page at `path`.
[[nodiscard]] Source sourceOfPage(const std::string& path, Instant updatedAt);

/// Gives a page that states no validity this much from its date. With no date, it has expired already.
void assumeValidity(Record& record, std::optional<Duration> validFor);

/// The claims of `record` that name `source`.
[[nodiscard]] std::vector<std::string> claimsSupportedBy(const Source& source, const Record& record);

/// What stood where a record should have, and why it could not be read as one.
struct MalformedRecord {
    std::string id;           ///< Its own if it has one, else its place.
    std::size_t position = 0; ///< Among the records and malformed ones that it came with.
    Problem problem;          ///< Its path is inside the record.
};

} // namespace stillgreen
