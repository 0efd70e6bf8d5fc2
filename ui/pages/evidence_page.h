#pragma once

#include "app/records/search.h"
#include "ui/pages/live_page.h"

#include <QWidget>

class QButtonGroup;
class QLineEdit;
class QPushButton;

namespace stillgreen::ui {

class KeyedTable;
class Label;
class MatchModel;
class RecordPanel;

/// Search as you type. The index is built in the background, and held only while the page is looked at, since
/// a ledger's grows with it.
class EvidencePage : public LivePage {
public:
    explicit EvidencePage(const PageContext& context);

    void setQuery(const QString& text);
    bool focusSearch() override;
    void reveal(const Subject& subject) override;
    Subject subject() const override;

protected:
    void refresh() override;
    void showEvent(QShowEvent* event) override;
    void hideEvent(QHideEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    QLayout* buildFilters();

    void clearFilters();
    void startOver();
    void runSearch();
    void present(Result<SearchResult> result);
    void presentRecord();

    std::weak_ptr<const Timeline> indexed_;
    std::optional<SearchIndex> index_;
    LatestJob indexing_;
    LatestJob searching_;
    Subject leftAt_;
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
