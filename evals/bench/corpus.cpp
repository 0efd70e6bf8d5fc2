#include "evals/bench/corpus.h"

namespace stillgreen::bench {

Corpus::Corpus() {
    constexpr int vocabulary = 50'000;
    std::vector<double> weights;
    for (int rank = 1; rank <= vocabulary; ++rank) {
        // No stop word begins with z.
        std::string& word = words_.emplace_back("z");
        for (int rest = rank + 26; rest > 0; rest /= 26)
            word += static_cast<char>('a' + rest % 26);
        weights.push_back(1.0 / rank);
    }
    zipf_ = {weights.begin(), weights.end()};
}

Instant Corpus::asOf() {
    return orRefuse(parseInstant("2026-07-28T12:00:00Z"));
}

std::string Corpus::text(int meanWords) {
    std::string text;
    for (int count = std::uniform_int_distribution(1, 2 * meanWords - 1)(random_); count > 0; --count)
        text.append(words_[zipf_(random_)]).append(count > 1 ? " " : "");
    return text;
}

std::vector<Record> Corpus::records(int count) {
    const Instant updated = asOf() - std::chrono::days(30);
    std::vector<Record> records;
    records.reserve(count);
    for (int index = 0; index < count; ++index)
        records.push_back({"r" + std::to_string(index),
                           text(5),
                           text(15),
                           text(80),
                           {text(3)},
                           "ops",
                           updated,
                           updated + std::chrono::days(random_() % 3 == 0 ? 10 : 90),
                           {{"log", "Log", "https://example.com/log", updated}},
                           {{text(12), {"log"}}}});
    return records;
}

std::vector<std::string> Corpus::query() {
    std::uniform_real_distribution<double> logOfRank(0, std::log(static_cast<double>(words_.size())));
    std::vector<std::string> words;
    for (int count = std::uniform_int_distribution(1, 4)(random_); count > 0; --count)
        words.push_back(words_[static_cast<std::size_t>(std::exp(logOfRank(random_))) - 1]);
    return words;
}

} // namespace stillgreen::bench
