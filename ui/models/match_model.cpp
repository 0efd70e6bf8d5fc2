#include "ui/models/match_model.h"

#include "app/present/evidence_chain.h"
#include "ui/models/roles.h"
#include "ui/text.h"

namespace stillgreen::ui {

void MatchModel::setResult(SearchResult result) {
    beginResetModel();
    result_ = std::move(result);
    endResetModel();
}

int MatchModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(result_.matches.size());
}

QVariant MatchModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid())
        return {};
    const SearchResult::Match& match = matchAt(index.row());
    switch (role) {
    case KeyRole: return qt(match.hit.record->id);
    case Qt::DisplayRole: return shown(match.hit.record->title);
    case Qt::AccessibleTextRole:
        return shown(match.hit.record->title) + ", " +
               qt(badNewsIn(*match.hit.record)
                      .value_or(Piece{std::string(qualityInWords(match.hit.state))})
                      .text) +
               ", " + shown(match.excerpt.text);
    default: return {};
    }
}

} // namespace stillgreen::ui
