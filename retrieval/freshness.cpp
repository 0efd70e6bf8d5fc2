#include "retrieval/freshness.h"

#include "retrieval/compounds.h"

#include <algorithm>
#include <list>
#include <set>

namespace stillgreen::retrieval {
namespace {

/// The share of a stale hit's score that a current one needs if it has all the words that the stale one has.
constexpr double shareOfScoreWithSameWords = 4.0 / 5;
/// The share that it needs if the stale one is withdrawn.
constexpr double shareOfScoreIfWithdrawn = 1.0 / 3;
/// The share that it needs if it is on the very same subject. With half a subject in common it needs twice
/// this.
constexpr double shareOfScoreOnSameSubject = 1.0 / 4;
/// Words stand together if they begin within this many bytes, which is about a sentence.
constexpr std::size_t sentenceBytes = 80;

/// What a record has of the query's key words, which are those that do not only frame the question.
struct Coverage {
    std::set<std::size_t> stems; ///< Their stems' positions among the query's terms.
    bool announcesAll = false;   ///< Whether they all stand together in the title, the summary or a heading.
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
        if (share >= 1 || replaces(*current.record, *stale.record, share))
            return true;
        const Coverage& coverage = coverageOf(*current.record);
        if (query_.words.size() == 1)
            return !coverage.stems.empty();
        // In "what is an SLO" the one key word always stands together with itself, which shows nothing.
        if (coverage.announcesAll && keyStems_.size() > 1)
            return true;
        return share >= shareOfScoreWithSameWords &&
               std::ranges::includes(coverage.stems, coverageOf(*stale.record).stems);
    }

private:
    bool replaces(const Record& current, const Record& stale, double shareOfScore) {
        // A later run does not replace an earlier one, since it does not say what that one said.
        if (Record::isOfLane(current.kind) || Record::isOfLane(stale.kind) ||
            shareOfScore < shareOfScoreOnSameSubject)
            return false;
        if (!stale.page.status.empty() && shareOfScore >= shareOfScoreIfWithdrawn)
            return true;
        return shareOfScore * commonSubject(subjectOf(current), subjectOf(stale)) >=
               shareOfScoreOnSameSubject;
    }

    /// How much of the lesser subject is in the other, by idf. Zero unless they share one of the key words.
    double commonSubject(const SubjectStems& left, const SubjectStems& right) const {
        const auto isShared = [&](std::size_t stem) {
            return left.contains(query_.terms[stem].text) && right.contains(query_.terms[stem].text);
        };
        if (std::ranges::none_of(keyStems_, isShared))
            return 0;
        double leftSum = 0;
        double rightSum = 0;
        double common = 0;
        for (const auto& [stem, idf] : left) {
            leftSum += idf;
            common += right.contains(stem) ? idf : 0;
        }
        for (const auto& [stem, idf] : right)
            rightSum += idf;
        return common / std::min(leftSum, rightSum);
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
            for (const Query::Match& match : query_.matchesIn(text, static_cast<Field>(field), record.kind))
                if (const auto key = keyStemOf_.find(match.term); key != keyStemOf_.end())
                    coverage.stems.insert(key->second);
        });
        coverage.announcesAll = coverage.stems == keyStems_ && announcesAll(record);
        return coverage;
    }

    bool announcesAll(const Record& record) const {
        const auto hasAll = [&](std::string_view text) { return hasAllTogether(text, record.kind); };
        if (hasAll(record.title) || hasAll(record.summary))
            return true;
        return record.isPage() && std::ranges::any_of(markdown::outlineOf(record.content).sections, hasAll,
                                                      &markdown::Section::heading);
    }

    bool hasAllTogether(std::string_view text, RecordKind kind) const {
        std::map<std::size_t, std::size_t> lastSeenAt;
        for (const Query::Match& match : query_.matchesIn(text, Field::Summary, kind)) {
            if (const auto key = keyStemOf_.find(match.term); key != keyStemOf_.end())
                lastSeenAt[key->second] = match.begin;
            std::erase_if(lastSeenAt,
                          [&](const auto& seen) { return seen.second + sentenceBytes < match.begin; });
            if (lastSeenAt.size() == keyStems_.size())
                return true;
        }
        return false;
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
