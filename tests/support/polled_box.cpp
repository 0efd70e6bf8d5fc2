#include "tests/support/polled_box.h"

#include "core/base/text.h"

#include <fmt/format.h>

namespace stillgreen {

void PolledBox::provide(const std::string& program, const std::string& script) {
    shell("chmod +x " + write("bin/" + program, "#!/bin/sh\n" + script + '\n'));
    environment["PATH"] = fmt::format("{}:{}:/usr/bin:/bin", path("bin"), harness::programPath(""));
}

std::string PolledBox::reasons(Duration ahead) const {
    return std::string(trimmed(
        shell(
            fmt::format(
                R"(stillgreen status --json --as-of {} | jq -r '[.lanes[] | .id + "=" + .reason] | sort | join(" ")')",
                formatInstant(clockNow() + ahead)))
            .out));
}

std::string PolledBox::syncedReasons() const {
    const Finished synced = run({"sync"});
    return synced.status == 0 ? reasons() : synced.out + synced.err;
}

void PolledBox::expectFailedPoll(const std::string& words) const {
    const std::string before = evidence();
    const Finished synced = run({"sync"});
    EXPECT_EQ(synced.status, 1) << words << synced.err;
    EXPECT_THAT(synced.out, HasSubstr(words));
    EXPECT_THAT(must({"output", "source/s"}), HasSubstr(words));
    EXPECT_EQ(evidence(), before) << words;
    EXPECT_EQ(run({"status"}).status, 1) << words;
}

std::string ago(Duration length) {
    return formatInstant(std::chrono::floor<std::chrono::seconds>(clockNow() - length));
}

} // namespace stillgreen
