#include "snapshots/diagnostic/writer.h"
#include "tests/support/sandbox.h"

namespace stillgreen {
namespace {

std::string refusalOf(std::string_view from, std::string_view to) {
    return describe(problemOf(tryOpen(replaced(sampleText("stale-dashboard"), from, to))));
}

TEST(SnapshotFile, MessagesNameThePlaceAndBothValues) {
    EXPECT_EQ(refusalOf(R"("outcome": "failed")", R"("outcome": "success")"),
              R"(test, at scenario.receipts.1.outcome: the scenario gives outcome as "success", )"
              R"(but the record "docs-build-receipt" asserts "failed")");
    EXPECT_EQ(
        refusalOf(R"("state": "not_due")", R"("state": "healthy")"),
        R"(test, at assessment.laneAssessments.3.state: the file says "healthy", but its evidence gives "not_due")");
    EXPECT_EQ(refusalOf(R"("label": "Docs Build")", R"("label": 7)"),
              "test, at scenario.lanes.1.label: expected text, found 7");
    EXPECT_EQ(refusalOf(R"("label": "Docs Build")", R"("label": "")"),
              R"(test, at scenario.lanes.1.label: expected text that is not empty, found "")");
}

TEST(SnapshotFile, AKeyGivenTwiceIsRefusedNotSettledByOrder) {
    EXPECT_THAT(refusalOf(R"("outcome": "failed")", R"("outcome": "failed", "outcome": "success")"),
                HasSubstr("comes twice"));
}

TEST(SnapshotFile, EveryPartOfTheStoredQualityIsChecked) {
    EXPECT_THAT(refusalOf(R"("degraded")", R"("valid")"),
                HasSubstr("evidenceQuality.status-dashboard.state"));
    EXPECT_THAT(refusalOf(R"("warning")", R"("error")"),
                HasSubstr("evidenceQuality.status-dashboard.issues.0"));
    EXPECT_THAT(
        refusalOf(R"("evidenceQuality": {)", R"("evidenceQuality": {"x": {"state": "valid", "issues": []},)"),
        HasSubstr("evidenceQuality.x"));
}

TEST(SnapshotFile, RewrittenInAnotherOffsetItIsTheSameSnapshot) {
    std::string text = sampleText("stale-dashboard");
    while (text.find("07:55:00Z") != std::string::npos)
        text = replaced(text, "07:55:00Z", "09:55:00+02:00");
    EXPECT_EQ(snapshotText(*opened(text).snapshot(), at("09:10")), sampleText("stale-dashboard"));
}

TEST(SnapshotFile, ThePublishedSchemaAcceptsTheSamplesAndNoUnknownKey) {
    const Sandbox box;
    const auto check = [&](const std::string& file) {
        return harness::runProcess(
            {{"/usr/bin/jsonschema", "--instance", file, harness::sourcePath("docs/snapshot.schema.json")}});
    };
    for (const char* name : {"stale-dashboard", "all-healthy", "expired-receipt", "overtaken-dashboard"})
        EXPECT_EQ(check(samplePath(name)).status, 0) << name;
    EXPECT_THAT(
        check(box.write("bad.json", replaced(sampleText("all-healthy"), "\"owner\"", "\"ownr\""))).err,
        HasSubstr("ownr"));
}

} // namespace
} // namespace stillgreen
