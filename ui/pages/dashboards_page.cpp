#include "ui/pages/dashboards_page.h"

#include "app/dashboards/operations.h"
#include "app/dashboards/review_report.h"
#include "app/present/dashboard_words.h"
#include "app/present/lane_words.h"
#include "app/present/phrases.h"
#include "core/base/transformed.h"
#include "ui/dialogs/request_dialog.h"

#include <QHeaderView>
#include <QPushButton>
#include <fmt/format.h>

namespace stillgreen::ui {
namespace {

Glyph glyphOfAgreement(Agreement finding) {
    switch (finding) {
    case Agreement::FalseGreen: return Glyph::Cross;
    case Agreement::FalseRed: return Glyph::Warning;
    case Agreement::Agrees: return Glyph::Check;
    default: return Glyph::Unknown;
    }
}

RowModel::Row dashboardRow(const ReviewedDashboard& each, const Times& times) {
    std::optional<Glyph> glyph;
    if (isWrong(each.finding))
        glyph = glyphOfAgreement(each.finding);
    return {each.dashboard.name,
            {{each.dashboard.name, observationInWords(each, times), glyph},
             {std::string(findingInWords(each)), coverageInWords(each), {}, toneOf(each.finding)},
             {textOr(timeWrongInWords(each), "never")}}};
}

RowModel::Cell laneCell(const LaneVerdict& verdict, const Times& times) {
    return {verdict.lane->labelAt(times.asOf), laneDetail(verdict, times), glyphOf(verdict.reason)};
}

RowModel::Row tileRow(const ReviewedDashboard& dashboard, const ReviewedTile& each, const Times& times) {
    RowModel::Cell lane{"none", evidenceInWords(each, times), {}, Tone::Muted};
    if (each.evidence != nullptr)
        lane = laneCell(*each.evidence, times);
    return {settingFor(dashboard.dashboard.name, each.tile),
            {{tileLabel(each.tile), fmt::format("{} shows {}", dashboard.dashboard.name, shownBy(each.tile))},
             std::move(lane),
             {std::string(agreementInWords(each.finding)),
              withPrefix("since ", wrongSinceInWords(each, times)),
              {},
              toneOf(each.finding)}}};
}

/// The lanes to offer for a tile: those whose names fit, then `preferred`, the unwatched ones and the rest.
QStringList lanesToOffer(const ReviewedTile& tile, const std::string& preferred,
                         const DashboardReview& review) {
    QStringList lanes;
    for (const std::string& id : tile.candidates)
        lanes.append(qt(id));
    lanes.append(qt(preferred));
    for (const LaneVerdict* verdict : review.unwatched)
        lanes.append(qt(verdict->lane->id()));
    for (const LaneVerdict& verdict : review.status->assessment.lanes)
        lanes.append(qt(verdict.lane->id()));
    lanes.removeAll("");
    lanes.removeDuplicates();
    return lanes;
}

QFrame* cardAround(QWidget* table) {
    return frame("card", column({table}, 0, {1, 6, 1, 6}));
}

} // namespace

DashboardsPage::DashboardsPage(const PageContext& context)
    : LivePage(context), pair_(named("Pair", button("Pair with a lane…", [this] { askToPair(); }))),
      unpair_(named("Unpair", button("Unpair", [this] { unpair(); }))) {
    setLayout(column({frame("card", row({glyph_, {headline_, 1}}, 12, {16, 10, 16, 10})),
                      cardAround(dashboards_),
                      {row({{column({{cardAround(tiles_), 1}, row({pair_, unpair_, spring})}), 5},
                            {cardAround(unwatched_), 2}}),
                       1}},
                     8, pageMargins));
    setFirstFocus(tiles_);
    for (KeyedTable* table : {dashboards_, tiles_, unwatched_}) {
        table->allowSorting();
        table->shortenAsNames();
    }
    dashboards_->allowDragging({5, 3, 5});
    tiles_->allowDragging({5, 6, 4});
    tiles_->onCurrent = [this] { offerPairing(); };
    connect(tiles_, &QAbstractItemView::activated, this, [this] {
        if (const ListedTile* each = currentTile(); each != nullptr && !each->tile->lane.empty())
            this->context().lead(Subject::lane(each->tile->lane));
        else if (pair_->isEnabled())
            askToPair();
    });
    connect(unwatched_, &QAbstractItemView::activated, this,
            [this] { this->context().lead(Subject::lane(unwatched_->currentKey())); });
    connect(&context.session, &Session::opened, this, [this] {
        presentUnknown("they are being read");
        for (KeyedTable* table : {dashboards_, tiles_, unwatched_})
            table->startAfresh();
    });
}

DashboardsPage::Read DashboardsPage::read(const Timeline& timeline, std::shared_ptr<const Status> status) {
    const Times times = status->times;
    Read read{reviewDashboards(timeline, std::move(status))};
    auto dashboards =
        transformed(read.review.dashboards, [](const ReviewedDashboard& each) { return &each; });
    std::ranges::stable_sort(dashboards, {}, &ReviewedDashboard::finding);
    for (const ReviewedDashboard* dashboard : dashboards) {
        read.dashboardRows.push_back(dashboardRow(*dashboard, times));
        for (const ReviewedTile& tile : dashboard->tiles)
            read.tiles.push_back({dashboard, &tile});
    }
    std::ranges::stable_sort(read.tiles, {}, [](const ListedTile& each) { return each.tile->finding; });
    for (const auto& [dashboard, tile] : read.tiles)
        read.tileRows.push_back(tileRow(*dashboard, *tile, times));
    std::vector<const LaneVerdict*> unwatched = read.review.unwatched;
    std::ranges::stable_sort(unwatched, {}, &LaneVerdict::state);
    for (const LaneVerdict* verdict : unwatched)
        read.unwatchedRows.push_back({verdict->lane->id(), {laneCell(*verdict, times)}});
    return read;
}

void DashboardsPage::refresh() {
    if (session().lost())
        return presentUnknown(describe(*session().lost()));
    if (!session().status()->isKnown())
        return presentUnknown(session().answers().governedDetail);
    session().reachBackTo(session().status()->times.asOf - dashboardReach);
    reading_.refresh([timeline = session().timeline(),
                      status = session().status()]() -> Result<Read> { return read(*timeline, status); },
                     [this](Result<Read> result) {
                         if (result)
                             present(std::move(*result));
                         else
                             presentUnknown(describe(result.error()));
                     });
    offerPairing();
}

void DashboardsPage::presentUnknown(const std::string& why) {
    reading_.cancel();
    present({});
    glyph_->setGlyph(Glyph::Unknown);
    headline_->present("The dashboards are not known: " + why);
}

void DashboardsPage::present(Read read) {
    constexpr int mostDashboardsInView = 4;
    read_ = std::move(read);
    const DashboardReview& review = read_.review;
    if (review.status) {
        // That no dashboard is wrong does not make the lanes healthy, so this never shows a tick.
        const auto worst = std::ranges::min_element(review.dashboards, {}, &ReviewedDashboard::finding);
        const bool hasWrong = worst != review.dashboards.end() && isWrong(worst->finding);
        glyph_->setGlyph(hasWrong ? glyphOfAgreement(worst->finding) : Glyph::Clock);
        headline_->present(headlineOf(review).pieces.front().text);
    }
    dashboards_->setEmptyText(
        review.status ? "Import a dashboard's file, or add it as a source, from the Set up menu." : "");
    tiles_->setEmptyText(review.dashboards.empty() ? ""
                                                   : "No dashboard has tiles, so each is held to all lanes.");
    const bool isPaired = !std::ranges::all_of(review.dashboards, &ReviewedDashboard::coversEveryLane);
    unwatched_->setEmptyText(isPaired ? "Every lane has a tile." : "No tile is about a lane yet.");
    dashboardModel_->setRows(std::move(read_.dashboardRows));
    tileModel_->setRows(std::move(read_.tileRows));
    unwatchedModel_->setRows(std::move(read_.unwatchedRows));
    const int rows = std::clamp(dashboardModel_->rowCount(), 1, mostDashboardsInView);
    dashboards_->setFixedHeight(dashboards_->horizontalHeader()->sizeHint().height() +
                                rows * dashboards_->verticalHeader()->defaultSectionSize() + 2);
    offerPairing();
}

const DashboardsPage::ListedTile* DashboardsPage::currentTile() const {
    const std::string key = tiles_->currentKey();
    const auto found = std::ranges::find_if(read_.tiles, [&](const ListedTile& each) {
        return settingFor(each.dashboard->dashboard.name, each.tile->tile) == key;
    });
    return found != read_.tiles.end() ? &*found : nullptr;
}

void DashboardsPage::offerPairing() {
    const ListedTile* each = currentTile();
    const bool mayPair = session().canChange() && session().may(Request::of(PairTile{}));
    pair_->setVisible(mayPair);
    pair_->setEnabled(mayPair && each != nullptr && !read_.review.status->assessment.lanes.empty());
    unpair_->setVisible(mayPair && each != nullptr && !each->tile->setting.empty());
}

void DashboardsPage::askToPair() {
    const auto [dashboard, tile] = *currentTile();
    auto* dialog =
        new RequestDialog(*window(), session(), session().destination(), "Pair a tile with a lane", "Pair");
    dialog->introduce(fmt::format("The tile {} of {} will be compared with this lane.",
                                  inQuotes(tileLabel(tile->tile)), dashboard->dashboard.name));
    dialog->form().addChoice({&PairTile::lane, "lane", "Lane"},
                             lanesToOffer(*tile, unwatched_->currentKey(), read_.review));
    dialog->requests = dialog->filling(PairTile{.tile = settingFor(dashboard->dashboard.name, tile->tile)});
    dialog->start();
}

void DashboardsPage::unpair() {
    const ReviewedTile& tile = *currentTile()->tile;
    const Requests requests{
        Request::of(PairTile{tile.lane, tile.setting, true}, consoleOptions({.now = session().now()}))};
    session().act(
        [requests, destination = session().destination()] {
            return performAll(requests, destination).map(&Performed::summary);
        },
        "The tile could not be unpaired",
        [this](const std::string& done) {
            Q_EMIT session().done(done);
            session().follow();
        });
}

} // namespace stillgreen::ui
