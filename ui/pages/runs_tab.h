#pragma once

#include "app/present/run_views.h"
#include "ui/models/row_model.h"
#include "ui/pages/live_page.h"
#include "ui/widgets/keyed_table.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/output_view.h"
#include "ui/widgets/text_box.h"

namespace stillgreen::ui {

/// Lists a lane's runs and missed runs. The selected run's output can be searched, copied, or compared with
/// the last good run's.
class RunsTab : public QWidget {
public:
    explicit RunsTab(PageContext context);

    /// `lane` points into the session's timeline, and `verdict` into its status. Either may be null.
    void present(LanePointer lane, const LaneVerdict* verdict);
    /// Selects `run`, now or once it has been read. An empty subject selects the run that the lane is in
    /// trouble for, or else the newest.
    void reveal(const Subject& run);
    Subject subject() const;
    void focusSearch();

private:
    const Run* current() const;
    Piece resultFor(const Run& run) const;
    void presentRun();
    void presentLink(const Run& run);
    void presentOutput(const Run& run);
    void saveOutput();
    void presentMatches();

    PageContext context_;
    LanePointer lane_;
    Times times_;
    std::vector<const Run*> runs_; ///< The run of each row. Null for a run that was missed.
    Subject hung_;
    Subject revealed_;
    bool isRevealing_ = true;
    RowModel* model_ = new RowModel({"Run"});
    KeyedTable* table_ = named("Runs", new KeyedTable(model_));
    Label* title_ = new Label(Type::Emphasis);
    Label* facts_ = new Label(Type::Small, Tone::Muted);
    TextBox* summary_ = new TextBox;
    Label* record_ = new OneLine(Type::Small);
    Label* link_ = new OneLine(Type::Small);
    Label* goodRun_ = new OneLine(Type::Small);
    QLineEdit* search_ = searchField("Search the output", [this] { presentMatches(); });
    Label* matches_ = new OneLine(Type::Small, Tone::Muted);
    QPushButton* diff_ = toggle("Compare with last good", [this] { presentRun(); });
    OutputView* output_ = named("Run's output", new OutputView);
};

} // namespace stillgreen::ui
