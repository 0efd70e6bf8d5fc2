#pragma once

#include "app/present/times.h"
#include "app/workspace/workspace.h"
#include "core/decisions/graph.h"
#include "core/probes/prober.h"

/// The `decisions` module stores facts, observations and decisions, checks whether their premises still hold
/// (this file), and guards actions with that check (guarding.h). It reads the ledger and runs the probes. The
/// rules themselves are in core/decisions.
namespace stillgreen {

/// What a server's caller has found on its own machine: of observations, records' files and `absent:PATH`.
using CallerFindings = std::map<Premise, Finding>;

/// The probe of a source that a function in a Python program reads. Only that program can read it again.
inline constexpr std::string_view readerProbe = "python";

/// What such a function returned.
struct ReaderResult {
    Result<probes::ProbeResult> probed;
    Duration took{0};
};

/// By the id of the observation.
using ReaderResults = std::map<std::string, ReaderResult>;

struct CheckOptions {
    static constexpr std::size_t maxWorkers = 64;

    Instant now;
    /// Check as of this instant instead of now. No source is probed then, since a probe sees only the
    /// present.
    std::optional<Instant> asOf;
    Zone zone;
    bool offline = false;
    /// When offline, report a source as changed if its last probe found it changed.
    bool keepsLastChange = false;
    bool readsDocuments = false; ///< When offline, still compare each record with its file.
    bool thisSlot = false;       ///< A lane holds only once its latest due time has been served.
    Duration budget = std::chrono::seconds(30);
    std::size_t workers = probes::Prober::defaultWorkers;
    /// Set only for a caller over MCP or HTTP: the folders that the server lets it read, in addition to those
    /// in config.yaml.
    std::optional<std::vector<std::string>> callerRoots;
    std::map<std::string, probes::Probe> extraProbes;
    /// Findings to use instead of probing again. One is dropped if the ledger has recorded a different answer
    /// since `alreadyProbedAt`.
    std::map<Premise, Finding> alreadyProbed;
    Instant alreadyProbedAt = never;
    /// If set, no source and no file is read, and these findings stand in for them. Whatever the ledger can
    /// answer is still judged from the ledger.
    std::optional<CallerFindings> callerFindings;
    bool mayRecord = true; ///< If false, `check` stores nothing, and says so in a warning.
    std::string runId;     ///< The caller's name for its run or request, for the audit. May be empty.
    /// Given the ids of the `readerProbe` observations that a check has reached, it returns the results for
    /// those that the caller can read. The others are unverifiable. If it fails, so does the check.
    std::function<Result<ReaderResults>(const std::vector<std::string>& observations)> askReaders;
    std::stop_token cancelled; ///< Once it is triggered, a check or a reading of a source fails at once.

    /// The premise's entry in `callerFindings`, which must be set. Without one, it was not checked.
    Finding callerFindingFor(const Premise& premise) const;
};

/// The state of the premises that were checked, and of everything that they rest on.
struct CheckResult {
    Times times;
    std::shared_ptr<const EntryState> entryState;
    /// The premises that were checked. A check of every decision omits those that rest only on live facts,
    /// which are certain to be current.
    std::vector<Premise> asked;
    std::vector<PremiseStatus> troubled; ///< Those of `asked` that are not current.
    /// The finding for each lane, record and observation that the check reached.
    std::map<Premise, Finding> findings;
    std::vector<Premise> decisions; ///< The decisions that the check reached.
    std::vector<std::string> toDecideAgain;
    std::vector<std::string> warnings;
    std::string runId; ///< As in the check's options.

    Freshness state() const;
    /// When time alone would next change the result. A probed source may change at any moment, so if one was
    /// probed this is the instant of the check.
    Instant holdsUntil() const;
    std::vector<Cause> causes() const;
    /// `findings`, together with the finding of each cause that it lacks, such as a retracted fact.
    std::map<Premise, Finding> findingsAndCauses() const;
    /// The findings for which a probe ran.
    std::map<Premise, Finding> probed() const;
    /// The findings that a server cannot make for itself.
    CallerFindings forServer() const;
};

/// Reads a source to make a new observation, within the caller's permissions. Stores nothing.
[[nodiscard]] Result<probes::Prober::Observed> readSource(const Ledger* ledger, ProbeDefinition definition,
                                                          const CheckOptions& options);

[[nodiscard]] probes::Prober proberFor(const Ledger* ledger, const CheckOptions& options);

/// Checks `references`, or every decision if there are none, and stores nothing. Sources are probed first and
/// the ledger is read last, so that the quick read is also the most recent.
[[nodiscard]] Result<CheckResult> examine(const Workspace& workspace, std::span<const std::string> references,
                                          const CheckOptions& options);

/// Notes in the audit that a check was made, and what each probe answered.
void recordCheck(EntryStore& entries, const CheckResult& checked, bool ofEveryDecision = false);

/// Calls `examine` and then `recordCheck`. If the ledger cannot be written, the result gets a warning. A
/// check of every decision is recorded only if it probed something.
[[nodiscard]] Result<CheckResult> check(const Workspace& workspace, std::span<const std::string> references,
                                        const CheckOptions& options);

} // namespace stillgreen
