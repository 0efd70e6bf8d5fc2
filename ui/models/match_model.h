#pragma once

#include "app/present/search.h"

#include <QAbstractListModel>

namespace stillgreen::ui {

/// The matches of one search. A row's key is its record's id.
class MatchModel : public QAbstractListModel {
public:
    void setResult(SearchResult result);

    const SearchResult& result() const { return result_; }
    const SearchResult::Match& matchAt(int row) const { return result_.matches.at(row); }

    int rowCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;

private:
    SearchResult result_;
};

} // namespace stillgreen::ui
