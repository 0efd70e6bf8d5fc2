#include "core/base/text.h"
#include "evals/harness/decision_chain.h"
#include "evals/harness/sockets.h"
#include "tests/support/serve.h"

#include <fmt/format.h>

#include <csignal>
#include <thread>

#include <poll.h>
#include <sys/resource.h>
#include <sys/socket.h>

namespace stillgreen {
namespace {

struct Exhaustion : Serve {
    /// Connections that have sent `opening` and nothing more.
    std::vector<Descriptor> stall(int count, std::string_view opening) const {
        std::vector<Descriptor> sockets;
        for (int index = 0; index < count; ++index)
            ::send(sockets.emplace_back(harness::connectTo(server->port())).number(), opening.data(),
                   opening.size(), MSG_NOSIGNAL);
        return sockets;
    }

    void importChainOfDecisions(int length) const {
        box.must({"import", box.write("chain.jsonl", harness::decisionChain(length))});
    }
};

struct LimitedMemory : Exhaustion {
    void SetUp() override {
        if (box.shell(
                   "unset ASAN_OPTIONS TSAN_OPTIONS UBSAN_OPTIONS; ulimit -v 1000000; stillgreen --version")
                .status != 0)
            GTEST_SKIP() << "a sanitizer's build cannot start with limited address space";
    }
};

TEST_F(LimitedMemory, ACommandAnswersOrSaysThatItRanOut) {
    importChainOfDecisions(20'000);
    // Start at the lowest limit under which the system can load the program's libraries.
    constexpr int notLoaded = 127;
    int mebibytes = 32;
    while (mebibytes < 1024 &&
           box.shell(fmt::format("ulimit -v {}; stillgreen --version", mebibytes * 1024)).status == notLoaded)
        mebibytes += 8;
    std::set<int> statuses;
    for (; !statuses.contains(1) && mebibytes <= 1024; mebibytes += 8) {
        const Finished stale = box.shell(fmt::format(
            "ulimit -v {}; stillgreen stale --json > out; status=$?; head -c 300 out; exit $status",
            mebibytes * 1024));
        statuses.insert(stale.status);
        if (stale.status != 1) {
            EXPECT_THAT(stale.out + stale.err, testing::ContainsRegex("memory|thread")) << mebibytes;
        }
    }
    EXPECT_THAT(statuses, ElementsAre(1, 2));
}

TEST_F(LimitedMemory, SlowPostsReserveNoneOfIt) {
    start({"--allow-write"});
    const rlimit limit{rlim_t{2} << 30U, rlim_t{2} << 30U};
    ASSERT_EQ(::prlimit(server->process().id(), RLIMIT_AS, &limit, nullptr), 0);
    const auto slow = stall(120, "POST /v1/runs HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Bearer " +
                                     server->madeToken() + "\r\nContent-Length: 16000000\r\n\r\n{");
    EXPECT_EQ(curl("/ping/key/job?create=1"), "201 Created");
    EXPECT_EQ(curl("/v1/status"), "200");
}

TEST_F(Exhaustion, ALimitOnFileSizeIsNamedByEveryCommandThatMeetsIt) {
    importChainOfDecisions(1000);
    box.must({"report", "job", "success"});
    const std::string before = box.must({"dump"});
    for (const char* command :
         {"dump > out", "stale --json > out", "backup copy.db", "import chain.jsonl --db new.db"}) {
        const Finished finished = box.shell(std::string("ulimit -f 100; stillgreen ") + command);
        EXPECT_EQ(finished.status, 2) << command;
        EXPECT_THAT(finished.err, HasSubstr("too large")) << command;
    }
    EXPECT_FALSE(box.has("copy.db"));
    EXPECT_EQ(box.must({"dump"}), before);
}

TEST_F(Exhaustion, RequestsThatArriveInOneBurstAreAllAnswered) {
    using namespace std::chrono_literals;
    start();
    // This is as many events as libmicrohttpd takes from epoll at once.
    const auto clients = stall(128, "GET /health HTTP/1.1\r\nHost: 127.0.0.1\r\n");
    std::this_thread::sleep_for(300ms);
    server->process().signal(SIGSTOP);
    std::this_thread::sleep_for(100ms);
    for (const Descriptor& client : clients)
        ::send(client.number(), "\r\n", 2, MSG_NOSIGNAL);
    server->process().signal(SIGCONT);
    for (const Descriptor& client : clients) {
        pollfd reply{client.number(), POLLIN, 0};
        ASSERT_EQ(::poll(&reply, 1, 20'000), 1);
        std::string status(12, ' ');
        ASSERT_EQ(::recv(client.number(), status.data(), status.size(), MSG_WAITALL), 12);
        EXPECT_EQ(status, "HTTP/1.1 200");
    }
}

TEST_F(Exhaustion, IdleConnectionsGiveWayToAPingAndTheLogSaysSo) {
    start();
    const auto idle = stall(800, "");
    EXPECT_EQ(curl("/ping/key/job?create=1", "--max-time 20"), "201 Created");
    EXPECT_TRUE(
        eventually([&] { return contains(server->process().err(), "to make room, all from 127.0.0.1"); }));
}

} // namespace
} // namespace stillgreen
