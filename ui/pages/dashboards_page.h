#pragma once

#include "app/dashboards/review.h"
#include "ui/models/row_model.h"
#include "ui/pages/live_page.h"
#include "ui/widgets/keyed_table.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"

namespace stillgreen::ui {

/// Sets each dashboard and each tile beside the evidence, wrong ones first, and lists the lanes with no tile.
class DashboardsPage : public LivePage {
public:
    explicit DashboardsPage(const PageContext& context);

protected:
    void refresh() override;

private:
    struct ListedTile {
        const ReviewedDashboard* dashboard = nullptr;
        const ReviewedTile* tile = nullptr;
    };
    struct Read {
        DashboardReview review;
        std::vector<ListedTile> tiles; ///< One for each of `tileRows`.
        std::vector<RowModel::Row> dashboardRows;
        std::vector<RowModel::Row> tileRows;
        std::vector<RowModel::Row> unwatchedRows;
    };

    static Read read(const Timeline& timeline, std::shared_ptr<const Status> status);
    void present(Read read);
    void presentUnknown(const std::string& why);
    const ListedTile* currentTile() const;
    void offerPairing();
    void askToPair();
    void unpair();

    LatestJob reading_;
    Read read_;
    GlyphView* glyph_ = new GlyphView(22);
    Label* headline_ = named("Dashboards' headline", new Label(Type::Heading));
    RowModel* dashboardModel_ = new RowModel({"Dashboard", "Finding", "Wrong in the last 7 days"});
    KeyedTable* dashboards_ = named("Dashboard list", new KeyedTable(dashboardModel_));
    RowModel* tileModel_ = new RowModel({"Tile", "Lane", "Finding"});
    KeyedTable* tiles_ = named("Tile list", new KeyedTable(tileModel_));
    RowModel* unwatchedModel_ = new RowModel({"Lanes with no tile"});
    KeyedTable* unwatched_ = named("Unwatched lanes", new KeyedTable(unwatchedModel_));
    QPushButton* pair_;
    QPushButton* unpair_;
};

} // namespace stillgreen::ui
