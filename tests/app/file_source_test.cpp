#include "app/sources/interruptible.h"
#include "tests/support/polled_box.h"

#include <fmt/format.h>

#include <atomic>
#include <future>

#include <unistd.h>

namespace stillgreen {
namespace {

using namespace std::chrono_literals;

struct FileSource : LocalSource {
    void SetUp() override {
        box.shell("mkdir dumps");
        watch("dumps/shop-*.gz");
    }

    void watch(const std::string& pattern, const std::string& keys = {}) const {
        box.use(fmt::format("{{kind: file, path: '{}', lane: dump{}}}", box.path(pattern), keys));
    }

    /// Writes a file in `dumps` that was last modified that long ago.
    void dump(const std::string& name, std::size_t bytes, Duration age) const {
        ASSERT_EQ(box.shell(fmt::format("touch -d {} {}", ago(age),
                                        shellWord(box.write("dumps/" + name, std::string(bytes, 'x')))))
                      .status,
                  0);
    }

    /// The sizes of the lane's runs after a poll, newest first.
    std::string syncedSizes() const {
        box.must({"sync"});
        return box.ask({"runs", "dump"}, {"/runs/*/metrics/bytes"});
    }

    /// The lane's reason after a poll.
    std::string syncedReason() const {
        box.must({"sync"});
        return box.ask({"status", "--lane", "dump"}, {"/lanes/0/reason"});
    }
};

TEST_F(FileSource, APollThatWorksDoesNotMakeTheAnswerGreenBeforeAnyJobHasRun) {
    box.must({"sync"});
    EXPECT_EQ(box.ask({"status"}, {"/standing", "/headline"}), "unverified No lane is due");
    EXPECT_EQ(box.run({"status", "--lane", "source/s"}).status, 0);
    dump("shop-1.gz", 7, 1h);
    box.must({"sync"});
    EXPECT_EQ(box.ask({"status"}, {"/standing", "/headline"}), "healthy All 2 due lanes are healthy");
}

TEST_F(FileSource, ARelativePathIsAddedAsAnAbsoluteOne) {
    box.configure("");
    box.must({"source", "add", "file", "path=./dumps/*.gz", "lane=dump"});
    dump("shop-1.gz", 7, 1h);
    EXPECT_EQ(box.shell("cd / && stillgreen sync").status, 0);
    EXPECT_EQ(box.ask({"runs", "dump"}, {"/runs/*/metrics/bytes"}), "7");
}

TEST_F(FileSource, EachVersionIsOneRunThatEndedAtItsModificationTime) {
    box.shell("touch -d 2026-03-01T02:04:05.250Z dumps/shop-1.gz");
    dump("other.gz", 7, 1h);
    EXPECT_EQ(syncedSizes(), "0");
    EXPECT_EQ(box.ask({"runs", "dump"}, {"/runs/*/endedAt"}), "2026-03-01T02:04:05.250Z");
    dump("shop-2.gz", 20, 2h);
    EXPECT_EQ(syncedSizes(), "20 0");
    dump("shop-2.gz", 21, 1h);
    EXPECT_EQ(syncedSizes(), "21 20 0");
    EXPECT_EQ(box.reasons(), "dump=succeeded source/s=succeeded");
    EXPECT_EQ(box.sync(), "s: 1 lane, and nothing new.\n");
}

TEST_F(FileSource, ASettingThatLeavesTheLanesFileEnds) {
    box.must({"apply", box.write("lanes.yaml", "lanes: {dump: {every: 1d, require: bytes > 100}}")});
    dump("shop-1.gz", 10, 2h);
    EXPECT_EQ(syncedReason(), "unmet");
    EXPECT_EQ(syncedReason(), "unmet");
    box.must({"apply", box.write("lanes.yaml", "lanes: {dump: {every: 1d}}")});
    EXPECT_EQ(syncedReason(), "succeeded");
}

TEST_F(FileSource, RotatingLinkingAndDeletingAreNoRunsAndUndoNone) {
    dump("shop-1.gz", 10, 2h);
    dump("shop-2.gz", 20, 1h);
    EXPECT_EQ(syncedSizes(), "20 10");
    const std::string evidence = box.evidence();
    box.shell("cd dumps; mv shop-2.gz shop-3.gz; ln -s shop-3.gz shop-latest.gz; cp -p shop-1.gz shop-0.gz; "
              "chmod 600 *");
    EXPECT_EQ(syncedReason(), "succeeded");
    box.shell("rm dumps/shop-[0-9].gz");
    EXPECT_EQ(syncedReason(), "succeeded");
    EXPECT_EQ(box.evidence(), evidence);
}

TEST_F(FileSource, ACopyThatKeepsItsTimeIsARunOfThatTime) {
    dump("shop-2.gz", 20, 5h);
    EXPECT_EQ(syncedSizes(), "20");
    dump("shop-3.gz", 30, 4h);
    dump("shop-1.gz", 10, 30h);
    EXPECT_EQ(syncedSizes(), "30 20 10");
}

TEST_F(FileSource, EmptyingTheNewestFileCountsWhateverDateItIsGiven) {
    dump("shop-1.gz", 2000, 1h);
    EXPECT_EQ(syncedReason(), "succeeded");
    dump("shop-1.gz", 0, 2h);
    EXPECT_EQ(syncedReason(), "preserved_local");
    EXPECT_EQ(syncedSizes(), "0 2000");
}

TEST_F(FileSource, WithNoNewFileTheLaneFallsDueAsUsual) {
    box.must({"lane", "add", "dump", "--cron", "0 0 1 1 *", "--grace", "1s"});
    EXPECT_THAT(box.sync(), HasSubstr("No file matches"));
    EXPECT_EQ(syncedReason(), "new");

    box.must({"lane", "add", "dump", "--every", "1s", "--grace", "1s"});
    EXPECT_TRUE(eventually([&] { return syncedReason() == "missed"; }));
}

TEST_F(FileSource, AnOldFileDoesNotVouchForToday) {
    dump("shop-1.gz", 10, 50h);
    box.must({"sync"});
    box.must({"apply", box.write("lanes.yaml", "lanes: {dump: {every: 1d, require: ['bytes >= 15']}}")});
    EXPECT_EQ(syncedReason(), "missed");
    dump("shop-2.gz", 14, 2h);
    EXPECT_EQ(syncedReason(), "unmet");
    dump("shop-3.gz", 20, 1h);
    EXPECT_EQ(syncedReason(), "succeeded");
    EXPECT_THAT(box.reasons(26h), HasSubstr("dump=unobserved"));
}

TEST_F(FileSource, AFileCountsOnlyOnceItHasStoppedChanging) {
    watch("dumps/shop-*");
    dump("shop-1.gz", 10, 20s);
    dump("shop-0.gz.part", 5, 1h);
    const std::string said = box.sync();
    EXPECT_THAT(said, HasSubstr("may still be being written"));
    EXPECT_THAT(said, HasSubstr("not finished"));
    EXPECT_EQ(syncedReason(), "new");
    watch("dumps/shop-*", ", settle: 10s");
    EXPECT_EQ(syncedSizes(), "10");
}

TEST_F(FileSource, AFileThatGrowsUnderAnOldTimeIsStillChanging) {
    const harness::Process writer({{"python3", "-c", R"(
import os, sys, time
for size in range(1, 10**6):
    with open(sys.argv[1] + ".new", "w") as file:
        file.write("x" * size)
    os.utime(file.name, (time.time() - 3600,) * 2)
    os.rename(file.name, sys.argv[1])
    time.sleep(0.002))",
                                    box.path("dumps/shop-1.gz")}});
    ASSERT_TRUE(eventually([&] { return box.has("dumps/shop-1.gz"); }));
    EXPECT_EQ(syncedReason(), "new");
}

TEST_F(FileSource, AShrunkenFileStaysTooSmallAfterTheGoodOnesAreGone) {
    dump("shop-Mon.gz", 1000, 5h);
    dump("shop-Tue.gz", 9, 4h);
    EXPECT_EQ(syncedReason(), "preserved_local");
    EXPECT_THAT(box.run({"status"}).out, HasSubstr("too small"));
    box.shell("rm dumps/*");
    box.must({"report", "dump", "success", "--at", ago(210min)});
    dump("shop-Wed.gz", 9, 3h);
    EXPECT_EQ(syncedReason(), "preserved_local");
    EXPECT_THAT(box.must({"runs", "dump", "--json"}),
                HasSubstr("shop-Wed.gz is too small: it holds 9 bytes, down from 1000"));
    dump("shop-Thu.gz", 10, 2h);
    EXPECT_EQ(syncedReason(), "succeeded");
    dump("shop-Thu.gz", 0, 1h);
    EXPECT_EQ(syncedReason(), "preserved_local");
}

TEST_F(FileSource, MinSizeIsTheOnlyLimitAndJudgesTheNewestFileAtOnce) {
    dump("shop-1.gz", 1000, 5h);
    dump("shop-2.gz", 5, 4h);
    box.configure("");
    box.must({"source", "add", "file", "path=~/dumps/shop-*.gz", "--name", "dump", "minSize=5"});
    EXPECT_EQ(syncedReason(), "succeeded");
    box.must({"source", "set", "dump", "minSize=6"});
    EXPECT_EQ(syncedReason(), "preserved_local");
    EXPECT_EQ(box.sync(), "dump: 1 lane, and nothing new.\n");
    EXPECT_EQ(box.run({"source", "set", "dump", "minSize=-1"}).status, 2);
}

TEST_F(FileSource, AFirstPollKeepsTheNewestHundredAndJudgesThemByAllBefore) {
    dump("shop-0.gz", 1000, 500h);
    box.shell("for n in $(seq 120); do touch -d \"$n hours ago\" dumps/shop-$n.gz; done");
    EXPECT_EQ(syncedReason(), "preserved_local");
    EXPECT_EQ(box.shell("stillgreen dump | grep -c fileIsTooSmall").out, "100\n");
    EXPECT_EQ(box.sync(), "s: 1 lane, and nothing new.\n");
}

TEST_F(FileSource, AFileDatedInTheFutureIsNoRunAndADoubtUntilANewerOneComes) {
    dump("shop-1.gz", 10, 1h);
    dump("shop-2.gz", 20, -24h);
    EXPECT_EQ(syncedReason(), "unobserved");
    EXPECT_THAT(box.run({"status"}).out, HasSubstr("shop-2.gz, was dated in the future"));
    watch("dumps/shop-*.gz", ", settle: 0s");
    box.shell("sleep 0.05; printf abc > dumps/shop-3.gz");
    EXPECT_EQ(syncedSizes(), "3 10");
    EXPECT_EQ(syncedReason(), "succeeded");
}

TEST_F(FileSource, FindsOddNamesAtAnyDepthAndOpensNothing) {
    watch("dumps/a [b]/**/*.gz");
    dump("a [b]/x/y/new\nline \xff*.gz", 10, 3h);
    dump("a [b]/top.gz", 20, 2h);
    dump("a [b]/.hidden.gz", 99, 1h);
    dump("elsewhere", 30, 1h);
    box.shell("cd 'dumps/a [b]'; mkfifo pipe.gz; mkdir folder.gz; ln -s . loop; ln -s none dead.gz; "
              "ln -s self.gz self.gz; ln -s ../elsewhere link.gz");
    EXPECT_THAT(box.sync(), HasSubstr("Left out 4 names"));
    EXPECT_EQ(syncedSizes(), "30 20 10");
}

TEST_F(FileSource, FollowsItsLaneThroughAPrefixARenameAndPruning) {
    watch("dumps/shop-*.gz", ", prefix: db/");
    dump("shop-1.gz", 900, 90 * 24h);
    dump("shop-2.gz", 1000, 80 * 24h);
    dump("shop-3.gz", 1100, 2h);
    box.must({"sync"});
    box.must({"lane", "rename", "db/dump", "dump"});
    box.must({"prune", "--older-than", "30d"});
    box.shell("rm dumps/shop-3.gz");
    dump("shop-4.gz", 1, 1h);
    EXPECT_EQ(syncedReason(), "preserved_local");
    EXPECT_EQ(box.sync(), "s: 1 lane, and nothing new.\n");
}

TEST_F(FileSource, AFolderThatIsMissingOrGivenForAFileFailsThePoll) {
    dump("shop-1.gz", 10, 1h);
    box.must({"sync"});
    box.shell("mv dumps away");
    box.expectFailedPoll("dumps/: No such file or directory");
    box.shell("touch dumps");
    box.expectFailedPoll("Not a directory");
    watch("away");
    box.expectFailedPoll("away is a folder");
}

TEST_F(FileSource, AFolderThatCannotBeReadFailsThePollAtAnyDepth) {
    // Root reads everything, unless it gives up the capabilities for that.
    const std::string sync = ::geteuid() == 0
                                 ? "setpriv --bounding-set=-dac_override,-dac_read_search stillgreen sync"
                                 : "stillgreen sync";
    watch("dumps/*/shop-*.gz");
    dump("a/shop-1.gz", 10, 1h);
    box.shell("mkdir -m 0 dumps/lost+found; chmod 0 dumps/a/shop-1.gz");
    EXPECT_THAT(box.shell(sync).out, HasSubstr("1 lane"));
    for (const char* change : {"chmod 0 dumps/a", "chmod 400 dumps/a", "chmod 100 dumps"}) {
        const Finished synced = box.shell(fmt::format("{}; {}", change, sync));
        EXPECT_EQ(synced.status, 1) << change;
        EXPECT_THAT(synced.out, HasSubstr("Permission denied")) << change;
        box.shell("chmod 700 dumps dumps/a dumps/lost+found");
    }
}

TEST(InterruptibleRead, AStuckReadFailsEachPollAndIsNotStartedAgainUntilItEnds) {
    std::promise<void> mountReturns;
    const auto starts = std::make_shared<std::atomic<int>>(0);
    const auto read = [starts, returned = mountReturns.get_future().share()] {
        const int start = ++*starts;
        returned.wait();
        return start;
    };
    const auto poll = [&](Duration timeout) {
        const sources::Fetch fetch{.deadline = Deadline(timeout), .source = "stuck"};
        return catching([&] { return sources::readInterruptibly(fetch, "/mnt", read); });
    };
    for (int round = 0; round < 3; ++round)
        EXPECT_EQ(poll(10ms).error().message, "/mnt did not answer within the source's timeout");
    mountReturns.set_value();
    EXPECT_EQ(poll(1min).value(), 2);
}

} // namespace
} // namespace stillgreen
