#pragma once

#include "app/present/search.h"
#include "ui/models/match_model.h"
#include "ui/pages/live_page.h"
#include "ui/pages/record_panel.h"
#include "ui/widgets/keyed_table.h"
#include "ui/widgets/layouts.h"

#include <QWidget>

#include <QButtonGroup>
#include <QLineEdit>

namespace stillgreen::ui {

/// Searches records as the user types. The index is built in the background, and held only while the page is
/// visible, since a ledger's index grows with the ledger.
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
    static constexpr std::size_t pageSize = 50;

    QLayout* buildFilters();

    void clearFilters();
    void startOver();
    void showMore();
    void runSearch();
    void present(Result<SearchResult> result);
    void presentRemarks(std::vector<std::string> remarks);
    void presentRecord();

    std::weak_ptr<const Timeline> indexed_;
    std::optional<SearchIndex> index_;
    LatestJob indexing_;
    LatestJob searching_;
    Subject leftAt_;
    std::size_t limit_ = pageSize;
    bool fresh_ = true;  ///< The query has changed, so the best match is to be selected.
    std::string linked_; ///< A record that a link led to, until the user picks another.

    QLineEdit* query_ = searchField("Search pages, records and run receipts", [this] { startOver(); });
    QLineEdit* tag_ = searchField("Tag", [this] { startOver(); });
    QLineEdit* owner_ = searchField("Owner", [this] { startOver(); });
    QLineEdit* lane_ = searchField("Lane", [this] { startOver(); });
    QButtonGroup* quality_ = new QButtonGroup(this);
    QPushButton* byScore_ = toggle("Order by score alone", [this] { startOver(); });
    Label* remarks_ = named("Remarks", new Label(Type::Small, Tone::Warning));
    Label* allRemarks_ = new OneLine(Type::Small);
    MatchModel* model_ = new MatchModel;
    KeyedTable* table_ = named("Matches", new KeyedTable(model_));
    QPushButton* more_ = button("Show more", [this] { showMore(); });
    RecordPanel* panel_ = new RecordPanel(context().lead);
};

} // namespace stillgreen::ui
