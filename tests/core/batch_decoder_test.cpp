#include "core/ledger/batch_decoder.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

namespace stillgreen {
namespace {

std::string factNumbered(Sequence number) {
    return fmt::format(
        R"({{"type":"fact","at":"2026-07-28T08:00Z","id":"{0}","subject":"{0}","predicate":"is","object":"x"}})",
        number);
}

TEST(BatchDecoder, GivesEveryEntryInOrderWhateverTheirNumber) {
    for (const Sequence count : {0, 1, 499, 500, 501, 20'000}) {
        BatchDecoder decoder(EventKind::Fact);
        for (Sequence number = 0; number < count; ++number)
            decoder.add(number, factNumbered(number));
        BatchDecoder::Decoded decoded;
        decoder.finish(decoded);
        ASSERT_EQ(std::ssize(decoded), count);
        for (Sequence number = 0; const auto& [sequence, entry] : decoded) {
            ASSERT_EQ(sequence, number);
            ASSERT_EQ(entry->id(), std::to_string(number++));
        }
    }
}

TEST(BatchDecoder, NamesTheFirstDamagedEntryWhicheverThreadMeetsIt) {
    for (const Sequence damaged : {0, 700, 2600, 5100}) {
        BatchDecoder decoder(EventKind::Fact);
        for (Sequence number = 0; number < 5200; ++number)
            decoder.add(number, number == damaged || number == 5199 ? "{" : factNumbered(number));
        BatchDecoder::Decoded decoded;
        const Result<void> finished = catching([&] { decoder.finish(decoded); });
        ASSERT_FALSE(finished);
        EXPECT_THAT(finished.error().message, testing::StartsWith(fmt::format("event {} of", damaged)));
    }
}

} // namespace
} // namespace stillgreen
