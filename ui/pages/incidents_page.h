#pragma once

#include "app/notify/notifications.h"
#include "ui/models/row_model.h"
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

protected:
    void refresh() override;
    void resizeEvent(QResizeEvent* event) override;

private:
    struct Listed {
        const Lane* lane = nullptr;
        const Incident* incident = nullptr;
    };
    struct Read {
        IncidentList list;
        std::optional<notify::Notifications> notifications; ///< Empty unless a ledger is open.
        std::vector<Listed> listed;
        std::vector<RowModel::Row> rows;
    };

    static Result<Read> read(const Timeline& timeline, const Times& times, const Subject& alsoWanted,
                             bool seesMessages);
    void present(Result<Read> read);
    void presentHeadline(const Read& read);
    void presentSelection();

    LatestJob reading_;
    Read read_;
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
