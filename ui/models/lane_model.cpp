#include "ui/models/lane_model.h"

#include "app/present/answers.h"
#include "app/present/lane_words.h"
#include "app/present/run_views.h"
#include "core/base/text.h"
#include "core/base/transformed.h"
#include "ui/lane_look.h"
#include "ui/models/roles.h"
#include "ui/text.h"
#include "ui/theme/glyphs.h"

#include <fmt/format.h>
#include <unordered_map>
#include <unordered_set>

namespace stillgreen::ui {
namespace {

/// The lane's id or the dashboard's name, and the group's title. Either may be empty.
std::pair<std::string_view, std::string_view> keyOf(const LaneModel::Row& row) {
    std::pair<std::string_view, std::string_view> key;
    if (row.verdict != nullptr)
        key.first = row.verdict->lane->id();
    if (row.dashboard != nullptr)
        key = {row.dashboard->name, "\t"};
    if (row.isHeading() || row.isRepeat)
        key.second = row.group->title;
    return key;
}

/// Puts `lanes` in the order of `previous`, with any that it lacks at the end.
void keepOrder(std::vector<const LaneVerdict*>& lanes, const std::vector<LaneModel::Row>& previous) {
    std::unordered_map<std::string_view, std::size_t> places(previous.size());
    for (const LaneModel::Row& row : previous)
        if (row.verdict != nullptr)
            places.emplace(keyOf(row).first, places.size());
    std::vector<const LaneVerdict*> ordered(previous.size());
    for (const LaneVerdict* verdict : lanes) {
        if (const auto place = places.find(verdict->lane->id()); place != places.end())
            ordered[place->second] = verdict;
        else
            ordered.push_back(verdict);
    }
    std::erase(ordered, nullptr);
    lanes = std::move(ordered);
}

Piece troubleIn(const LaneGroup& group) {
    if (group.inTrouble > 0)
        return {fmt::format("{} in trouble", group.inTrouble), Tone::Bad};
    if (group.pausedInTrouble > 0)
        return {fmt::format("{} paused, failing", group.pausedInTrouble), Tone::Warning};
    return {};
}

} // namespace

void LaneModel::arrange(LaneFilter filter, Grouping grouping) {
    filter_ = std::move(filter);
    if (std::exchange(grouping_, grouping) != grouping)
        folded_.clear();
    presentAgain();
}

void LaneModel::toggleFolded(int headingRow) {
    if (const std::string& title = rowAt(headingRow).group->title; folded_.erase(title) == 0)
        folded_.insert(title);
    presentAgain();
}

void LaneModel::holdOrder(bool hold) {
    if (std::exchange(holdOrder_, hold) && !hold)
        presentAgain();
}

void LaneModel::sort(int column, Qt::SortOrder order) {
    sortedBy_ = column == Runs ? -1 : column;
    isDescending_ = order == Qt::DescendingOrder;
    presentAgain();
}

std::pair<std::int64_t, std::string> LaneModel::sortKeyFor(const LaneVerdict& verdict) const {
    if (sortedBy_ == Name)
        return {0, sortKeyOf(verdict.lane->labelAt(status_->times.asOf))};
    if (sortedBy_ == State) {
        const Piece state = stateOf(verdict);
        return {-static_cast<std::int64_t>(state.tone), state.text};
    }
    return {failingSince(verdict, *timeline_, *status_, *triaged_).at.time_since_epoch().count(), ""};
}

void LaneModel::putInOrder(std::vector<const LaneVerdict*>& lanes) const {
    if (sortedBy_ >= 0) {
        auto keyed = transformed(
            lanes, [this](const LaneVerdict* each) { return std::pair(sortKeyFor(*each), each); });
        std::ranges::stable_sort(keyed, [this](const auto& one, const auto& other) {
            return isDescending_ ? other.first < one.first : one.first < other.first;
        });
        lanes = transformed(keyed, [](const auto& each) { return each.second; });
    } else if (!triaged_->places.empty()) {
        // Trouble that is newer than the triage comes first, and a calm lane keeps its place after it all.
        std::multimap<std::size_t, const LaneVerdict*> leading;
        std::erase_if(lanes, [&](const LaneVerdict* verdict) {
            const Triaged::Place* place = triaged_->placeOf(*verdict);
            if (place == nullptr && !isTrouble(verdict->state()))
                return false;
            leading.emplace(place != nullptr ? place->position + 1 : 0, verdict);
            return true;
        });
        const auto first = transformed(leading, [](const auto& each) { return each.second; });
        lanes.insert(lanes.begin(), first.begin(), first.end());
    }
}

std::vector<LaneModel::Row> LaneModel::rowsOf(const std::vector<LaneGroup>& groups) const {
    const Status& status = *status_;
    std::vector<Row> rows;
    if (!groups.empty() || status.assessment.lanes.empty())
        for (const DashboardHistory& dashboard : timeline_->history.dashboards)
            rows.push_back({.dashboard = &dashboard});
    std::vector<bool> isListed(status.assessment.lanes.size());
    for (const LaneGroup& group : groups) {
        if (grouping_ != Grouping::None)
            rows.push_back({nullptr, &group});
        if (folded_.contains(group.title))
            continue;
        for (const LaneVerdict* verdict : group.lanes) {
            const std::size_t position = verdict - status.assessment.lanes.data();
            rows.push_back({verdict, &group, isListed[position]});
            isListed[position] = true;
        }
    }
    return rows;
}

void LaneModel::present(std::shared_ptr<const Timeline> timeline, std::shared_ptr<const Status> status,
                        std::shared_ptr<const Triaged> triaged) {
    if (!status)
        return;
    // The old rows point into these until they are replaced.
    const std::pair old(std::exchange(timeline_, std::move(timeline)),
                        std::exchange(status_, std::move(status)));
    triaged_ = std::move(triaged);
    std::vector<LaneGroup> groups = listLanes(*status_, filter_, grouping_);
    if (holdOrder_ && grouping_ == Grouping::None && !groups.empty())
        keepOrder(groups.front().lanes, rows_);
    else
        std::ranges::for_each(groups, [this](LaneGroup& group) { putInOrder(group.lanes); });
    std::vector<Row> rows = rowsOf(groups);
    const bool sameRows = std::ranges::equal(rows, rows_, {}, keyOf, keyOf);
    if (!sameRows)
        beginResetModel();
    rows_ = std::move(rows);
    groups_ = std::move(groups);
    if (!sameRows)
        endResetModel();
    else if (!rows_.empty())
        Q_EMIT dataChanged(index(0, 0), index(rowCount() - 1, ColumnCount - 1));
}

const Lane* LaneModel::laneAt(const QModelIndex& index) const {
    if (!index.isValid() || rowAt(index.row()).verdict == nullptr)
        return nullptr;
    return rowAt(index.row()).verdict->lane;
}

std::vector<const LaneVerdict*> LaneModel::lanesAt(std::span<const int> rows) const {
    std::vector<const LaneVerdict*> lanes;
    std::unordered_set<const LaneVerdict*> known{nullptr};
    for (const int index : rows) {
        const Row& row = rowAt(index);
        const auto ofRow = row.isHeading() ? std::span(row.group->lanes) : std::span(&row.verdict, 1);
        for (const LaneVerdict* verdict : ofRow)
            if (known.insert(verdict).second)
                lanes.push_back(verdict);
    }
    return lanes;
}

QString LaneModel::longestName() const {
    std::string_view longest;
    for (const Row& row : rows_) {
        std::string_view name = row.isHeading() ? keyOf(row).second : keyOf(row).first;
        if (row.verdict != nullptr)
            name = row.verdict->lane->labelAt(status_->times.asOf);
        longest = std::ranges::max(longest, name, {}, std::ranges::size);
    }
    return shown(longest);
}

int LaneModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(rows_.size());
}

int LaneModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : ColumnCount;
}

Piece LaneModel::stateOf(const LaneVerdict& verdict) const {
    const Times& times = status_->times;
    if (!status_->isKnown())
        return {"not known", Tone::Muted};
    const Triaged::Place* place = triaged_->placeOf(verdict);
    if (place != nullptr && place->ended != nullptr)
        return {"recovered at " + times.brief(place->ended->incident->closedAt), Tone::Good};
    const Concern* concern = place != nullptr ? place->concern : nullptr;
    Piece state = stateInWords(concernFor(verdict, times.asOf, *triaged_));
    if (!isTrouble(verdict.state()))
        return state;
    if (const std::vector<std::string> hosts = hostsInThatState(verdict); !hosts.empty())
        state.text += " on " + (hosts.size() == 1 ? hosts.front() : counted(hosts.size(), "host"));
    if (concern == nullptr)
        return state;
    if (concern->stage == Concern::Stage::Acknowledged)
        state.text += " · acked";
    if (concern->upstream != nullptr)
        state.text += " ← " + shortNameOf(concern->upstream->lane->labelAt(times.asOf));
    else if (concern->stage == Concern::Stage::NotAlerted)
        state.text += " · no alert yet";
    return state;
}

bool LaneModel::isNew(const Row& row) const {
    const Triaged::Place* place = row.verdict != nullptr ? triaged_->placeOf(*row.verdict) : nullptr;
    return place != nullptr && (place->ended != nullptr || place->concern->isNew);
}

bool LaneModel::isUnderItsCause(const Row& row) const {
    const bool isWholeTriage = sortedBy_ < 0 &&
                               (grouping_ == Grouping::None || grouping_ == Grouping::Cause) &&
                               filter_.isOnlyOfState();
    const Concern* concern =
        isWholeTriage && row.verdict != nullptr ? triaged_->concernOf(*row.verdict) : nullptr;
    return concern != nullptr && concern->upstream != nullptr;
}

Piece LaneModel::textOfDashboard(const DashboardHistory& dashboard, int column) const {
    const DashboardLook look = lookOf(dashboard, *status_);
    if (column == Name)
        return {dashboard.name, Tone::Muted};
    if (column == State)
        return look.state;
    return {column == Since ? status_->times.briefIfAny(look.wrongSince) : ""};
}

Piece LaneModel::textOf(const Row& row, int column) const {
    if (row.verdict != nullptr) {
        switch (column) {
        case Name: return {row.verdict->lane->labelAt(status_->times.asOf)};
        case State: return stateOf(*row.verdict);
        case Since:
            return {failingSince(*row.verdict, *timeline_, *status_, *triaged_).inWords(status_->times)};
        default: return {};
        }
    }
    if (row.group != nullptr) {
        switch (column) {
        case Name:
            return {(folded_.contains(row.group->title) ? "▸ " : "▾ ") + row.group->title, Tone::Strong};
        case State: return troubleIn(*row.group);
        case Since: return {counted(row.group->lanes.size(), "lane"), Tone::Muted};
        default: return {};
        }
    }
    return textOfDashboard(*row.dashboard, column);
}

std::string LaneModel::detailOf(const Row& row) const {
    if (row.dashboard != nullptr)
        return lookOf(*row.dashboard, *status_).detail;
    if (row.verdict == nullptr)
        return troubleIn(*row.group).text;
    if (!status_->isKnown())
        return {};
    return joinFacts(
        {laneDetail(*row.verdict, status_->times), remarksOnLane(*row.verdict, status_->times, *triaged_)});
}

std::string LaneModel::runsInWords(const Row& row) const {
    constexpr std::size_t most = 3;
    if (row.verdict == nullptr)
        return detailOf(row);
    const Times& times = status_->times;
    const auto results = row.verdict->lane->resultsBy(times.asOf);
    std::vector<std::string> runs;
    for (const Run* run : results.last(std::min(results.size(), most)))
        runs.push_back(fmt::format("{} at {}", resultOf(*row.verdict->lane, *run, times.asOf).text,
                                   times.brief(*run->endedAt)));
    return runs.empty() ? "No run has finished" : "Last runs: " + listed(runs);
}

QVariant LaneModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid())
        return {};
    const Row& row = rowAt(index.row());
    const int column = index.column();
    switch (role) {
    case KeyRole: {
        if (row.dashboard != nullptr)
            return "\t" + qt(row.dashboard->name);
        const auto [lane, group] = keyOf(row);
        return qt(lane) + qt(prefixed("\n", group));
    }
    case Qt::DisplayRole: return shown(textOf(row, column).text);
    case ToneRole: return static_cast<int>(textOf(row, column).tone);
    case HeadingRole: return row.isHeading();
    case BadgeRole: return column == Name && isNew(row) ? "new" : "";
    case GlyphRole:
        if (row.verdict == nullptr || column != Name)
            return {};
        if (!status_->isKnown())
            return static_cast<int>(Glyph::Unknown);
        return static_cast<int>(glyphOfLane(*row.verdict, status_->times.asOf, *triaged_));
    case Qt::ToolTipRole:
        if (column == Runs)
            return {};
        return toolTipOf(shown(textOf(row, Name).text) + '\n' + shown(detailOf(row)));
    case Qt::AccessibleTextRole:
        if (column == Name)
            return shown(textOf(row, Name).text + ", " + textOf(row, State).text + ", " + detailOf(row) +
                         (isNew(row) ? ", new" : ""));
        return shown(column == Runs ? runsInWords(row) : textOf(row, column).text);
    default: return {};
    }
}

QVariant LaneModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (orientation != Qt::Horizontal || role != Qt::DisplayRole || section < 0 || section >= ColumnCount)
        return {};
    return qt(nameList("Lane", "State", "Failing since", "Timeline").at(section));
}

} // namespace stillgreen::ui
