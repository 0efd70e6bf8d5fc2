#pragma once

#include "core/evidence/record.h"

#include <random>

namespace stillgreen::bench {

/// Seeded text whose 50,000 words follow Zipf's law.
class Corpus {
public:
    Corpus();

    /// The instant at which a third of the records have expired.
    static Instant asOf();

    /// Title, tags, summary, content and claims have 5, 3, 15, 80 and 12 words on average.
    std::vector<Record> records(int count);

    /// One to four words. Each is as likely to come from the commonest ten as from the next ninety,
    /// and so on by powers of ten.
    std::vector<std::string> query();

private:
    std::string text(int meanWords);

    std::mt19937 random_{20260728};
    std::vector<std::string> words_;
    std::discrete_distribution<std::size_t> zipf_;
};

} // namespace stillgreen::bench
