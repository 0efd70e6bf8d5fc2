#include "core/base/text.h"
#include "tests/support/properties.h"
#include "tests/support/sandbox.h"

#include <csignal>
#include <list>
#include <random>
#include <thread>

namespace stillgreen {
namespace {

std::string manyRuns(int count, const std::string& lane) {
    std::string lines;
    for (int index = 0; index < count; ++index)
        lines +=
            eventLine(Run{.lane = lane, .endedAt = at("00:00") + index * 1s, .outcome = Outcome::Success}) +
            '\n';
    return lines;
}

TEST(Durability, KillingAWriterLosesNothingAcknowledgedAndHalvesNoImport) {
    constexpr int batch = 400;
    const Sandbox box;
    std::mt19937 random(seedOr(7));
    std::vector<bool> acknowledged;
    // The delay hunts for the length of a write, so that kills land inside one on any machine.
    double delay = 5000;
    for (int round = 0; round < 80; ++round) {
        harness::Process writer(
            box.launch({"import", "-"}, manyRuns(batch, "lane-" + std::to_string(round) + ".")));
        std::this_thread::sleep_for(std::chrono::duration<double, std::micro>(
            delay * std::uniform_real_distribution(0.5, 1.5)(random)));
        writer.signal(SIGKILL);
        acknowledged.push_back(writer.wait() == 0);
        delay *= acknowledged.back() ? 0.7 : 1.2;
    }

    const std::string dump = box.run({"dump"}).out;
    for (std::size_t round = 0; round < acknowledged.size(); ++round) {
        const std::size_t stored = split(dump, "lane-" + std::to_string(round) + ".").size() - 1;
        EXPECT_TRUE(stored == batch || (stored == 0 && !acknowledged[round])) << round << ": " << stored;
    }
    EXPECT_THAT(acknowledged, testing::AllOf(testing::Contains(true), testing::Contains(false)));
    EXPECT_EQ(box.ask({"doctor"}, {"/ok"}), "true");
}

TEST(Durability, SixteenWritersAtOnceLoseNothingAndSeeNoLock) {
    const Sandbox box;
    std::list<harness::Process> writers;
    for (int writer = 0; writer < 16; ++writer) {
        harness::Launch launch = box.launch({});
        launch.arguments = {"sh", "-ec",
                            "for n in $(seq 10); do stillgreen report job success --run $$-$n; done"};
        writers.emplace_back(launch);
    }
    for (harness::Process& writer : writers) {
        EXPECT_EQ(writer.wait(), 0);
        EXPECT_THAT(writer.err(), Not(HasSubstr("locked")));
    }
    EXPECT_EQ(box.ask({"doctor"}, {"/ok", "/runs"}), "true 160");
}

TEST(Durability, AFullDiskIsAClearErrorAndCostsNothingStored) {
    const Sandbox box;
    box.run({"import", "-"}, manyRuns(10, "kept"));
    const std::string before = box.run({"dump"}).out;
    box.write("more.jsonl", manyRuns(20'000, "more"));
    // A limit on file size fails a write part-way, as a full disk does, and needs no privilege.
    const Finished full = box.shell("trap '' XFSZ; ulimit -f 400; stillgreen import more.jsonl");
    EXPECT_EQ(full.status, 2);
    EXPECT_THAT(full.err, HasSubstr("Nothing was stored"));
    EXPECT_EQ(box.run({"dump"}).out, before);
    EXPECT_EQ(box.ask({"doctor"}, {"/ok"}), "true");
}

TEST(Durability, DamageIsNamedAndNotMadeWorse) {
    const Sandbox box;
    box.run({"import", "-", "--db", "l.db"}, manyRuns(2000, "job"));
    std::string bytes = box.read("l.db");
    std::fill(bytes.begin() + 4096, bytes.end(), 'x');
    box.write("l.db", bytes);
    for (const std::string command :
         {"status", "doctor", "dump", "report job failed", "prune --older-than 1d"}) {
        const Finished finished = box.shell("stillgreen --db l.db " + command);
        EXPECT_EQ(finished.status, 2) << command;
        EXPECT_THAT(finished.out + finished.err, HasSubstr("damaged")) << command;
    }
    EXPECT_TRUE(box.read("l.db") == bytes);
}

TEST(Durability, AZeroedSectorIsAStorageErrorOrChangesNoAnswer) {
    constexpr std::size_t sector = 512;
    const Sandbox box;
    box.run({"import", "-", "--db", "l.db"}, manyRuns(3, "job"));
    const Sandbox::Arguments status{"status", "--db", "l.db", "--as-of", "2026-07-28T01:00Z", "--json"};
    const std::string sound = box.must(status);
    const std::string bytes = box.read("l.db");
    for (std::size_t start = 0; start < bytes.size(); start += sector) {
        box.write("l.db", std::string(bytes).replace(start, sector, sector, '\0'));
        if (const std::string answer = box.run(status).out; answer != sound) {
            EXPECT_THAT(answer, testing::ContainsRegex(R"re("code": "(storage|not_a_ledger)")re")) << start;
        }
    }
}

} // namespace
} // namespace stillgreen
