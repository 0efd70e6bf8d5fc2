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

/// Bad input, or a ledger that cannot be used. A stale premise is an answer, and never this.
class Error : public std::runtime_error {
public:
    Error(std::string code, const std::string& message)
        : std::runtime_error(message), code_(std::move(code)) {}

    /// As `error.code` in the command's JSON, such as `unknown_premise`.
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
    std::string content;   ///< The very bytes that were fingerprinted. Act on these.
};

struct GuardOptions {
    OnStale policy = OnStale::Block;
    std::optional<std::chrono::milliseconds> budget = {}; ///< For all of the checking; 30 s by default.
};

struct Judgement {
    State state = State::Unverifiable;
    bool ran = false;
    std::vector<std::string> causes;        ///< A sentence for each.
    std::vector<std::string> toDecideAgain; ///< The labels of the stale decisions.
    std::string approvalId;                 ///< Of the request, under `RequireApproval`.
    std::string json;                       ///< All of it, as the command's `--json` gives it.
};

/// A ledger and the probes that may be used with it. Copies share both, and any thread may use one.
/// Every function may throw an Error.
class Guard {
public:
    /// Returns a source's content, or nothing if it is known to be gone; throws if it cannot tell. It
    /// runs on a thread of its own and is abandoned if it takes too long, so it must own what it uses.
    using Probe = std::function<std::optional<std::string>(const std::string& target)>;

    /// A file or a PostgreSQL URL. By default, the ledger that the command uses. It follows
    /// $STILLGREEN_SCOPE too.
    [[nodiscard]] static Guard open(const std::string& ledger = {});
    /// Writes nothing to disk.
    [[nodiscard]] static Guard inMemory();

    /// The name must not be that of another probe.
    void addProbe(const std::string& name, Probe probe);

    /// `probe` is `file`, `git`, `http`, `postgres`, `mcp`, or one that was added.
    Observed observe(const std::string& probe, const std::string& target, const ObserveOptions& options = {});

    /// Each returns a reference to what it recorded.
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

    /// Each entry as a line of JSON, oldest first.
    [[nodiscard]] std::vector<std::string> audit() const;

private:
    struct Parts;

    explicit Guard(std::shared_ptr<Parts> parts) : parts_(std::move(parts)) {}

    std::shared_ptr<Parts> parts_;
};

} // namespace v1
} // namespace stillgreen
