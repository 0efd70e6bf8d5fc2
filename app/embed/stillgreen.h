#pragma once

/// Stillgreen in process: observe what an action rests on, decide, and run it only if that still
/// holds. This is the one public header. Link to `Stillgreen::stillgreen`.

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace stillgreen {
inline namespace v1 {

/// Thrown for bad input, or a ledger that cannot be used. A stale premise is not an error: it is reported in
/// a Judgement.
class Error : public std::runtime_error {
public:
    Error(std::string code, const std::string& message)
        : std::runtime_error(message), code_(std::move(code)) {}

    /// The same code as `error.code` in the command's JSON, such as `unknown_premise`.
    const std::string& code() const { return code_; }

private:
    std::string code_;
};

/// `Current` says that every premise was checked just now and holds. It does not say that a source
/// is true, or the reasoning sound.
enum class State { Unverifiable, Current, StaleSource, StaleReasoning };

/// What to do about an action whose premises are not current.
enum class OnStale { Block, Replan, RequireApproval, Warn, Allow };

/// The options of `stillgreen observe`, under the same names.
struct ObserveOptions {
    std::vector<std::string> select = {};
    std::string version = {};
    std::optional<std::chrono::milliseconds> maxAge = {};
    std::string by = {};
    std::optional<std::chrono::system_clock::time_point> until = {};
    bool unverifiable = false;
    std::string root = {};
    std::vector<std::string> ignore = {};
    std::string query = {};
    std::vector<std::string> parameters = {};
    bool ordered = false;
    std::string resource = {};
    std::string tool = {};
    std::string arguments = {};
    std::string named = {};
    std::optional<std::chrono::milliseconds> timeout = {};
};

struct Observed {
    std::string reference; ///< `observation:ID`
    /// The exact bytes that were fingerprinted. Use these rather than reading the source again.
    std::string content;
};

struct GuardOptions {
    OnStale policy = OnStale::Block;
    /// The time limit for the whole check; 30 s by default.
    std::optional<std::chrono::milliseconds> budget = {};
};

struct Judgement {
    State state = State::Unverifiable;
    bool ran = false;
    std::vector<std::string> causes;        ///< One sentence for each premise that does not hold.
    std::vector<std::string> toDecideAgain; ///< The labels of the stale decisions.
    std::string approvalId;                 ///< Under `RequireApproval`, the id of the request.
    std::string json;                       ///< The whole result, as the command's `--json` gives it.
};

/// A ledger and the probes that may be used with it. Copies share both, and any thread may use one.
/// Every function may throw an Error.
class Guard {
public:
    /// Returns a source's content, or nothing if it is known to be gone; throws if it cannot tell. It
    /// runs on a thread of its own and is abandoned if it takes too long, so it must own what it uses.
    using Probe = std::function<std::optional<std::string>(const std::string& target)>;

    /// Opens a ledger, given as a file's path or a PostgreSQL URL. The default is the ledger that the
    /// `stillgreen` command uses. $STILLGREEN_SCOPE applies too.
    [[nodiscard]] static Guard open(const std::string& ledger = {});
    /// Opens a ledger that lives in memory and writes nothing to disk.
    [[nodiscard]] static Guard inMemory();

    /// Registers a probe for `observe`. The name must not be that of another probe.
    void addProbe(const std::string& name, Probe probe);

    /// Reads a source and stores its fingerprint. `probe` is `file`, `git`, `http`, `postgres`, `mcp`, or the
    /// name given to `addProbe`.
    Observed observe(const std::string& probe, const std::string& target, const ObserveOptions& options = {});

    /// `addFact` and `decide` return a reference to what they recorded, for use as a premise.
    std::string addFact(const std::string& subject, const std::string& predicate, const std::string& object,
                        double confidence = 1);
    std::string decide(const std::string& label, const std::string& content,
                       const std::vector<std::string>& premises);
    /// Retracts a fact or an observation, or retires a decision.
    void withdraw(const std::string& reference);

    [[nodiscard]] Judgement check(const std::vector<std::string>& references);

    /// Checks, writes the ruling to the audit, and only then calls `action`, if the policy lets it.
    /// `description` names the action and its arguments, for the audit and for an approval. What
    /// `action` throws passes through, and is audited as exit status 1.
    Judgement runIfCurrent(const std::vector<std::string>& references, const std::string& description,
                           const std::function<void()>& action, const GuardOptions& options = {});

    void approve(const std::string& approvalId);

    /// The audit trail, with each entry as a line of JSON, oldest first.
    [[nodiscard]] std::vector<std::string> audit() const;

private:
    struct Parts;

    explicit Guard(std::shared_ptr<Parts> parts) : parts_(std::move(parts)) {}

    std::shared_ptr<Parts> parts_;
};

} // namespace v1
} // namespace stillgreen
