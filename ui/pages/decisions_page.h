#pragma once

#include "app/decisions/guarding.h"
#include "app/decisions/staleness.h"
#include "ui/models/row_model.h"
#include "ui/pages/alert_panel.h"
#include "ui/pages/live_page.h"

class QPushButton;

namespace stillgreen::ui {

class KeyedTable;

/// The decisions by impact, and the approvals that are waiting. Showing it probes nothing.
class DecisionsPage : public LivePage {
public:
    explicit DecisionsPage(const PageContext& context);

    void reveal(const Subject& subject) override;
    Subject subject() const override;

protected:
    void refresh() override;

private:
    /// Whether the present is on show, the only instant at which a source can be probed.
    bool isLive() const;
    void recheck();
    void present(Result<Staleness> judged);
    void presentSources();
    void presentApprovals();
    const Approval* selectedRequest() const;
    void answerRequest(bool approves);
    void askToRetire();
    void presentSelection();

    LatestJob judging_;
    LatestJob probing_;
    std::optional<Staleness> judged_;
    std::map<Premise, Finding> probed_;
    Instant probedAt_ = distantPast;
    std::optional<std::string> wanted_;

    GlyphView* glyph_ = new GlyphView(22);
    Label* headline_ = new Label(Type::Heading);
    Label* sources_ = new Label(Type::Small, Tone::Muted);
    QPushButton* recheck_;
    QWidget* approvalsCard_;
    Label* request_ = new Label(Type::Small);
    RowModel* approvals_ = new RowModel({"Waiting for approval"});
    KeyedTable* approvalsTable_;
    RowModel* model_ = new RowModel({"Decision", "State"});
    KeyedTable* table_;
    QPushButton* retire_;
    AlertPanel* panel_;
};

} // namespace stillgreen::ui
