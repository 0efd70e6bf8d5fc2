#include "ui/models/lane_model.h"

#include "app/lanes/answers.h"
#include "app/lanes/words.h"
#include "ui/models/roles.h"
#include "ui/text.h"
#include "ui/theme/glyphs.h"

#include <unordered_map>

namespace stillgreen::ui {
namespace {

std::string_view keyOf(const LaneVerdict* verdict) {
    return verdict != nullptr ? std::string_view(verdict->lane->id()) : std::string_view();
}

/// Puts `rows` in the order of `previous`, with any that it lacks at the end.
void keepOrder(std::vector<const LaneVerdict*>& rows, const std::vector<const LaneVerdict*>& previous) {
    std::unordered_map<std::string_view, std::size_t> places(previous.size());
    for (const LaneVerdict* verdict : previous)
        places.emplace(keyOf(verdict), places.size());
    std::vector<const LaneVerdict*> ordered(previous.size());
    for (const LaneVerdict* verdict : rows) {
        if (const auto place = places.find(keyOf(verdict)); place != places.end())
            ordered[place->second] = verdict;
        else
            ordered.push_back(verdict);
    }
    std::erase(ordered, nullptr);
    rows = std::move(ordered);
}

} // namespace

void LaneModel::setFilter(const QString& text, bool onlyProblems) {
    filter_ = text.trimmed();
    onlyProblems_ = onlyProblems;
    present(status_);
}

void LaneModel::holdOrder(bool hold) {
    holdOrder_ = hold;
    if (!hold)
        present(status_);
}

std::vector<const LaneVerdict*> LaneModel::rowsOf(const Status& status) const {
    std::vector<const LaneVerdict*> rows = status.troubleFirst();
    std::erase_if(rows, [&](const LaneVerdict* verdict) {
        const auto matches = [&](std::string_view text) {
            return qt(text).contains(filter_, Qt::CaseInsensitive);
        };
        return (onlyProblems_ && !isTrouble(verdict->state())) ||
               !(filter_.isEmpty() || matches(verdict->lane->id()) ||
                 matches(verdict->lane->labelAt(status.assessment.asOf)) ||
                 matches(reasonInWords(verdict->reason)));
    });
    if (holdOrder_)
        keepOrder(rows, rows_);
    if (!status.assessment.fleet->dashboards.empty() && (filter_.isEmpty() || !rows.empty()))
        rows.insert(rows.begin(), nullptr);
    return rows;
}

void LaneModel::present(std::shared_ptr<const Status> status) {
    std::vector<const LaneVerdict*> rows = status ? rowsOf(*status) : std::vector<const LaneVerdict*>();
    const bool sameRows = std::ranges::equal(rows, rows_, {}, keyOf, keyOf);
    if (!sameRows)
        beginResetModel();
    rows_ = std::move(rows);
    status_ = std::move(status);
    if (!sameRows)
        endResetModel();
    else if (!rows_.empty())
        Q_EMIT dataChanged(index(0, 0), index(rowCount() - 1, ColumnCount - 1));
}

int LaneModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(rows_.size());
}

int LaneModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : ColumnCount;
}

QVariant LaneModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid())
        return {};
    const LaneVerdict* verdict = verdictAt(index.row());
    const auto name = [&] {
        return shown(verdict != nullptr ? verdict->lane->labelAt(status_->assessment.asOf)
                                        : dashboardName(status_->assessment));
    };
    const auto detail = [&] {
        return shown(verdict != nullptr ? laneDetail(*verdict, status_->times) : dashboardDetail(*status_));
    };
    switch (role) {
    case KeyRole: return qt(keyOf(verdict));
    case DetailRole: return detail();
    case GlyphRole:
        return verdict != nullptr ? QVariant(static_cast<int>(glyphOf(verdict->reason))) : QVariant();
    case Qt::DisplayRole: return index.column() == Name ? name() : QVariant();
    case Qt::ToolTipRole: return index.column() == Name ? toolTipOf(name() + '\n' + detail()) : QVariant();
    case Qt::AccessibleTextRole:
        return name() + ", " + (verdict != nullptr ? qt(stateInWords(verdict->state())) + ", " : "") +
               detail();
    default: return {};
    }
}

QVariant LaneModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (orientation != Qt::Horizontal || role != Qt::DisplayRole)
        return {};
    return section == Name ? "Lane" : "Timeline";
}

} // namespace stillgreen::ui
