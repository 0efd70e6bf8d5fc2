#include "app/decisions/references.h"

#include "app/decisions/ledger_premises.h"
#include "core/base/redaction.h"
#include "core/base/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace stillgreen {
namespace {

constexpr std::size_t shortestPrefix = 4;

bool mayBe(const Premise& written, PremiseKind kind) {
    return written.kind == kind || written.kind == PremiseKind::Unknown;
}

/// Whole names first. Only if there is none does it count as a prefix.
Result<Premise> choose(const Premise& written, std::vector<Premise> candidates,
                       const EntryState& entryState) {
    if (const Entry* decision = entryState.decision(written.id);
        decision != nullptr && mayBe(written, PremiseKind::Decision))
        candidates.push_back({PremiseKind::Decision, written.id, std::string(decision->id())});
    if (candidates.empty() && written.id.size() >= shortestPrefix)
        std::ranges::copy_if(entryState.withIdPrefix(written.id), std::back_inserter(candidates),
                             [&](const Premise& each) { return mayBe(written, each.kind); });
    if (candidates.size() <= 1)
        return candidates.empty() ? written : candidates.front();
    std::vector<std::string> names;
    std::ranges::transform(candidates, std::back_inserter(names), &Premise::reference);
    return fail(ProblemCode::Usage,
                fmt::format("{} could mean {}", inQuotes(written.reference()), listed(names, "or")),
                "Write the one that you mean in full.");
}

} // namespace

Result<Premise> resolveEntry(const std::string& reference, const EntryState& entryState) {
    return choose(Premise::fromReference(reference), {}, entryState);
}

Result<Premise> resolve(const std::string& reference, const EntryState& entryState,
                        const Workspace& workspace, Instant now) {
    const Premise written = Premise::fromReference(reference);
    std::vector<Premise> candidates;
    if (written.kind == PremiseKind::Unknown &&
        TRY(lanesAt(workspace, {written.id}, now, now))->lane(written.id) != nullptr)
        candidates.push_back({PremiseKind::Lane, written.id});
    if (mayBe(written, PremiseKind::Record)) {
        const auto records = TRY(workspace.records());
        if (const Record* record = records->find(written.id))
            candidates.push_back({PremiseKind::Record, written.id, versionOf(*record)});
    }
    return choose(written, std::move(candidates), entryState);
}

std::string storableReference(const Premise& premise) {
    return premise.kind == PremiseKind::Unknown ? redacted(premise.id) : premise.reference();
}

} // namespace stillgreen
