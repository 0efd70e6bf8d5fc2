#pragma once

#include "ui/models/incident_rows.h"
#include "ui/pages/live_page.h"
#include "ui/widgets/chain_view.h"
#include "ui/widgets/keyed_table.h"
#include "ui/widgets/layouts.h"

namespace stillgreen::ui {

/// Lists the open incidents, then those of the last week, each with its story and who was told.
class IncidentsPage : public LivePage {
public:
    explicit IncidentsPage(const PageContext& context);

    void reveal(const Subject& subject) override;
    Subject subject() const override;
    bool focusSearch() override;

protected:
    void refresh() override;
    void resizeEvent(QResizeEvent* event) override;

private:
    struct Read {
        IncidentList list;
        std::optional<notify::Notifications> notifications; ///< Empty unless a ledger is open.
        std::shared_ptr<const Status> status;
    };
    struct Shown {
        std::shared_ptr<const Read> read;
        IncidentRows rows;
    };

    static Result<Read> read(const Timeline& timeline, const Times& times, const Subject& alsoWanted,
                             bool seesMessages);
    static Shown arranged(std::shared_ptr<const Read> read, const IncidentView& view);
    IncidentView view() const;
    void arrange();
    void clearFilters();
    std::vector<ListedIncident> selectedIncidents() const;
    void present(Result<Shown> shown);
    void presentHeadline(const Read& read);
    void presentSelection();
    void presentStory(const ListedIncident& listed);

    LatestJob reading_;
    std::shared_ptr<const Read> read_;
    std::vector<ListedIncident> listed_; ///< It points into `read_`.
    std::optional<Instant> lookedAt_;
    QPushButton* addChannel_;
    QLineEdit* filter_ = searchField("Filter incidents", [this] { arrange(); });
    QPushButton* onlyOpen_ = toggle("Only open", [this] { arrange(); });
    QComboBox* grouping_ = choice("Group by", {"No groups", "By tag", "By owner", "By source", "By cause"},
                                  [this] { arrange(); });
    Subject revealed_;
    bool isRevealing_ = false;
    GlyphView* glyph_ = new GlyphView(22);
    Label* headline_ = new Label(Type::Heading);
    RowModel* model_ = new RowModel({"Lane", "Opened", "State", "Told"});
    KeyedTable* table_ = named("Incident list", new KeyedTable(model_));
    QWidget* panel_ = new QWidget;
    Label* title_ = new Label(Type::Heading);
    Label* state_ = new Label;
    ChainView* story_ = named("Story", new ChainView(context().lead));
    Label* toldHeading_ = new OneLine(Type::Caption, Tone::Muted);
    ChainView* told_ = named("Who was told", new ChainView(context().lead));
};

} // namespace stillgreen::ui
