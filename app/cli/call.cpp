#include "app/cli/call.h"

#include "app/lanes/recording.h"
#include "app/workspace/origin.h"
#include "app/workspace/reading_flags.h"
#include "core/base/encoding.h"
#include "core/base/text.h"
#include "core/time/duration.h"

#include <fmt/format.h>

#include <algorithm>

namespace stillgreen::cli {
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

int exitStatusOf(Standing standing) {
    return standing == Standing::Healthy     ? exitFine
           : standing == Standing::Attention ? exitAttention
                                             : exitUnverified;
}

Result<Call> Call::from(Values values, std::vector<std::string> program) {
    Call call;
    call.values_ = std::move(values);
    call.program_ = std::move(program);
    call.reading_.now = clockNow();
    if (const std::string zone = call.text("--tz"); call.has("--tz"))
        call.reading_.zone = TRY(given("--tz", zoneCalled(zone)));
    call.reading_.encoding = call.text("--encoding");
    if (const Result<void> known =
            call.has("--encoding") ? requireKnownEncoding(call.reading_.encoding) : Result<void>();
        !known)
        return badValue("--encoding", known.error());
    call.asOf_ = TRY(call.instant("--as-of"));
    call.format_ = TRY(call.choice("--format", Format::Text));
    if (call.has("--json"))
        call.format_ = Format::Json;
    return call;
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
    if (!has(name))
        return Workspace::of(ledger());
    return Origin::ofPaths(list(name)).open(TRY(importing()));
}

Result<Instant> Call::happenedAt() const {
    return TRY(instant("--at")).value_or(asOf_.value_or(now()));
}

Result<int> Call::answer(const Report& report, int exitStatus) const {
    TRY(write(report, format_));
    return exitStatus;
}

Result<int> Call::record(const Event& event) const {
    const StoredEvent recorded = TRY(recordEvent(ledger(), event, now()));
    if (!recorded.hint.empty())
        remark(recorded.hint);
    return answer(report(recorded));
}

} // namespace stillgreen::cli
