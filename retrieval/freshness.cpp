#include "retrieval/freshness.h"

#include "retrieval/compounds.h"

#include <algorithm>
#include <list>
#include <set>

namespace stillgreen::retrieval {
namespace {

/// The share of a stale hit's score that a current one needs if it has all the words that the stale one has.
constexpr double shareOfScoreWithSameWords = 3.0 / 4;
/// The share that it needs if it is on the same subject, or if the stale one is withdrawn.
constexpr double shareOfScoreOnSameSubject = 1.0 / 3;
/// Two pages are on the same subject if they have this much of the lesser subject in common, by idf.
constexpr double leastCommonSubject = 1.0 / 3;
/// Words stand together if they begin within this many bytes, which is about a sentence.
constexpr std::size_t sentenceBytes = 80;

/// What a record has of the query's key words, which are those that do not only frame the question.
struct Coverage {
    std::set<std::size_t> stems; ///< Their stems' positions among the query's terms.
    bool hasAllTogether = false;
};

/// The stems of a record's title, tags and file name, each with its idf.
using SubjectStems = std::map<std::string, double>;

/// Tells whether a current hit answers as well as a stale one. It reads a record only when that decides, and
/// once.
class AnswerTest {
public:
    AnswerTest(const Query& query, const Index& index)
        : query_(query), index_(index), scorer_(index.totals()) {
        for (const Query::Word& word : query.words) {
            if (query.terms[word.term].inProse > 0) {
                keyStemOf_[word.term] = keyStemOf_[word.stem] = word.stem;
                keyStems_.insert(word.stem);
            }
        }
    }

    bool answersToo(const Hit& current, const Hit& stale) {
        const double share = current.score / stale.score;
        if (share >= 1 || (share >= shareOfScoreOnSameSubject && mayReplace(*current.record, *stale.record)))
            return true;
        const Coverage& coverage = coverageOf(*current.record);
        // In "what is an SLO" the one key word always stands together with itself, which shows nothing.
        if (coverage.hasAllTogether && (keyStems_.size() > 1 || query_.words.size() == 1))
            return true;
        return share >= shareOfScoreWithSameWords &&
               std::ranges::includes(coverage.stems, coverageOf(*stale.record).stems);
    }

private:
    /// A later run does not replace an earlier one, since it does not say what that one said.
    bool mayReplace(const Record& current, const Record& stale) {
        if (Record::isOfLane(current.kind) || Record::isOfLane(stale.kind))
            return false;
        return !stale.page.status.empty() || isSameSubject(subjectOf(current), subjectOf(stale));
    }

    static bool isSameSubject(const SubjectStems& left, const SubjectStems& right) {
        double leftSum = 0;
        double rightSum = 0;
        double common = 0;
        for (const auto& [stem, idf] : left) {
            leftSum += idf;
            common += right.contains(stem) ? idf : 0;
        }
        for (const auto& [stem, idf] : right)
            rightSum += idf;
        return common > 0 && common >= leastCommonSubject * std::min(leftSum, rightSum);
    }

    const SubjectStems& subjectOf(const Record& record) {
        const auto [entry, isNew] = subjects_.try_emplace(&record);
        SubjectStems& stems = entry->second;
        if (!isNew)
            return stems;
        std::vector<std::string_view> texts{record.title, record.isPage() ? fileNameOf(record.id) : ""};
        texts.insert(texts.end(), record.tags.begin(), record.tags.end());
        const auto add = [&](const Token& token) {
            const std::string stem = stemTerm(token.term);
            if (!isQuestionWord(token.term, token.term) && !stems.contains(stem))
                stems[stem] = scorer_.idf(std::max(index_.recordsWith(stem), index_.recordsWith(token.term)));
        };
        for (const std::string_view text : texts) {
            tokenise(text, add);
            forEachCasePart(text, add);
        }
        return stems;
    }

    const Coverage& coverageOf(const Record& record) {
        const auto [entry, isNew] = coverages_.try_emplace(&record);
        Coverage& coverage = entry->second;
        if (!isNew)
            return coverage;
        forEachText(record, [&](std::size_t field, std::string_view text) {
            std::map<std::size_t, std::size_t> lastSeenAt;
            for (const Query::Match& match : query_.matchesIn(text, static_cast<Field>(field), record.kind)) {
                const auto key = keyStemOf_.find(match.term);
                if (key == keyStemOf_.end())
                    continue;
                coverage.stems.insert(key->second);
                lastSeenAt[key->second] = match.begin;
                std::erase_if(lastSeenAt,
                              [&](const auto& seen) { return seen.second + sentenceBytes < match.begin; });
                coverage.hasAllTogether = coverage.hasAllTogether || lastSeenAt.size() == keyStems_.size();
            }
        });
        return coverage;
    }

    const Query& query_;
    const Index& index_;
    const Scorer scorer_;
    std::set<std::size_t> keyStems_;
    std::map<std::size_t, std::size_t> keyStemOf_; ///< For each term of a key word, the word's stem.
    std::map<const Record*, Coverage> coverages_;
    std::map<const Record*, SubjectStems> subjects_;
};

} // namespace

std::vector<Hit> mergeByFreshness(std::span<const Hit> current, std::span<const Hit> stale,
                                  const Query& query, const Index& index) {
    AnswerTest test(query, index);
    std::vector<Hit> merged;
    std::list<Hit> waiting(current.begin(), current.end());
    for (const Hit& old : stale) {
        for (auto hit = waiting.begin(); hit != waiting.end();) {
            if (test.answersToo(*hit, old)) {
                merged.push_back(*hit);
                hit = waiting.erase(hit);
            } else {
                ++hit;
            }
        }
        if (waiting.empty())
            break;
        merged.push_back(old);
    }
    merged.insert(merged.end(), waiting.begin(), waiting.end());
    return merged;
}

} // namespace stillgreen::retrieval
