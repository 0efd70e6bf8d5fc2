#include "app/embed/stillgreen.h"
#include "tests/support/sandbox.h"

#include <openssl/crypto.h>

#include <atomic>
#include <cstdlib>
#include <thread>

namespace stillgreen {
namespace {

TEST(Embedded, AProbeThatNeverAnswersOrThrowsIsUnverifiable) {
    const auto mode = std::make_shared<std::atomic<int>>(0);
    Guard guard = Guard::inMemory();
    guard.addProbe("own", [mode](const std::string&) -> std::optional<std::string> {
        while (*mode == 1)
            std::this_thread::sleep_for(10ms);
        if (*mode == 2)
            throw std::runtime_error("the service is down");
        return *mode == 3 ? std::nullopt : std::optional("value");
    });
    const std::string reference = guard.observe("own", "thing").reference;
    *mode = 1;
    const Judgement silent = guard.runIfCurrent({reference}, "act", [] { FAIL(); }, {.budget = 1s});
    EXPECT_EQ(silent.state, State::Unverifiable);
    EXPECT_THAT(silent.causes, ElementsAre(HasSubstr("no answer within")));
    *mode = 2;
    EXPECT_THAT(guard.check({reference}).causes, ElementsAre(HasSubstr("the service is down")));
    *mode = 3;
    EXPECT_EQ(guard.check({reference}).state, State::StaleSource);
    *mode = 0;
    EXPECT_EQ(guard.check({reference}).state, State::Current);
}

TEST(Embedded, LeavesOpenSslUsableAsItsHostExits) {
    const auto useOpenSslAndExit = [] {
        static constexpr auto useOpenSsl = [] {
            return OPENSSL_init_crypto(OPENSSL_INIT_LOAD_CRYPTO_STRINGS, nullptr) == 1;
        };
        // Exit handlers run in reverse, so this one stands for a thread that outlasts OpenSSL's own handler.
        std::atexit([] { std::_Exit(useOpenSsl() ? 0 : 1); });
        const Guard guard = Guard::inMemory();
        useOpenSsl();
        std::exit(2);
    };
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    EXPECT_EXIT(useOpenSslAndExit(), testing::ExitedWithCode(0), "");
}

TEST(Embedded, ApprovesOnceAuditsAThrowAndNamesItsErrors) {
    Guard guard = Guard::inMemory();
    const std::string fact = guard.addFact("cover", "is", "active");
    const std::string decision = guard.decide("pay", "Cover is active", {fact});
    EXPECT_THROW(guard.runIfCurrent({decision}, "pay", [] { throw std::logic_error("declined"); }),
                 std::logic_error);
    EXPECT_EQ(pick(guard.audit().back(), {"/event", "/details/exitStatus"}), "exit 1");

    guard.withdraw(fact);
    int runs = 0;
    const auto pay = [&] {
        return guard.runIfCurrent({decision}, "pay", [&] { ++runs; }, {OnStale::RequireApproval});
    };
    guard.approve(pay().approvalId);
    EXPECT_TRUE(pay().ran);
    EXPECT_THAT(pay().toDecideAgain, ElementsAre("pay"));
    EXPECT_EQ(runs, 1);
    EXPECT_THAT([&] { guard.decide("again", "x", {fact}); },
                testing::Throws<Error>(testing::Property(&Error::code, "premise_not_current")));
    EXPECT_THROW(guard.addProbe("file", {}), Error);
}

} // namespace
} // namespace stillgreen
