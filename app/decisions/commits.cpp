#include "app/decisions/commits.h"

#include "app/present/phrases.h"
#include "core/base/text.h"
#include "core/ledger/entry_store.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

namespace stillgreen {
namespace {

bool isCommit(const EntryPointer& entry) {
    return entry->as<Commit>() != nullptr;
}

std::vector<const Entry*> liveIn(const EntryState& entryState) {
    std::vector<const Entry*> live = entryState.liveFacts();
    std::ranges::copy(entryState.liveDecisions(), std::back_inserter(live));
    return live;
}

std::vector<Entry> onlyIn(const EntryState& one, const EntryState& other) {
    std::vector<Entry> entries;
    for (const Entry* entry : liveIn(one)) {
        Premise premise{PremiseKind::Fact, std::string(entry->id())};
        if (const auto* decision = entry->as<Decision>())
            premise = {PremiseKind::Decision, decision->label, decision->id};
        if (!other.stands(premise))
            entries.push_back(*entry);
    }
    return entries;
}

Result<std::vector<EntryPointer>> committableEntries(const Workspace& workspace) {
    return workspace.entries([](EntryStore& store) {
        return store.ofKinds({EventKind::Fact, EventKind::Decision, EventKind::Commit});
    });
}

/// Replays the entries before the commit with that id, or all of them if there is no such commit.
EntryState stateUpTo(const std::vector<EntryPointer>& entries, std::string_view id) {
    const auto isIt = [&](const EntryPointer& entry) { return isCommit(entry) && entry->id() == id; };
    return EntryState({entries.begin(), std::ranges::find_if(entries, isIt)});
}

} // namespace

Result<Entry> commit(const Ledger& ledger, const std::string& message, Instant now) {
    // This fails for a ledger that does not exist, which opening it to write would create.
    TRY(ledger.requireReadable());
    Entry made;
    TRY(ledger.writeEntries([&](EntryStore& entries) {
        const auto [head, hasChanges] = entries.head();
        if (!hasChanges)
            throw Refusal({.code = ProblemCode::NothingFound,
                           .message = "there is nothing to commit",
                           .help = "No fact or decision has changed since the last commit."});
        const std::string parent = textIfAny(head, &Entry::id);
        made =
            entries.add({now, Commit{shortHash(fmt::format("{}|{}|{}", parent, formatInstant(now), message)),
                                     message, parent}});
    }));
    return made;
}

Result<CommitLog> commitLog(const Workspace& workspace, std::size_t most) {
    CommitLog log;
    log.commits =
        TRY(workspace.entries([&](EntryStore& entries) { return entries.last(EventKind::Commit, most); }));
    std::erase_if(log.commits, std::not_fn(isCommit));
    std::ranges::reverse(log.commits);
    log.commits.resize(std::min(most, log.commits.size()));
    return log;
}

Result<EntryPointer> commitCalled(const Workspace& workspace, const std::string& name) {
    std::vector<EntryPointer> commits = TRY(commitLog(workspace, std::numeric_limits<int>::max())).commits;
    std::int64_t back = name == "HEAD" ? 0 : -1;
    if (name.starts_with("HEAD~"))
        back = parseInteger(name.substr(5)).value_or(-1);
    if (back >= 0 && back < std::ssize(commits))
        return commits[back];
    std::erase_if(commits, [&](const EntryPointer& entry) { return !entry->id().starts_with(name); });
    if (commits.size() == 1)
        return commits.front();
    const std::string help = "`stillgreen log` lists them.";
    if (commits.empty())
        return fail(ProblemCode::NotFound, "there is no commit " + inQuotes(name), help);
    return fail(ProblemCode::Usage, "several commits begin with " + inQuotes(name), help);
}

Result<EntryState> stateAtCommit(const Workspace& workspace, std::string_view id) {
    return stateUpTo(TRY(committableEntries(workspace)), id);
}

Result<Changes> changesBetween(const Workspace& workspace, const std::string& from, const std::string& to) {
    Changes changes;
    if (!from.empty())
        changes.from = TRY(commitCalled(workspace, from))->id();
    if (!to.empty())
        changes.to = TRY(commitCalled(workspace, to))->id();
    const std::vector<EntryPointer> entries = TRY(committableEntries(workspace));
    if (const auto last = std::find_if(entries.rbegin(), entries.rend(), isCommit);
        from.empty() && last != entries.rend())
        changes.from = (*last)->id();

    const EntryState before = changes.from.empty() ? EntryState() : stateUpTo(entries, changes.from);
    const EntryState after = stateUpTo(entries, changes.to);
    changes.added = onlyIn(after, before);
    changes.removed = onlyIn(before, after);
    return changes;
}

} // namespace stillgreen
