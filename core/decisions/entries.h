#pragma once

#include "core/base/result.h"
#include "core/decisions/finding.h"
#include "core/decisions/premise.h"
#include "core/decisions/probe_definition.h"

#include <memory>
#include <variant>

namespace stillgreen {

/// What a ledger holds about decisions. Of the entries about one thing, the last stands.

struct Fact {
    std::string id;
    std::string subject;
    std::string predicate;
    std::string object;
    double confidence = 1;
    bool also = false; ///< It stands beside the other objects of its subject and predicate.
    bool retracted = false;

    std::string ownId() const { return shortHash(subject + '|' + predicate + '|' + object); }
    std::string sentence() const { return subject + ' ' + predicate + ' ' + object; }
};

struct Decision {
    std::string id; ///< Its version: the same label, content and premises give the same.
    std::string label;
    std::string content;
    std::vector<Premise> premises;
    bool retired = false;
    Instant until = never; ///< After this it is retired by itself. It is no part of its version.

    bool hasEndedBy(Instant now) const { return retired || until < now; }
    std::string ownId() const;
};

/// How a source stood when it was read.
struct Observation {
    std::string id;
    Instant observedAt;
    ProbeDefinition definition;
    std::string fingerprint;
    std::string summary;                 ///< For people. It never quotes the source unasked.
    std::vector<std::string> signatures; ///< One for each user who trusts it.
    bool retracted = false;
};

/// What a probe last answered for an observation.
struct Sighting {
    std::string observation;
    Answer answer = Answer::Indeterminate;
    std::optional<Instant> changedAt; ///< When a change was first seen, unless it has been undone.
};

/// Names the facts and decisions between the previous commit and itself.
struct Commit {
    std::string id;
    std::string message;
    std::string parent;
};

/// Leave for one action to run once, although its premises are not current.
struct Approval {
    enum class Stage { Pending, Granted, Used, Denied };

    std::string id;
    std::string binding; ///< Stands for the action, its folder, and what its check found.
    Stage stage = Stage::Pending;
    std::string action; ///< Redacted.
    std::string folder;
    std::vector<std::string> causes;
    std::string by;
    Instant until = never;
};

constexpr auto namesOf(Approval::Stage /*tag*/) {
    return nameList("pending", "granted", "used", "denied");
}

enum class AuditEvent { Observation, Trust, Check, Policy, Approval, Start, Exit, Agent, Checkpoint };

constexpr auto namesOf(AuditEvent /*tag*/) {
    return nameList("observation", "trust", "check", "policy", "approval", "start", "exit", "agent",
                    "checkpoint");
}

/// A link of the audit's chain.
struct AuditRecord {
    std::int64_t number = 0; ///< From 1.
    AuditEvent event = AuditEvent::Check;
    std::string details; ///< A JSON object, in canonical form.
    std::string previous;
    std::string hash;
};

/// Keeps a large and rare kind of entry apart, so that the many facts and decisions are not as large as it.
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

    /// Null if it holds something else.
    template <class Content>
    const Content* as() const {
        if constexpr (std::same_as<Content, Observation> || std::same_as<Content, Approval>)
            return std::holds_alternative<Boxed<Content>>(content)
                       ? &unboxed(std::get<Boxed<Content>>(content))
                       : nullptr;
        else
            return std::get_if<Content>(&content);
    }

    template <class Visitor>
    decltype(auto) visit(const Visitor& visitor) const {
        return std::visit([&](const auto& each) -> decltype(auto) { return visitor(unboxed(each)); },
                          content);
    }

    /// Shared by the entries that can supersede one another.
    std::string subject() const;
    /// Empty for the kinds that have none.
    std::string_view id() const;
};

using EntryPointer = std::shared_ptr<const Entry>;

template <class Content>
EntryPointer entryOf(Content content, Instant at) {
    return std::make_shared<const Entry>(Entry{at, std::move(content)});
}

/// Refuses what could not be stored faithfully, or contradicts itself.
[[nodiscard]] Result<void> requireValid(const Entry& entry);

} // namespace stillgreen
