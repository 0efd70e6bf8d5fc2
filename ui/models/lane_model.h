#pragma once

#include "app/lanes/listing.h"
#include "app/present/timeline.h"
#include "ui/inbox.h"

#include <QAbstractTableModel>
#include <set>

namespace stillgreen::ui {

/// The rows of the overview: each dashboard, then the lanes in the order of the triage, under the headings of
/// their groups. A lane's key is its id, unless an earlier group has it too. A dashboard's key is a tab and
/// its name.
class LaneModel : public QAbstractTableModel {
public:
    enum Column { Name, State, Since, Runs, ColumnCount };

    /// A lane's row has a verdict. A group's heading has only a group. A dashboard's row has neither.
    struct Row {
        const LaneVerdict* verdict = nullptr;
        const LaneGroup* group = nullptr;
        bool isRepeat = false; ///< An earlier group lists the same lane.
        const DashboardHistory* dashboard = nullptr;

        bool isHeading() const { return verdict == nullptr && group != nullptr; }
    };

    /// Shows a new status. The model is reset only if the set of rows or their order has changed.
    void present(std::shared_ptr<const Timeline> timeline, std::shared_ptr<const Status> status,
                 std::shared_ptr<const Triaged> triaged);
    /// Sorts each group. A negative column restores the order of the triage.
    void sort(int column, Qt::SortOrder order) override;
    void arrange(LaneFilter filter, Grouping grouping);
    /// Hides a group's lanes, or shows them again.
    void toggleFolded(int headingRow);
    /// While set, ungrouped rows keep their places, so that they do not jump as time is dragged.
    void holdOrder(bool hold);

    const Row& rowAt(int row) const { return rows_.at(row); }
    /// The lane in the row of `index`. Null for a heading, a dashboard or an invalid index.
    const Lane* laneAt(const QModelIndex& index) const;
    /// The lanes of these rows, each once. A heading stands for all of its group.
    std::vector<const LaneVerdict*> lanesAt(std::span<const int> rows) const;
    /// Whether the row is listed beneath the upstream lane that explains its trouble.
    bool isUnderItsCause(const Row& row) const;
    /// The longest name in bytes, for sizing the first column.
    QString longestName() const;

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    void presentAgain() { present(timeline_, status_, triaged_); }
    void putInOrder(std::vector<const LaneVerdict*>& lanes) const;
    std::pair<std::int64_t, std::string> sortKeyFor(const LaneVerdict& verdict) const;
    std::vector<Row> rowsOf(const std::vector<LaneGroup>& groups) const;
    Piece textOfDashboard(const DashboardHistory& dashboard, int column) const;
    bool isNew(const Row& row) const;
    Piece textOf(const Row& row, int column) const;
    Piece stateOf(const LaneVerdict& verdict) const;
    std::string detailOf(const Row& row) const;
    std::string runsInWords(const Row& row) const;

    std::shared_ptr<const Timeline> timeline_;
    std::shared_ptr<const Status> status_;
    std::shared_ptr<const Triaged> triaged_;
    std::vector<LaneGroup> groups_;
    std::vector<Row> rows_;
    LaneFilter filter_;
    Grouping grouping_ = Grouping::None;
    std::set<std::string> folded_;
    bool holdOrder_ = false;
    int sortedBy_ = -1;
    bool isDescending_ = false;
};

} // namespace stillgreen::ui
