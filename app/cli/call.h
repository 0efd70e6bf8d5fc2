#pragma once

#include "app/cli/streams.h"
#include "app/lanes/status.h"

#include <map>

namespace stillgreen::cli {

inline constexpr int exitFine = 0;
inline constexpr int exitAttention = 1;
inline constexpr int exitProblem = 2;
inline constexpr int exitUnverified = 3;
inline constexpr int exitBlocked = 75;

[[nodiscard]] int exitStatusOf(Standing standing);

/// One invocation of a command: its arguments as typed values, and the way to answer it. An
/// argument is known by its long name, such as `--output` or `FILE`.
class Call {
public:
    using Values = std::map<std::string, std::vector<std::string>, std::less<>>;

    /// Reads the clock, and checks the options that every command has.
    [[nodiscard]] static Result<Call> from(Values values, std::vector<std::string> program);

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
    StatusQuery statusQuery() const { return {asOf_, now(), list("--lane"), zone()}; }

    /// The instant at which `workspace` is to be judged, and the zone to speak in.
    Times timesFor(const Workspace& workspace) const { return {workspace.instant(asOf_, now()), zone()}; }

    Ledger ledger() const { return Ledger(text("--db")); }

    /// The files that the argument `name` gives, or the ledger if there are none.
    [[nodiscard]] Result<Workspace> workspace(std::string_view name = "FILE") const;

    /// When something that is being recorded happened: `--at`, else `--as-of`, else now.
    [[nodiscard]] Result<Instant> happenedAt() const;

    /// Writes the report in the format asked for, and passes `exitStatus` on.
    [[nodiscard]] Result<int> answer(const Report& report, int exitStatus = exitFine) const;

    /// Stores one event in the ledger, and answers with that.
    [[nodiscard]] Result<int> record(const Event& event) const;

private:
    [[nodiscard]] Result<std::size_t> indexIn(std::string_view name,
                                              std::span<const std::string_view> choices) const;

    Values values_;
    std::vector<std::string> program_;
    ReadOptions reading_;
    std::optional<Instant> asOf_;
    Format format_ = Format::Text;
};

} // namespace stillgreen::cli
