#include "app/present/status.h"
#include "core/base/utf8.h"
#include "core/reconcile/run_verdict.h"

#include <fmt/format.h>

namespace stillgreen {
namespace {

/// Escapes a Prometheus label value. The only control code that the format can escape is a line feed. Others
/// are spelled out rather than dropped, so that two lanes never become one series.
std::string labelValue(std::string_view text) {
    std::string escaped;
    while (!text.empty()) {
        const char32_t character = takeCharacter(text);
        if (character == '\n')
            escaped += "\\n";
        else if (character < 0x20 || (character >= 0x7F && character < 0xA0))
            escaped += fmt::format(R"(\\x{:02x})", static_cast<unsigned>(character));
        else if (character == '\\' || character == '"')
            escaped += {'\\', static_cast<char>(character)};
        else
            appendCharacter(escaped, character);
    }
    return escaped;
}

std::string labelPair(std::string_view name, std::string_view value) {
    return fmt::format(",{}=\"{}\"", name, labelValue(value));
}

std::string unixSeconds(Instant instant) {
    if (instant >= never)
        return "+Inf";
    return fmt::format("{:.3f}", std::chrono::duration<double>(instant.time_since_epoch()).count());
}

} // namespace

std::string metricsOf(const Status& status) {
    const Assessment& assessment = status.assessment;
    std::string text;
    std::string name;
    const auto gauge = [&](std::string_view suffix, std::string_view help) {
        name = fmt::format("stillgreen_{}", suffix);
        text += fmt::format("# HELP {0} {1}\n# TYPE {0} gauge\n", name, help);
    };

    // `labels` are further labels, each with a comma before it.
    const auto sample = [&](std::string_view lane, const std::string& labels, auto value) {
        text += fmt::format("{}{{lane=\"{}\"{}}} {}\n", name, labelValue(lane), labels, value);
    };

    gauge("naive_healthy", "1 if the dashboard, or the list of last results, says healthy.");
    text += fmt::format("{} {:d}\n", name, assessment.naive == Verdict::Healthy);
    gauge("governed_healthy", "1 if a lane is due and the evidence vouches for every one that is.");
    text += fmt::format("{} {:d}\n", name, assessment.standing == Standing::Healthy);
    gauge("holds_until_timestamp_seconds", "When time alone would next change a lane's state.");
    text += fmt::format("{} {}\n", name, unixSeconds(assessment.holdsUntil));

    gauge("lane_state", "1 for the state that the lane is in, and 0 for the others.");
    for (const LaneVerdict& verdict : assessment.lanes)
        for (const std::string_view state : allNames<LaneState>)
            sample(verdict.lane->id(), labelPair("state", state), int{state == nameOf(verdict.state())});
    gauge("lane_last_success_timestamp_seconds",
          "When the lane's last success ended. Absent if it has had none.");
    for (const LaneVerdict& verdict : assessment.lanes)
        if (const Run* success = verdict.lane->lastSuccessBy(assessment.asOf))
            sample(verdict.lane->id(), "", unixSeconds(*success->endedAt));

    gauge("lane_info",
          "Always 1. Its labels give the lane's owner, and its tags with a comma on each side of each.");
    for (const LaneVerdict& verdict : assessment.lanes) {
        const LaneSettings& settings = verdict.lane->settingsAt(assessment.asOf);
        const std::string tags =
            settings.tags.empty() ? "" : fmt::format(",{},", fmt::join(settings.tags, ","));
        sample(verdict.lane->id(), labelPair("owner", settings.owner) + labelPair("tags", tags), 1);
    }
    std::vector<const Run*> last;
    for (const LaneVerdict& verdict : assessment.lanes)
        if (const auto results = verdict.lane->resultsBy(assessment.asOf); !results.empty())
            last.push_back(results.back());
    gauge("lane_last_duration_seconds",
          "How long the lane's last finished run took. Absent if it reported no start.");
    for (const Run* run : last)
        if (const auto length = measureOf(*run, Condition::duration))
            sample(run->lane, "", *length);
    gauge("lane_last_metric", "What the lane's last finished run measured.");
    for (const Run* run : last)
        for (const auto& [metric, value] : run->metrics)
            sample(run->lane, labelPair("name", metric), value);
    return text;
}

} // namespace stillgreen
