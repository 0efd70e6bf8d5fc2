#include "tests/support/sandbox.h"

namespace stillgreen {
namespace {

Finished runEvals(const std::string& folder, const std::string& reportFile) {
    return harness::runProcess({{harness::programPath("stillgreen-eval"), folder, "--report", reportFile}});
}

TEST(Evals, TheCommittedReportIsWhatTheyGive) {
    const Sandbox box;
    EXPECT_EQ(runEvals(harness::sourcePath("evals"), box.path("report.md")).status, 0);
    EXPECT_EQ(box.read("report.md"), orRefuse(readBytes(harness::sourcePath("docs/eval-report.md"))))
        << "Run ./dev eval --update";
}

TEST(Evals, AWrongExpectationFailsAndIsNamed) {
    const Sandbox box;
    box.write("cases/wrong.json",
              R"({"operation": "status", "day": "2026-07-28", "cases": [{"name": "n", "why": "w",
        "given": {"sample": "stale-dashboard"}, "expect": {"lanes": {"docs-build": {"state": "healthy"}}}}]})");
    const Finished finished = runEvals(box.path("cases"), box.path("report.md"));
    EXPECT_EQ(finished.status, 1);
    EXPECT_THAT(finished.out,
                HasSubstr(R"(FAIL wrong: n: lanes.docs-build.state is "attention", expected "healthy")"));
}

TEST(Evals, NoCasesIsNoPass) {
    const Sandbox box;
    EXPECT_EQ(runEvals(box.path(), box.path("report.md")).status, 2);
}

} // namespace
} // namespace stillgreen
