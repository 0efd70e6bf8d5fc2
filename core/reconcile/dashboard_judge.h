#pragma once

#include "core/reconcile/tile_pairing.h"

#include <set>

/// The rule that compares each dashboard, and each of its tiles, with the lanes' states. docs/dashboards.md
/// states it for users.
namespace stillgreen {

/// How a tile or a dashboard compares with the evidence, in the order in which they are shown: wrong first.
enum class Agreement { FalseGreen, FalseRed, Unknown, Unbacked, Agrees };

constexpr auto namesOf(Agreement /*tag*/) {
    return nameList("false_green", "false_red", "unknown", "unbacked", "agrees");
}

constexpr bool isWrong(Agreement finding) {
    return finding <= Agreement::FalseRed;
}

struct TileVerdict {
    Tile tile;
    Agreement finding = Agreement::Unbacked;
    Instant since;                       ///< The first comparison in the row that gave this finding.
    std::string lane;                    ///< The worst of the lanes that the tile is about, or empty.
    std::optional<Reason> reason;        ///< That lane's reason, if it was judged.
    std::vector<std::string> lanes;      ///< Every lane that the tile is about, sorted.
    std::vector<std::string> candidates; ///< The lanes whose names fit, if none is taken because several do.
};

struct DashboardVerdict {
    Dashboard dashboard;
    Agreement finding = Agreement::Agrees; ///< FalseGreen, FalseRed or Agrees.
    bool coversEveryLane = true;           ///< No tile is about a lane.
    std::vector<TileVerdict> tiles;        ///< Sorted by name.
    std::vector<std::string> falselyGreen; ///< The lanes in trouble that it shows as healthy, sorted.
};

/// Every dashboard beside the evidence, at one instant.
struct DashboardComparison {
    std::vector<DashboardVerdict> dashboards; ///< Sorted by name.
    std::vector<std::string> unwatched;       ///< Sorted. Empty until some tile is about a lane.
};

/// Keeps the findings up to date while lanes and dashboards change, at the cost of what changed. The same
/// judge serves one instant, a history and a live view. It is for one thread at a time.
class DashboardJudge {
public:
    /// What one comparison found of one dashboard.
    struct Finding {
        const Dashboard* dashboard = nullptr;
        Agreement agreement = Agreement::Agrees;
        /// The lanes that it shows as healthy while they are in trouble. Those that the comparison before
        /// gave are not repeated while the dashboard keeps its verdict and its finding.
        std::vector<std::string> newlyFalseGreen;

        /// Whether the dashboard as a whole says healthy over trouble that it covers.
        bool misleads() const {
            return agreement == Agreement::FalseGreen && dashboard->verdict == Verdict::Healthy;
        }
    };

    /// Adds a lane, or replaces the one with its id. Our own source and channel lanes are ignored.
    void setLane(ComparedLane lane);
    void removeLane(const std::string& id);

    /// Compares the lanes with `dashboards`, as `Fleet::dashboardsAt` gives them. The result has their order.
    std::vector<Finding> compare(std::span<const Dashboard* const> dashboards, Instant instant);

    /// Everything that the last comparison found.
    [[nodiscard]] DashboardComparison comparison() const;

private:
    struct TileState {
        std::vector<std::string> keys;
        Agreement finding = Agreement::Unbacked;
        Instant since = never;
        std::vector<std::string> falselyGreen;
    };

    struct Board {
        Dashboard dashboard;
        std::vector<TileState> tiles; ///< One for each of the dashboard's tiles.
        std::unordered_multimap<std::string, std::size_t> tilesByKey;
        std::vector<std::size_t> outdated; ///< The tiles to judge again.
        std::array<std::size_t, allNames<Agreement>.size()> tilesByFinding{};
        Agreement finding = Agreement::Agrees;
        bool coversEveryLane = true;

        std::size_t& count(Agreement agreement) {
            return tilesByFinding.at(static_cast<std::size_t>(agreement));
        }
    };

    void index(const ComparedLane& lane, bool isAdded);
    void count(const ComparedLane& lane, int step);
    void observe(Board& board, const Dashboard& dashboard);
    void judgeTile(Board& board, std::size_t position, Instant instant);
    Finding judgeBoard(Board& board, const Dashboard& dashboard, Instant instant);
    Agreement findingOf(Board& board) const;
    std::vector<std::string> falselyGreenIn(const Board& board) const;
    TileVerdict verdictOn(const Tile& tile, const TileState& state) const;

    std::unordered_map<std::string, ComparedLane> lanes_;
    std::optional<TilePairing> pairing_; ///< Empty until a dashboard has tiles.
    std::set<std::string> inTrouble_;
    std::set<std::string> newlyInTrouble_;
    std::ptrdiff_t healthy_ = 0;
    std::map<std::string, Board> boards_;
};

/// The dashboard that gives the naive answer: the newest that misleads, or else the newest. Null if there is
/// none.
[[nodiscard]] const Dashboard* naiveDashboardAmong(std::span<const DashboardJudge::Finding> findings);

} // namespace stillgreen
