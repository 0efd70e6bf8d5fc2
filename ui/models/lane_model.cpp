#include "ui/models/lane_model.h"

#include "app/present/answers.h"
#include "app/present/lane_words.h"
#include "app/present/run_views.h"
#include "core/base/text.h"
#include "ui/models/roles.h"
#include "ui/text.h"
#include "ui/theme/glyphs.h"

#include <fmt/format.h>
#include <unordered_map>
#include <unordered_set>

namespace stillgreen::ui {
namespace {

/// The lane's id and the group's title, either of which may be empty.
std::pair<std::string_view, std::string_view> keyOf(const LaneModel::Row& row) {
    std::pair<std::string_view, std::string_view> key;
    if (row.verdict != nullptr)
        key.first = row.verdict->lane->id();
    if (row.isHeading() || row.isRepeat)
        key.second = row.group->title;
    return key;
}

/// Puts `lanes` in the order of `previous`, with any that it lacks at the end.
void keepOrder(std::vector<const LaneVerdict*>& lanes, const std::vector<LaneModel::Row>& previous) {
    std::unordered_map<std::string_view, std::size_t> places(previous.size());
    for (const LaneModel::Row& row : previous)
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
    present(timeline_, status_);
}

void LaneModel::toggleFolded(int headingRow) {
    if (const std::string& title = rowAt(headingRow).group->title; folded_.erase(title) == 0)
        folded_.insert(title);
    present(timeline_, status_);
}

void LaneModel::holdOrder(bool hold) {
    if (std::exchange(holdOrder_, hold) && !hold)
        present(timeline_, status_);
}

std::vector<LaneModel::Row> LaneModel::rowsOf(const std::vector<LaneGroup>& groups,
                                              const Status& status) const {
    std::vector<Row> rows;
    if (!status.assessment.fleet->dashboards.empty() && (!groups.empty() || status.assessment.lanes.empty()))
        rows.emplace_back();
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

void LaneModel::present(std::shared_ptr<const Timeline> timeline, std::shared_ptr<const Status> status) {
    if (!status)
        return;
    std::vector<LaneGroup> groups = listLanes(*status, filter_, grouping_);
    if (holdOrder_ && grouping_ == Grouping::None && !groups.empty())
        keepOrder(groups.front().lanes, rows_);
    std::vector<Row> rows = rowsOf(groups, *status);
    const bool sameRows = std::ranges::equal(rows, rows_, {}, keyOf, keyOf);
    if (!sameRows)
        beginResetModel();
    rows_ = std::move(rows);
    groups_ = std::move(groups);
    timeline_ = std::move(timeline);
    status_ = std::move(status);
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
        const std::string_view name =
            row.verdict != nullptr ? row.verdict->lane->labelAt(status_->times.asOf) : keyOf(row).second;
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
    if (!status_->isKnown())
        return {"not known", Tone::Muted};
    if (isPausedInTrouble(verdict, status_->times.asOf))
        return {"paused, failing", Tone::Warning};
    Piece state{std::string(reasonInWords(verdict)), toneOf(verdict.reason)};
    if (!isTrouble(verdict.state()))
        return state;
    if (const std::vector<std::string> hosts = hostsInThatState(verdict); !hosts.empty())
        state.text += " on " + (hosts.size() == 1 ? hosts.front() : counted(hosts.size(), "host"));
    const Incident* incident = incidentOf(*verdict.lane);
    if (incident != nullptr && incident->acknowledgementAt(status_->times.asOf) != nullptr)
        state.text += " · acked";
    return state;
}

std::string LaneModel::sinceOf(const LaneVerdict& verdict) const {
    const Times& times = status_->times;
    if (!status_->isKnown() || (!isTrouble(verdict.state()) && !isPausedInTrouble(verdict, times.asOf)))
        return {};
    const std::optional<Instant> since = timeline_->troubleSince(*verdict.lane, times.asOf);
    if (!since)
        return {};
    // The history may begin in the middle of the trouble.
    const bool isCutOff = *since <= std::max(timeline_->readFrom, timeline_->workspace.knownFrom());
    if (const Incident* incident = incidentOf(*verdict.lane);
        isCutOff && incident != nullptr && timeline_->workspace.ledger() != nullptr)
        return times.brief(incident->troubleSince);
    return (isCutOff ? "≤ " : "") + times.brief(*since);
}

Piece LaneModel::textOf(const Row& row, int column) const {
    if (row.verdict != nullptr) {
        switch (column) {
        case Name: return {row.verdict->lane->labelAt(status_->times.asOf)};
        case State: return stateOf(*row.verdict);
        case Since: return {sinceOf(*row.verdict)};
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
    if (column == Name)
        return {dashboardName(status_->assessment), Tone::Muted};
    if (const Dashboard* dashboard = status_->assessment.dashboard; column == State && dashboard != nullptr)
        return {fmt::format("said {}", nameOf(dashboard->verdict)), Tone::Muted};
    return {};
}

std::string LaneModel::detailOf(const Row& row) const {
    if (row.verdict != nullptr)
        return status_->isKnown() ? laneDetail(*row.verdict, status_->times) : "";
    return row.group != nullptr ? troubleIn(*row.group).text : dashboardDetail(*status_);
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
        const auto [lane, group] = keyOf(row);
        return qt(lane) + qt(prefixed("\n", group));
    }
    case Qt::DisplayRole: return shown(textOf(row, column).text);
    case ToneRole: return static_cast<int>(textOf(row, column).tone);
    case GlyphRole:
        if (row.verdict == nullptr || column != Name)
            return {};
        if (!status_->isKnown())
            return static_cast<int>(Glyph::Unknown);
        if (isPausedInTrouble(*row.verdict, status_->times.asOf))
            return static_cast<int>(Glyph::Warning);
        return static_cast<int>(glyphOf(row.verdict->reason));
    case Qt::ToolTipRole:
        if (column == Runs)
            return {};
        return toolTipOf(shown(textOf(row, Name).text) + '\n' + shown(detailOf(row)));
    case Qt::AccessibleTextRole:
        if (column == Name)
            return shown(textOf(row, Name).text + ", " + textOf(row, State).text + ", " + detailOf(row));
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
