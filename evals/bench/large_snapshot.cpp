#include "evals/bench/large_snapshot.h"

#include "snapshots/diagnostic/draft.h"
#include "snapshots/diagnostic/writer.h"

#include <fmt/core.h>
#include <simdjson.h>

namespace stillgreen::bench {

std::string largeSnapshot(int lanes) {
    using namespace std::chrono_literals;
    const Instant asOf = orRefuse(parseInstant("2026-07-28T12:00:00Z"));
    SnapshotDraft draft("Are all lanes healthy?", asOf);
    for (int lane = 0; lane < lanes; ++lane) {
        const std::string id = fmt::format("lane-{}", lane);
        const std::string label = fmt::format("Lane {}", lane);
        draft.addLane({id, label, asOf - 2h + lane % 180 * 1min});
        for (int age = 0; age < 10; ++age) {
            const Run run{
                .lane = id,
                .endedAt = asOf - age * 1h - lane % 3600 * 1s,
                .outcome = (lane + age) % 17 == 0 ? Outcome::Failed : Outcome::Success,
                .url = fmt::format("https://ci.example.com/{}/{}", id, age),
                .output = "The job read its input, checked it against the previous day's, did its work, "
                          "wrote the result to the warehouse and told the owners that it was ready for use.",
                .recordId = fmt::format("receipt-{}-{}", lane, age)};
            draft.addReceipt(receiptRecord(run, label, *run.endedAt + 8h));
        }
    }
    const Dashboard dashboard{"Dashboard", Verdict::Healthy, asOf - 3h, {asOf - 2h}};
    const std::string text = snapshotText(orRefuse(std::move(draft).finish(dashboard, "Generated.")), asOf);
    simdjson::dom::parser parser;
    return simdjson::minify(parser.parse(text).value());
}

} // namespace stillgreen::bench
