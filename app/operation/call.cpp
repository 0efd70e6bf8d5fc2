#include "app/operation/call.h"

#include "app/workspace/origin.h"
#include "app/workspace/reading_flags.h"
#include "core/base/encoding.h"
#include "core/base/text.h"
#include "core/time/duration.h"

#include <fmt/format.h>

#include <algorithm>

namespace stillgreen {
namespace {

Failure badValue(std::string_view name, Problem problem) {
    if (problem.code == ProblemCode::Schema)
        problem.code = ProblemCode::Usage;
    return fail(atPath(std::move(problem), name));
}

template <class Value>
Result<std::optional<Value>> given(std::string_view name, Result<Value> parsed) {
    if (!parsed)
        return badValue(name, parsed.error());
    return *parsed;
}

} // namespace

Call::Call(Values values, std::vector<std::string> program, ReadOptions reading)
    : values_(std::move(values)), program_(std::move(program)), reading_(std::move(reading)) {
    reading_.now = clockNow();
}

Result<void> Call::readGlobalOptions() {
    if (has("--tz"))
        reading_.zone = TRY(given("--tz", zoneCalled(text("--tz"))));
    reading_.encoding = text("--encoding");
    if (const Result<void> known =
            has("--encoding") ? requireKnownEncoding(reading_.encoding) : Result<void>();
        !known)
        return badValue("--encoding", known.error());
    asOf_ = TRY(instant("--as-of"));
    format_ = TRY(choice("--format", Format::Text));
    if (has("--json"))
        format_ = Format::Json;
    return {};
}

std::string Call::text(std::string_view name) const {
    return has(name) ? list(name).back() : std::string();
}

std::vector<std::string> Call::list(std::string_view name) const {
    const auto found = values_.find(name);
    return found != values_.end() ? found->second : std::vector<std::string>();
}

Result<std::optional<Instant>> Call::instant(std::string_view name) const {
    if (!has(name))
        return std::nullopt;
    return text(name) == "now" ? now() : given(name, parseInstant(text(name), reading_.assumedZone()));
}

Result<std::optional<Duration>> Call::duration(std::string_view name) const {
    if (!has(name))
        return std::nullopt;
    return given(name, parseDuration(text(name)));
}

Result<std::optional<std::int64_t>> Call::integer(std::string_view name, std::int64_t least,
                                                  std::int64_t most) const {
    const std::vector<std::int64_t> numbers = TRY(integers(name, least, most));
    return numbers.empty() ? std::nullopt : std::optional(numbers.back());
}

Result<std::vector<std::int64_t>> Call::integers(std::string_view name, std::int64_t least,
                                                 std::int64_t most) const {
    std::vector<std::int64_t> numbers;
    for (const std::string& written : list(name)) {
        const auto number = parseInteger(written);
        if (!number || *number < least || *number > most)
            return badValue(name, {.message = fmt::format("expected a whole number from {} to {}, found {}",
                                                          least, most, inQuotes(written))});
        numbers.push_back(*number);
    }
    return numbers;
}

Result<std::size_t> Call::indexIn(std::string_view name, std::span<const std::string_view> choices) const {
    return *TRY(given(name, positionAmong(choices, text(name))));
}

Result<ReadOptions> Call::importing() const {
    return withReadingFlags(reading_, values_);
}

Result<Workspace> Call::workspace(std::string_view name) const {
    if (Follower* const followed = TRY(catching([&] { return follower(); })))
        return followed->workspace();
    if (!has(name))
        return Workspace::of(ledger());
    ReadOptions options = TRY(importing());
    options.judgedAt = asOf_;
    // Asking a single table for a single lane names it, if the table does not.
    if (const auto lanes = values_.find("--lane"); lanes != values_.end() && lanes->second.size() == 1 &&
                                                   !isLanePattern(lanes->second.front()) &&
                                                   list(name).size() == 1)
        options.lane = lanes->second.front();
    return Origin::ofPaths(list(name)).open(options);
}

Result<Ledger> Call::scopedLedger() const {
    const Ledger own = ledger();
    if (!has("--scope"))
        return own;
    if (!own.scope().empty() && own.scope() != text("--scope"))
        return fail(ProblemCode::Forbidden, "this server keeps to the scope " + inQuotes(own.scope()),
                    "Leave `scope` out.");
    return own.inScope(text("--scope"));
}

Result<Workspace> Call::scopedWorkspace() const {
    return TRY(workspace()).inScope(TRY(scopedLedger()).scope());
}

Result<Instant> Call::happenedAt() const {
    return TRY(instant("--at")).value_or(asOf_.value_or(now()));
}

Result<int> Call::answer(const Report& report, int exitStatus) const {
    TRY(show(report));
    return exitStatus;
}

void Call::remark(std::string_view text) const {
    remark(Page().line(Line("stillgreen: ", Tone::Muted).add(text)));
}

void Call::remarkAll(const std::vector<std::string>& lines) const {
    for (const std::string& line : lines)
        remark(line);
}

} // namespace stillgreen
