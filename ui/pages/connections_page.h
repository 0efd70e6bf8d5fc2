#pragma once

#include "app/doctor/connections.h"
#include "ui/models/row_model.h"
#include "ui/pages/live_page.h"
#include "ui/widgets/keyed_table.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/output_view.h"

namespace stillgreen::ui {

/// This machine's channels and sources, to edit, test or remove each and read its log. They belong to
/// config.yaml and the user's own ledger, whatever the window has open.
class ConnectionsPage : public LivePage {
public:
    explicit ConnectionsPage(const PageContext& context);

    bool needsEvidence() const override { return false; }

protected:
    /// The page does not show the open evidence, so it looks again by its own timer.
    void refresh() override {}
    void showEvent(QShowEvent* event) override;
    void hideEvent(QHideEvent* event) override;

private:
    const ConfiguredConnection* selected() const;
    void read();
    void present(Result<std::vector<ConfiguredConnection>> connections);
    void presentSelection();
    void test();

    std::vector<ConfiguredConnection> connections_;
    std::string logIsOf_; ///< The key of the row that the log and the trial are about.
    QTimer looks_;
    LatestJob reading_;
    LatestJob readingLog_;
    LatestJob testing_;
    Label* where_ = new OneLine(Type::Small, Tone::Muted);
    QWidget* adding_ = new QWidget;
    RowModel* model_ = new RowModel({"Name", "Kind", "State"});
    KeyedTable* table_ = named("Channels and sources", new KeyedTable(model_));
    QWidget* details_ = nullptr;
    Label* title_ = new Label(Type::Emphasis);
    Label* trial_ = named("Trial", new Label);
    Page answer_; ///< What the last test gave. It is shown above the log.
    OutputView* log_ = named("Log", new OutputView);
};

} // namespace stillgreen::ui
