#include "app/embed/stillgreen.h"

#include "app/decisions/audit_trail.h"
#include "app/decisions/deciding.h"
#include "app/decisions/guarding.h"
#include "app/decisions/reports.h"
#include "app/decisions/words.h"
#include "core/base/folders.h"
#include "core/base/text.h"
#include "core/base/transformed.h"
#include "core/events/event_kinds.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <openssl/crypto.h>

#include <mutex>

namespace stillgreen {
namespace {

// The public enums repeat ours in their order, so that the header needs no other.
static_assert(static_cast<int>(State::Current) == static_cast<int>(Freshness::Current) &&
              static_cast<int>(State::StaleReasoning) == static_cast<int>(Freshness::StaleReasoning));
static_assert(static_cast<int>(OnStale::RequireApproval) == static_cast<int>(Policy::RequireApproval) &&
              static_cast<int>(OnStale::Allow) == static_cast<int>(Policy::Allow));

[[noreturn]] void throwError(const Problem& problem) {
    throw Error(std::string(nameOf(problem.code)), describe(problem));
}

template <class Value>
Value orThrow(Result<Value> result) {
    if (!result)
        throwError(result.error());
    return orRefuse(std::move(result));
}

Judgement judgementOf(const CheckResult& checked, Freshness state, const Report& told) {
    return {static_cast<State>(state), false, causesInWords(checked.causes(), checked.times),
            checked.toDecideAgain,     {},    json::compact(told.json())};
}

} // namespace

struct Guard::Parts {
    explicit Parts(Ledger opened) : ledger(std::move(opened)) {
        // OpenSSL ordinarily frees its state as the process exits, when a probe or a connection that timed
        // out may still be using it. Our own programs avoid that with `exitSafely`, which a host does not
        // call.
        OPENSSL_init_crypto(OPENSSL_INIT_NO_ATEXIT, nullptr);
    }

    CheckOptions options() {
        const std::scoped_lock lock(mutex);
        return {.now = clockNow(), .extraProbes = probes};
    }

    const Ledger ledger;
    std::mutex mutex;
    std::map<std::string, probes::Probe> probes;
};

Guard Guard::open(const std::string& ledger) {
    return Guard(
        std::make_shared<Parts>(orThrow(Ledger(ledger).inScope(environmentValue("STILLGREEN_SCOPE")))));
}

Guard Guard::inMemory() {
    return Guard(std::make_shared<Parts>(Ledger::inMemory()));
}

void Guard::addProbe(const std::string& name, Probe probe) {
    const std::scoped_lock lock(parts_->mutex);
    if (name.empty() || probes::builtInProbes().contains(name) || parts_->probes.contains(name))
        throwError({ProblemCode::Usage,
                    fmt::format("a probe cannot be called {}: the name is taken or empty", inQuotes(name))});
    parts_->probes[name] = [probe = std::move(probe)](const probes::Request& request) -> probes::ProbeResult {
        const std::optional<std::string> content = probe(request.definition.target);
        return {.bytes = content.value_or(""),
                .summary = content ? counted(content->size(), "byte") : "not there",
                .gone = !content};
    };
}

Observed Guard::observe(const std::string& probe, const std::string& target, const ObserveOptions& options) {
    ProbeDefinition definition{probe,
                               target,
                               options.root,
                               options.ignore,
                               false,
                               {},
                               options.named,
                               options.query,
                               options.parameters,
                               options.ordered,
                               options.resource,
                               options.tool,
                               options.arguments,
                               options.unverifiable ? Strategy::Unverifiable : Strategy::Exact,
                               options.select,
                               options.version,
                               options.maxAge,
                               options.by};
    definition.until = options.until ? std::chrono::floor<Duration>(*options.until) : never;
    definition.timeout = options.timeout.value_or(definition.timeout);
    auto [observation, bytes] =
        orThrow(stillgreen::observe(parts_->ledger, std::move(definition), parts_->options()));
    return {Premise{PremiseKind::Observation, observation.id}.reference(), std::move(bytes)};
}

std::string Guard::addFact(const std::string& subject, const std::string& predicate,
                           const std::string& object, double confidence) {
    const StoredEntry noted = orThrow(
        stillgreen::addFact(parts_->ledger, {{}, subject, predicate, object, confidence}, clockNow()));
    return Premise{PremiseKind::Fact, std::string(noted.entry.id())}.reference();
}

std::string Guard::decide(const std::string& label, const std::string& content,
                          const std::vector<std::string>& premises) {
    orThrow(stillgreen::decide(parts_->ledger, {label, content, premises}, parts_->options()));
    return Premise{PremiseKind::Decision, label}.reference();
}

void Guard::withdraw(const std::string& reference) {
    orThrow(stillgreen::withdraw(parts_->ledger, reference, PremiseKind::Unknown, clockNow()));
}

Judgement Guard::check(const std::vector<std::string>& references) {
    if (references.empty())
        throwError({ProblemCode::Usage, "a check needs at least one premise"});
    const CheckResult checked =
        orThrow(stillgreen::check(Workspace::of(parts_->ledger), references, parts_->options()));
    return judgementOf(checked, checked.state(), report(checked));
}

Judgement Guard::runIfCurrent(const std::vector<std::string>& references, const std::string& description,
                              const std::function<void()>& action, const GuardOptions& options) {
    CheckOptions checking = parts_->options();
    checking.budget = options.budget.value_or(checking.budget);
    Ruling ruling = orThrow(
        rule(parts_->ledger, {references, static_cast<Policy>(options.policy), {description}}, checking));
    if (ruling.allowed) {
        try {
            action();
        } catch (...) {
            std::ignore = recordExit(parts_->ledger, ruling, 1, clockNow());
            throw;
        }
        // The action has run. Throwing now would make the caller think that it had not.
        if (const Result<void> recorded = recordExit(parts_->ledger, ruling, 0, clockNow()); !recorded)
            ruling.checked.warnings.push_back("its end is not in the audit: " + describe(recorded.error()));
    }
    Judgement judgement = judgementOf(ruling.checked, ruling.state(), report(ruling));
    judgement.ran = ruling.allowed;
    if (ruling.approval)
        judgement.approvalId = ruling.approval->id;
    if (ruling.failure)
        judgement.causes.push_back(describe(*ruling.failure));
    return judgement;
}

void Guard::approve(const std::string& approvalId) {
    orThrow(stillgreen::approve(parts_->ledger, approvalId, approvalValidity, clockNow()));
}

std::vector<std::string> Guard::audit() const {
    const AuditTrail trail = orThrow(auditOf(Workspace::of(parts_->ledger)));
    return transformed(trail.entries, [](const EntryPointer& entry) { return eventLine(entry); });
}

} // namespace stillgreen
