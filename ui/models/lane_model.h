#pragma once

#include "app/lanes/listing.h"
#include "app/present/timeline.h"
#include "core/incidents/incidents.h"

#include <QAbstractTableModel>
#include <set>

namespace stillgreen::ui {

/// The rows of the overview: the dashboard if there ever is one, then the lanes, trouble first, under the
/// headings of their groups. A lane's key is its id, unless an earlier group has it too. The dashboard's key
/// is empty.
class LaneModel : public QAbstractTableModel {
public:
    enum Column { Name, State, Since, Runs, ColumnCount };

    /// A lane's row has a verdict. A group's heading has only a group. The dashboard's row has neither.
    struct Row {
        const LaneVerdict* verdict = nullptr;
        const LaneGroup* group = nullptr;
        bool isRepeat = false; ///< An earlier group lists the same lane.

        bool isHeading() const { return verdict == nullptr && group != nullptr; }
    };

    /// Shows a new status. The model is reset only if the set of rows or their order has changed.
    void present(std::shared_ptr<const Timeline> timeline, std::shared_ptr<const Status> status);
    void arrange(LaneFilter filter, Grouping grouping);
    /// Hides a group's lanes, or shows them again.
    void toggleFolded(int headingRow);
    /// While set, ungrouped rows keep their places, so that they do not jump as time is dragged.
    void holdOrder(bool hold);

    /// Gives the lane's open incident at the instant on show, or null. It has to be set before any lane is
    /// shown.
    std::function<const Incident*(const Lane&)> incidentOf;

    const Row& rowAt(int row) const { return rows_.at(row); }
    /// The lane in the row of `index`. Null for a heading, the dashboard or an invalid index.
    const Lane* laneAt(const QModelIndex& index) const;
    /// The lanes of these rows, each once. A heading stands for all of its group.
    std::vector<const LaneVerdict*> lanesAt(std::span<const int> rows) const;
    /// The longest name in bytes, for sizing the first column.
    QString longestName() const;

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    std::vector<Row> rowsOf(const std::vector<LaneGroup>& groups, const Status& status) const;
    Piece textOf(const Row& row, int column) const;
    Piece stateOf(const LaneVerdict& verdict) const;
    std::string sinceOf(const LaneVerdict& verdict) const;
    std::string detailOf(const Row& row) const;
    std::string runsInWords(const Row& row) const;

    std::shared_ptr<const Timeline> timeline_;
    std::shared_ptr<const Status> status_;
    std::vector<LaneGroup> groups_;
    std::vector<Row> rows_;
    LaneFilter filter_;
    Grouping grouping_ = Grouping::None;
    std::set<std::string> folded_;
    bool holdOrder_ = false;
};

} // namespace stillgreen::ui
