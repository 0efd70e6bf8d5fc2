#include "retrieval/segment.h"

#include "retrieval/compounds.h"
#include "retrieval/folding.h"

#include <algorithm>
#include <bit>
#include <deque>
#include <numeric>
#include <random>

namespace stillgreen::retrieval {
namespace {

std::vector<std::string> labelsOf(const Record& record) {
    if (record.kind == RecordKind::Run)
        return {laneLabel(std::get<ReceiptAssertion>(*record.claims.front().operational).laneId)};
    if (record.kind == RecordKind::Note)
        return {laneLabel(record.tags.back())};
    if (record.receipt)
        return {documentLabel(record.id), pathLabel(record.receipt->documentPath)};
    return {};
}

} // namespace

/// Builds a segment: it reads each record's terms, and then inverts them into postings with a counting sort.
class Segment::Builder {
public:
    explicit Builder(Segment& segment) : segment_(segment) {}

    void build() {
        segment_.entries_.items.reserve(segment_.records_.size());
        for (const Record& record : segment_.records_)
            read(record);
        numberCountsByUse();
        allot();
        fill();
        std::random_device random;
        segment_.header_.items = {{std::uint64_t{random()} << 32U | random(), totals_}};
    }

private:
    struct Posting {
        std::uint32_t term = 0;
        std::uint32_t code = 0;
    };

    struct TermState {
        std::uint32_t lastRecord = ~std::uint32_t{0};
        std::uint32_t position = 0; ///< The term's position in `inRecord_`, for that record.
        std::uint32_t postings = 0;
        std::uint32_t blocks = 0;
        std::uint32_t codeBytes = 1;
        std::optional<std::uint32_t> stem;
    };

    void read(const Record& record) {
        const auto number = static_cast<std::uint32_t>(segment_.entries_.size());
        Counts lengths{};
        inRecord_.clear();
        std::size_t field = 0;
        const std::function<void(const Token&)> count = [&](const Token& token) {
            ++lengths[field];
            ++countsOf(segment_.terms_.add(token.term), number)[field];
        };
        const std::function<void(const Token&)> countImplied = [&](const Token& token) {
            ++countsOf(segment_.terms_.add(stemTerm(token.term)), number)[field];
        };
        forEachText(record, [&](std::size_t textField, std::string_view text) {
            field = textField;
            tokenise(text, count);
            if (isProse(record.kind))
                forEachImpliedWord(text, static_cast<Field>(field), countImplied);
        });
        if (isProse(record.kind))
            addStems(number);
        for (const std::string& label : labelsOf(record))
            countsOf(segment_.terms_.add(label), number);

        for (const auto& [term, counts] : inRecord_)
            postings_.push_back({term, codeOf(counts)});
        recordEnds_.push_back(postings_.size());
        segment_.entries_.items.push_back({lengths, record.kind, validityOf(record), record.updatedAt});
        segment_.sortKeys_.add(sortKeyOf(record));
        totals_.add(lengths, record.kind);
    }

    /// Adds the counts of each of the record's words to those of its stem.
    void addStems(std::uint32_t record) {
        // NOLINTNEXTLINE(modernize-loop-convert): the stems are added to the list that is being read.
        for (std::size_t position = 0, terms = inRecord_.size(); position < terms; ++position) {
            const auto [word, counts] = inRecord_[position];
            if (isStemTerm(segment_.terms_.term(word)))
                continue;
            if (!states_[word].stem)
                states_[word].stem = segment_.terms_.add(stemTerm(segment_.terms_.term(word)));
            Counts& sums = countsOf(*states_[word].stem, record);
            std::ranges::transform(sums, counts, sums.begin(), std::plus());
        }
    }

    Counts& countsOf(std::uint32_t term, std::uint32_t record) {
        if (term == states_.size())
            states_.emplace_back();
        TermState& state = states_[term];
        if (state.lastRecord != record) {
            if (state.lastRecord / windowSize != record / windowSize)
                ++state.blocks;
            ++state.postings;
            state.lastRecord = record;
            state.position = static_cast<std::uint32_t>(inRecord_.size());
            inRecord_.emplace_back(term, Counts{});
        }
        return inRecord_[state.position].second;
    }

    std::uint32_t codeOf(const Counts& counts) {
        const std::uint32_t code =
            distinctCounts_.add({reinterpret_cast<const char*>(counts.data()), sizeof counts});
        if (code == uses_.size()) {
            uses_.push_back(0);
            segment_.countTable_.items.push_back(counts);
        }
        ++uses_[code];
        return code;
    }

    void numberCountsByUse() {
        std::vector<std::uint32_t> byUse(uses_.size());
        std::iota(byUse.begin(), byUse.end(), 0);
        std::ranges::stable_sort(byUse, std::ranges::greater{},
                                 [&](std::uint32_t code) { return uses_[code]; });
        std::vector<std::uint32_t> renumbered(byUse.size());
        const std::vector<Counts> firstSeen = segment_.countTable_.items;
        for (std::uint32_t rank = 0; rank < byUse.size(); ++rank) {
            renumbered[byUse[rank]] = rank;
            segment_.countTable_.items[rank] = firstSeen[byUse[rank]];
        }
        for (Posting& posting : postings_) {
            posting.code = renumbered[posting.code];
            if (const std::uint32_t bytes = (std::bit_width(posting.code) + 7) / 8; bytes > 1)
                states_[posting.term].codeBytes = std::max(states_[posting.term].codeBytes, bytes);
        }
    }

    void allot() {
        Offsets next;
        segment_.offsets_.items.reserve(states_.size() + 1);
        for (const TermState& state : states_) {
            segment_.offsets_.items.push_back(next);
            next = {next.blocks + state.blocks, next.places + state.postings,
                    next.codes + state.postings * state.codeBytes};
        }
        segment_.offsets_.items.push_back(next);
        segment_.blocks_.items.resize(next.blocks);
        segment_.places_.items.resize(next.places);
        segment_.codes_.items.resize(next.codes);
    }

    /// Postings land all over the arrays, so all that is needed of a term is kept in one cache line.
    struct Cursor {
        Offsets next;
        std::uint16_t codeBytes = 1;
        std::int16_t window = -1;
    };

    void fill() {
        const Scorer scorer(totals_);
        std::vector<Cursor> cursors;
        for (std::size_t term = 0; term < states_.size(); ++term)
            cursors.push_back({segment_.offsets_[term], static_cast<std::uint16_t>(states_[term].codeBytes)});
        for (std::size_t record = 0, position = 0; record < recordEnds_.size(); ++record) {
            const Entry& entry = segment_.entry(record);
            // Cache the ceilings of the lowest codes, which nearly all of a record's terms share.
            std::array<std::uint16_t, 16> commonCeilings{};
            for (; position < recordEnds_[record]; ++position) {
                const auto [term, code] = postings_[position];
                std::uint16_t rareCeiling = 0;
                std::uint16_t& ceiling = code < commonCeilings.size() ? commonCeilings.at(code) : rareCeiling;
                if (ceiling == 0)
                    ceiling = static_cast<std::uint16_t>(
                        scorer.saturation(segment_.countTable_[code], entry.lengths, entry.kind) * 65535 + 1);
                post(cursors[term], record, code, ceiling);
            }
        }
    }

    void post(Cursor& cursor, std::size_t record, std::uint32_t code, std::uint16_t ceiling) {
        const auto window = static_cast<std::uint8_t>(record / windowSize);
        if (std::exchange(cursor.window, window) != window) {
            segment_.blocks_.items[cursor.next.blocks++] = {window, 0, ceiling};
        } else {
            Block& block = segment_.blocks_.items[cursor.next.blocks - 1];
            ++block.lastPosting;
            block.ceiling = std::max(block.ceiling, ceiling);
        }
        segment_.places_.items[cursor.next.places++] = static_cast<std::uint8_t>(record % windowSize);
        for (std::uint32_t byte = cursor.codeBytes; byte > 0; --byte)
            segment_.codes_.items[cursor.next.codes++] = static_cast<std::uint8_t>(code >> (8 * (byte - 1)));
    }

    Segment& segment_;
    Totals totals_;
    std::vector<TermState> states_;
    std::vector<std::pair<std::uint32_t, Counts>> inRecord_;
    std::deque<Posting> postings_; ///< A vector would need twice the memory as it grew.
    std::vector<std::size_t> recordEnds_;
    TermTable distinctCounts_;
    std::vector<std::size_t> uses_;
};

std::string laneLabel(std::string_view lane) {
    return std::string("\1lane ").append(lane);
}

std::string documentLabel(std::string_view id) {
    return std::string("\1document ").append(id);
}

std::string pathLabel(std::string_view path) {
    return std::string("\1path ").append(path);
}

std::string sortKeyOf(const Record& record) {
    std::string key = caseFolded(record.title);
    std::ranges::replace(key, '\0', '\1');
    return key.append(1, '\0').append(record.id).append(1, '\0').append(record.folder);
}

void Segment::forEachColumn(auto& segment, auto visit) {
    TermTable::forEachColumn(segment.terms_, visit);
    std::apply([&](auto&... columns) { (visit(columns), ...); },
               std::tie(segment.header_, segment.entries_, segment.sortKeys_.text, segment.sortKeys_.ends,
                        segment.offsets_, segment.blocks_, segment.places_, segment.codes_,
                        segment.countTable_));
}

Segment::Segment(Records owner, std::span<const Record> records)
    : owner_(std::move(owner)), records_(records) {
    Builder(*this).build();
    forEachColumn(*this, [](auto& column) { column.items.shrink_to_fit(); });
    if (!owner_)
        packedRecords_.store(std::exchange(records_, {}));
}

Segment::Segment(const std::shared_ptr<const Archive>& archive) : isOpenedFromFile_(true) {
    std::size_t number = 0;
    const auto attach = [&](auto& column) { column.attach(archive, number++); };
    forEachColumn(*this, attach);
    RecordBlocks::forEachColumn(packedRecords_, attach);
}

bool Segment::save(const std::string& path) const {
    RecordBlocks shared;
    shared.store(records_);
    const RecordBlocks& records = owner_ ? shared : packedRecords_;
    std::vector<std::string_view> arrays;
    const auto add = [&](const auto& column) { arrays.push_back(column.bytes()); };
    forEachColumn(*this, add);
    RecordBlocks::forEachColumn(records, add);
    return Archive::write(path, arrays);
}

const Record& Segment::record(std::size_t number) const {
    if (owner_)
        return records_[number];
    const std::scoped_lock lock(unpacking_);
    if (const auto known = unpacked_.find(number); known != unpacked_.end())
        return known->second;
    return unpacked_.emplace(number, packedRecords_.read(number)).first->second;
}

Record Segment::copyOfRecord(std::size_t number) const {
    return owner_ ? records_[number] : packedRecords_.read(number);
}

bool Segment::recordPasses(std::size_t number, const std::function<bool(const Record&)>& test) const {
    return owner_ ? test(records_[number]) : test(packedRecords_.read(number));
}

std::string_view Segment::id(std::size_t number) const {
    const std::string_view key = sortKey(number);
    return key.substr(0, key.rfind('\0')).substr(key.find('\0') + 1);
}

Segment::Postings Segment::postings(std::string_view term) const {
    const auto number = terms_.find(term);
    if (!number)
        return {};
    const Offsets& begin = offsets_[*number];
    const Offsets& end = offsets_[*number + 1];
    const std::size_t count = end.places - begin.places;
    return {blocks_.slice(begin.blocks, end.blocks - begin.blocks), places_.slice(begin.places, count),
            codes_.slice(begin.codes, end.codes - begin.codes).data(), (end.codes - begin.codes) / count,
            &countTable_};
}

std::size_t Segment::bytes() const {
    std::size_t sum = 0;
    forEachColumn(*this, [&](const auto& column) { sum += column.bytes().size(); });
    return sum;
}

} // namespace stillgreen::retrieval
