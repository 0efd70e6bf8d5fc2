#pragma once

#include "app/present/report.h"
#include "app/present/times.h"
#include "app/workspace/follower.h"
#include "app/workspace/lane_selector.h"

#include <map>

namespace stillgreen {

inline constexpr int exitFine = 0;
inline constexpr int exitAttention = 1;
inline constexpr int exitProblem = 2;
inline constexpr int exitUnverified = 3;
inline constexpr int exitBlocked = 75;

/// One invocation of an operation, from the command line or from a server's client: its arguments as
/// typed values, and the way to answer it. An argument is known by its parameter's `id`.
class Call {
public:
    using Values = std::map<std::string, std::vector<std::string>, std::less<>>;

    Call(const Call&) = delete;
    Call& operator=(const Call&) = delete;
    virtual ~Call() = default;

    /// `mcp` or `rest` for a server's client, and otherwise empty.
    virtual std::string_view via() const { return {}; }
    /// Whether it came over MCP or HTTP, so that it may do only what such callers may.
    bool isRemote() const { return !via().empty(); }
    /// For a remote call, the folders that its server's `--root` lets it observe.
    virtual std::vector<std::string> grantedRoots() const { return {}; }
    /// Whether a person is reading the answer on a terminal, so that it may be folded.
    virtual bool isOnTerminal() const { return false; }

    /// Whether other users of the machine can read its arguments, as they can a command line.
    virtual bool hasVisibleArguments() const { return true; }

    bool has(std::string_view name) const { return values_.contains(name); }

    /// Each is empty when the argument was not given.
    std::string text(std::string_view name) const;
    std::vector<std::string> list(std::string_view name) const;
    [[nodiscard]] Result<std::optional<Instant>> instant(std::string_view name) const;
    [[nodiscard]] Result<std::optional<Duration>> duration(std::string_view name) const;
    [[nodiscard]] Result<std::optional<std::int64_t>> integer(std::string_view name, std::int64_t least,
                                                              std::int64_t most) const;
    [[nodiscard]] Result<std::vector<std::int64_t>> integers(std::string_view name, std::int64_t least,
                                                             std::int64_t most) const;

    template <Named Enum>
    [[nodiscard]] Result<Enum> choice(std::string_view name, Enum otherwise) const {
        if (!has(name))
            return otherwise;
        return indexIn(name, allNames<Enum>).map([](std::size_t index) { return static_cast<Enum>(index); });
    }

    /// What follows `--`, for a command that runs a program.
    const std::vector<std::string>& program() const { return program_; }

    Instant now() const { return reading_.now; }
    std::optional<Instant> asOf() const { return asOf_; }
    Format format() const { return format_; }
    const ReadOptions& reading() const { return reading_; }
    /// The same with the flags for other systems' files, for a command that takes those.
    [[nodiscard]] Result<ReadOptions> importing() const;
    Zone zone() const { return reading_.zone.value_or(Zone()); }

    /// The instant at which `workspace` is to be judged, and the zone to speak in.
    Times timesFor(const Workspace& workspace) const { return {workspace.instant(asOf_, now()), zone()}; }

    virtual Ledger ledger() const = 0;
    /// The same, inside `--scope`. A caller cannot leave the scope that its server was started in.
    [[nodiscard]] Result<Ledger> scopedLedger() const;

    /// A server's live view of what the operation reads. Null on the command line. Throws a Refusal.
    virtual Follower* follower() const { return nullptr; }

    /// What a server follows; else the files that the argument `name` gives; else the ledger.
    [[nodiscard]] Result<Workspace> workspace(std::string_view name = "FILE") const;

    [[nodiscard]] Result<Workspace> scopedWorkspace() const;

    /// Gives `work` a server's indexer, or one for this call alone. `work` may be run twice, so it must have
    /// no effect but its result.
    template <class Work>
    [[nodiscard]] auto withIndexer(const Work& work) const -> std::invoke_result_t<Work, Indexer&> {
        if (Follower* const followed = TRY(catching([&] { return follower(); })))
            return work(followed->indexer());
        ReadOptions options = TRY(importing());
        options.judgedAt = asOf_;
        return Indexer::once(options, work);
    }

    /// What `--lane`, `--tag` and `--owner` say.
    LaneSelector selector() const { return {list("--lane"), list("--tag"), list("--owner")}; }

    /// When something that is being recorded happened: `--at`, else `--as-of`, else now.
    [[nodiscard]] Result<Instant> happenedAt() const;

    /// Writes the report in the format asked for, and passes `exitStatus` on.
    [[nodiscard]] Result<int> answer(const Report& report, int exitStatus = exitFine) const;

    /// Answers with text that is no report. For a remote call it has to be one JSON document.
    [[nodiscard]] virtual Result<void> write(std::string_view text) const = 0;

    /// These go to the person at the terminal. A remote caller gets none of them.
    virtual void remark(const Page& /*page*/) const {}
    virtual void remark(std::string_view text) const;
    void remarkAll(const std::vector<std::string>& lines) const;
    virtual Progress progress() const { return {}; }

    /// Shows `page` and asks, if there is somebody to ask. Otherwise making the call was the answer.
    virtual bool confirm(const Page& /*page*/, std::string_view /*question*/) const { return true; }

protected:
    /// Reads the clock.
    Call(Values values, std::vector<std::string> program, ReadOptions reading);

    [[nodiscard]] virtual Result<void> show(const Report& report) const = 0;

    /// Checks and takes in the options that every command has.
    [[nodiscard]] Result<void> readGlobalOptions();
    void judgeAt(std::optional<Instant> asOf) { asOf_ = asOf; }
    /// For a front end that keeps a clock of its own.
    void setNow(Instant now) { reading_.now = now; }

private:
    [[nodiscard]] Result<std::size_t> indexIn(std::string_view name,
                                              std::span<const std::string_view> choices) const;

    Values values_;
    std::vector<std::string> program_;
    ReadOptions reading_;
    std::optional<Instant> asOf_;
    Format format_ = Format::Json;
};

} // namespace stillgreen
