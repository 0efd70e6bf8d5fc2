#pragma once

#include "core/base/actor.h"
#include "core/base/result.h"
#include "core/decisions/finding.h"
#include "core/decisions/premise.h"
#include "core/decisions/probe_definition.h"

#include <memory>
#include <variant>

/// Facts, decisions and the other entries that a ledger keeps about them. A decision rests on premises, and
/// goes stale when one of them changes. Entries are never edited: a later entry about the same thing replaces
/// an earlier one. entry_state.h gives the state after some entries, and graph.h says whether a decision
/// still holds.
///
/// Entries are immutable, so any thread may share them. The module reads no clock and no disk.
namespace stillgreen {

/// A statement of subject, predicate and object. It replaces earlier facts with the same subject and
/// predicate.

struct Fact {
    std::string id;
    std::string subject;
    std::string predicate;
    std::string object;
    double confidence = 1;
    /// Adds to the other objects of its subject and predicate, and does not replace them.
    bool also = false;
    bool retracted = false;
    Actor by;

    std::string ownId() const { return shortHash(subject + '|' + predicate + '|' + object); }
    std::string sentence() const { return subject + ' ' + predicate + ' ' + object; }
};

struct Decision {
    std::string id; ///< The decision's version: a hash of its label, content and premises.
    std::string label;
    std::string content;
    std::vector<Premise> premises;
    bool retired = false;
    Instant until = never; ///< When the decision retires by itself. This is not part of its version.
    Actor by;

    bool hasEndedBy(Instant now) const { return retired || until < now; }
    std::string ownId() const;
};

/// The state of a file, a URL or another probed source at the time when it was read.
struct Observation {
    std::string id;
    Instant observedAt;
    ProbeDefinition definition;
    std::string fingerprint;
    std::string summary; ///< For people. It quotes the source only if the user asked for that.
    std::vector<std::string> signatures; ///< One signature for each user who trusts the observation.
    bool retracted = false;
};

/// What a probe last answered for an observation.
struct Sighting {
    std::string observation;
    Answer answer = Answer::Indeterminate;
    /// When a change was first seen. Empty if the source is unchanged, or changed back.
    std::optional<Instant> changedAt;
};

/// Names the facts and decisions between the previous commit and itself.
struct Commit {
    std::string id;
    std::string message;
    std::string parent;
};

/// Permission for one action to run once, although its premises are not current.
struct Approval {
    enum class Stage { Pending, Granted, Used, Denied };

    std::string id;
    std::string binding; ///< Identifies the action, its folder, and what its check found.
    Stage stage = Stage::Pending;
    std::string action; ///< The command, with secrets redacted.
    std::string folder;
    std::vector<std::string> causes;
    std::string by; ///< Who granted or denied the request.
    Instant until = never;
    std::string askedBy; ///< Who made the request. Empty if that is not known.
};

constexpr auto namesOf(Approval::Stage /*tag*/) {
    return nameList("pending", "granted", "used", "denied");
}

enum class AuditEvent { Observation, Trust, Check, Policy, Approval, Start, Exit, Agent, Checkpoint };

constexpr auto namesOf(AuditEvent /*tag*/) {
    return nameList("observation", "trust", "check", "policy", "approval", "start", "exit", "agent",
                    "checkpoint");
}

/// One entry of the audit trail's hash chain.
struct AuditRecord {
    std::int64_t number = 0; ///< The position in the chain, counted from 1.
    AuditEvent event = AuditEvent::Check;
    std::string details; ///< A JSON object, in canonical form.
    std::string previous;
    std::string hash;
};

/// Holds a large and rare kind of entry on the heap, so that it does not enlarge every Entry.
template <class Content>
class Boxed {
public:
    Boxed(Content content)
        : content_(std::make_shared<const Content>(std::move(content))) {} // NOLINT(*-explicit-*)
    const Content& content() const { return *content_; }

private:
    std::shared_ptr<const Content> content_;
};

template <class Content>
const Content& unboxed(const Content& content) {
    return content;
}
template <class Content>
const Content& unboxed(const Boxed<Content>& box) {
    return box.content();
}

struct Entry {
    Instant at;
    std::variant<Fact, Decision, Boxed<Observation>, Sighting, Commit, Boxed<Approval>, AuditRecord> content;

    /// The entry's content, or null if it is not a `Content`.
    template <class Content>
    const Content* as() const {
        if constexpr (std::same_as<Content, Observation> || std::same_as<Content, Approval>) {
            const auto* box = std::get_if<Boxed<Content>>(&content);
            return box != nullptr ? &box->content() : nullptr;
        } else {
            return std::get_if<Content>(&content);
        }
    }

    template <class Visitor>
    decltype(auto) visit(const Visitor& visitor) const {
        return std::visit([&](const auto& each) -> decltype(auto) { return visitor(unboxed(each)); },
                          content);
    }

    /// The key that entries share if one can replace another.
    std::string subject() const;
    /// The entry's id, or empty for a kind that has none.
    std::string_view id() const;
};

using EntryPointer = std::shared_ptr<const Entry>;

template <class Content>
EntryPointer entryOf(Content content, Instant at) {
    return std::make_shared<const Entry>(Entry{at, std::move(content)});
}

/// Fails if a text is empty, too long or not UTF-8, or if a fact's confidence or id is wrong.
[[nodiscard]] Result<void> requireValid(const Entry& entry);

} // namespace stillgreen
