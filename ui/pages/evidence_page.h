#pragma once

#include "app/records/search.h"
#include "ui/session.h"

#include <QWidget>

class QButtonGroup;
class QLineEdit;
class QPushButton;

namespace stillgreen::ui {

class KeyedTable;
class Label;
class MatchModel;
class RecordPanel;

/// Search as you type. The index is built in the background, and only once the page is looked at.
class EvidencePage : public QWidget {
public:
    explicit EvidencePage(Session& session);

    void setQuery(const QString& text);
    void focusQuery();
    void showRecord(const std::string& id);
    bool busy() const { return indexing_.busy() || searching_.busy(); }

protected:
    void showEvent(QShowEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    QLayout* buildFilters();
    QLineEdit* field(const char* name);
    void clearFilters();
    void startOver();
    void refresh();
    void runSearch();
    void present(Result<SearchResult> result);
    void presentRecord();

    Session& session_;
    std::weak_ptr<const Timeline> indexed_;
    std::optional<SearchIndex> index_;
    LatestJob indexing_;
    LatestJob searching_;
    std::size_t limit_ = 0;
    bool fresh_ = true;  ///< The query has changed, so the best match is to be selected.
    std::string linked_; ///< A record that a link led to, until the user picks another.

    QLineEdit* query_;
    QLineEdit* tag_;
    QLineEdit* owner_;
    QLineEdit* lane_;
    QButtonGroup* quality_;
    QPushButton* byScore_;
    Label* remarks_;
    MatchModel* model_;
    KeyedTable* table_;
    QPushButton* more_;
    RecordPanel* panel_;
};

} // namespace stillgreen::ui
