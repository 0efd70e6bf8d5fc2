#include "core/reconcile/dashboard_judge.h"

#include <algorithm>
#include <ranges>

namespace stillgreen {
namespace {

/// Whether a lane with this reason is known to be in trouble. An unobserved lane may well be fine.
bool countsAgainstGreen(std::optional<Reason> reason) {
    return reason && isTrouble(stateOf(*reason)) && reason != Reason::Unobserved;
}

/// The worst of the lanes that one tile is about, or null.
const ComparedLane* worstOf(TilePairing::Lanes lanes) {
    const auto rank = [](const ComparedLane* lane) {
        return std::tuple(!lane->reason, stateOf(lane->reason.value_or(Reason::New)),
                          lane->reason == Reason::Unobserved);
    };
    return lanes.empty() ? nullptr : *std::ranges::min_element(lanes, {}, rank);
}

Agreement findingOfTile(const Tile& tile, const ComparedLane* lane) {
    if (lane == nullptr)
        return Agreement::Unbacked;
    if (countsAgainstGreen(lane->reason))
        return tile.verdict == Verdict::Healthy ? Agreement::FalseGreen : Agreement::Agrees;
    if (lane->reason == Reason::Succeeded)
        return tile.verdict == Verdict::Healthy ? Agreement::Agrees : Agreement::FalseRed;
    return Agreement::Unknown;
}

auto identityOf(const Tile& tile) {
    return std::tie(tile.name, tile.group);
}

std::vector<std::string> sortedIdsOf(TilePairing::Lanes lanes) {
    std::vector<std::string> ids;
    std::ranges::transform(lanes, std::back_inserter(ids), &ComparedLane::id);
    std::ranges::sort(ids);
    return ids;
}

} // namespace

void DashboardJudge::setLane(ComparedLane lane) {
    if (isOurOwnLane(lane.id))
        return;
    if (const auto known = lanes_.find(lane.id); known != lanes_.end()) {
        const ComparedLane& old = known->second;
        if (old.reason == lane.reason && old.label == lane.label && old.tiles == lane.tiles)
            return;
        removeLane(lane.id);
    }
    ComparedLane& added = lanes_[lane.id];
    added = std::move(lane);
    count(added, 1);
    index(added, true);
}

void DashboardJudge::removeLane(const std::string& id) {
    const auto known = lanes_.find(id);
    if (known == lanes_.end())
        return;
    count(known->second, -1);
    index(known->second, false);
    lanes_.erase(known);
}

void DashboardJudge::count(const ComparedLane& lane, int step) {
    if (lane.reason == Reason::Succeeded)
        healthy_ += step;
    if (!countsAgainstGreen(lane.reason))
        return;
    for (std::set<std::string>* ids : {&inTrouble_, &newlyInTrouble_})
        if (step > 0)
            ids->insert(lane.id);
        else
            ids->erase(lane.id);
}

/// Adds a lane to the pairing or removes it, and marks the tiles that this can change.
void DashboardJudge::index(const ComparedLane& lane, bool isAdded) {
    if (!pairing_)
        return;
    const std::vector<std::string> keys = TilePairing::keysOf(lane);
    if (isAdded)
        pairing_->add(lane, keys);
    else
        pairing_->remove(lane, keys);
    for (Board& board : std::views::values(boards_))
        for (const std::string& key : keys)
            for (auto [tile, end] = board.tilesByKey.equal_range(key); tile != end; ++tile)
                board.outdated.push_back(tile->second);
}

/// Takes a newer observation. A tile that is still there keeps the time at which its finding began.
void DashboardJudge::observe(Board& board, const Dashboard& dashboard) {
    const Dashboard earlier = std::exchange(board.dashboard, dashboard);
    if (earlier.tiles == dashboard.tiles)
        return;
    if (!pairing_) {
        pairing_.emplace();
        for (const ComparedLane& lane : std::views::values(lanes_))
            pairing_->add(lane, TilePairing::keysOf(lane));
    }
    const std::span<const Tile> before = earlier.tiles.all();
    const std::span<const Tile> now = dashboard.tiles.all();
    if (std::ranges::equal(before, now, {}, identityOf, identityOf)) {
        for (std::size_t position = 0; position < now.size(); ++position)
            if (before[position].verdict != now[position].verdict)
                board.outdated.push_back(position);
        return;
    }

    std::vector<TileState> states = std::exchange(board.tiles, {});
    board.tilesByKey.clear();
    board.outdated.clear();
    board.tilesByFinding = {};
    for (std::size_t old = 0; const Tile& tile : now) {
        while (old < before.size() && identityOf(before[old]) < identityOf(tile))
            ++old;
        const std::size_t position = board.tiles.size();
        if (old < before.size() && identityOf(before[old]) == identityOf(tile))
            board.tiles.push_back(std::move(states[old++]));
        else
            board.tiles.push_back({TilePairing::keysOf(dashboard.name, tile)});
        ++board.count(board.tiles.back().finding);
        board.outdated.push_back(position);
        for (const std::string& key : board.tiles.back().keys)
            board.tilesByKey.emplace(key, position);
    }
}

void DashboardJudge::judgeTile(Board& board, std::size_t position, Instant instant) {
    TileState& state = board.tiles[position];
    const std::vector<const ComparedLane*> lanes = pairing_->lanesOf(state.keys);
    const Agreement finding = findingOfTile(board.dashboard.tiles.all()[position], worstOf(lanes));
    if (finding != state.finding || state.since == never)
        state.since = instant;
    --board.count(std::exchange(state.finding, finding));
    ++board.count(finding);
    state.falselyGreen.clear();
    for (const ComparedLane* lane : lanes)
        if (finding == Agreement::FalseGreen && countsAgainstGreen(lane->reason))
            state.falselyGreen.push_back(lane->id);
}

Agreement DashboardJudge::findingOf(Board& board) const {
    if (board.count(Agreement::FalseGreen) > 0)
        return Agreement::FalseGreen;
    if (board.count(Agreement::FalseRed) > 0)
        return Agreement::FalseRed;
    if (!board.coversEveryLane)
        return Agreement::Agrees;
    if (board.dashboard.verdict == Verdict::Healthy)
        return inTrouble_.empty() ? Agreement::Agrees : Agreement::FalseGreen;
    return inTrouble_.empty() && healthy_ > 0 ? Agreement::FalseRed : Agreement::Agrees;
}

std::vector<std::string> DashboardJudge::falselyGreenIn(const Board& board) const {
    if (board.finding != Agreement::FalseGreen)
        return {};
    std::set<std::string> ids = board.coversEveryLane ? inTrouble_ : std::set<std::string>();
    for (const TileState& tile : board.tiles)
        ids.insert(tile.falselyGreen.begin(), tile.falselyGreen.end());
    return {ids.begin(), ids.end()};
}

DashboardJudge::Finding DashboardJudge::judgeBoard(Board& board, const Dashboard& dashboard,
                                                   Instant instant) {
    const std::tuple before(board.finding, board.dashboard.verdict, board.coversEveryLane);
    observe(board, dashboard);
    Finding finding{&dashboard};
    for (const std::size_t position : std::exchange(board.outdated, {})) {
        judgeTile(board, position, instant);
        std::ranges::copy(board.tiles[position].falselyGreen, std::back_inserter(finding.newlyFalseGreen));
    }
    board.coversEveryLane =
        !dashboard.coversOtherLanes && board.count(Agreement::Unbacked) == board.tiles.size();
    finding.agreement = board.finding = findingOf(board);
    if (before != std::tuple(board.finding, dashboard.verdict, board.coversEveryLane))
        finding.newlyFalseGreen = falselyGreenIn(board);
    else if (board.coversEveryLane && board.finding == Agreement::FalseGreen)
        finding.newlyFalseGreen.assign(newlyInTrouble_.begin(), newlyInTrouble_.end());
    return finding;
}

std::vector<DashboardJudge::Finding> DashboardJudge::compare(std::span<const Dashboard* const> dashboards,
                                                             Instant instant) {
    std::map<std::string, Board> earlier = std::exchange(boards_, {});
    std::vector<Finding> findings;
    for (const Dashboard* dashboard : dashboards) {
        boards_.insert(earlier.extract(dashboard->name));
        findings.push_back(judgeBoard(boards_[dashboard->name], *dashboard, instant));
    }
    newlyInTrouble_.clear();
    return findings;
}

TileVerdict DashboardJudge::verdictOn(const Tile& tile, const TileState& state) const {
    const std::vector<const ComparedLane*> lanes = pairing_->lanesOf(state.keys);
    TileVerdict verdict{
        .tile = tile, .finding = state.finding, .since = state.since, .lanes = sortedIdsOf(lanes)};
    if (const ComparedLane* worst = worstOf(lanes)) {
        verdict.lane = worst->id;
        verdict.reason = worst->reason;
    } else {
        verdict.candidates = sortedIdsOf(pairing_->namesakesOf(state.keys));
    }
    return verdict;
}

DashboardComparison DashboardJudge::comparison() const {
    DashboardComparison comparison;
    std::unordered_set<std::string> watched;
    bool isAnyWatched = false;
    for (const Board& board : std::views::values(boards_)) {
        DashboardVerdict& verdict = comparison.dashboards.emplace_back(DashboardVerdict{
            board.dashboard, board.finding, board.coversEveryLane, {}, falselyGreenIn(board)});
        isAnyWatched = isAnyWatched || !board.coversEveryLane;
        verdict.tiles.reserve(board.tiles.size());
        for (std::size_t position = 0; const Tile& tile : board.dashboard.tiles.all()) {
            verdict.tiles.push_back(verdictOn(tile, board.tiles[position++]));
            watched.insert(verdict.tiles.back().lanes.begin(), verdict.tiles.back().lanes.end());
        }
    }
    for (const auto& [id, lane] : lanes_)
        if (isAnyWatched && lane.reason && !watched.contains(id))
            comparison.unwatched.push_back(id);
    std::ranges::sort(comparison.unwatched);
    return comparison;
}

const Dashboard* naiveDashboardAmong(std::span<const DashboardJudge::Finding> findings) {
    for (const DashboardJudge::Finding& finding : std::views::reverse(findings))
        if (finding.misleads())
            return finding.dashboard;
    return findings.empty() ? nullptr : findings.back().dashboard;
}

} // namespace stillgreen
