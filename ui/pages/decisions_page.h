#pragma once

#include "app/decisions/guarding.h"
#include "app/decisions/staleness.h"
#include "ui/models/row_model.h"
#include "ui/pages/alert_panel.h"
#include "ui/session.h"

class QPushButton;

namespace stillgreen::ui {

class KeyedTable;

/// The decisions by impact, and the approvals that are waiting. Showing it probes nothing.
class DecisionsPage : public QWidget {
public:
    explicit DecisionsPage(Session& session);

    /// Selects it, now or once it is listed.
    void showDecision(const std::string& label);
    bool busy() const { return judging_.busy() || probing_.busy(); }

protected:
    void showEvent(QShowEvent* event) override;

private:
    struct Judged {
        Staleness staleness;
        Approvals approvals;
    };

    /// Whether the present is on show, the only instant at which a source can be probed.
    bool isLive() const;
    void refresh();
    void recheck();
    void present(Result<Judged> judged);
    void presentSources();
    void presentApprovals();
    void offerApproval();
    void presentSelection();

    Session& session_;
    LatestJob judging_;
    LatestJob probing_;
    std::optional<Judged> judged_;
    std::map<Premise, Finding> probed_;
    Instant probedAt_ = distantPast;
    Instant judgedAt_ = distantPast;
    std::optional<std::string> wanted_;

    GlyphView* glyph_ = new GlyphView(22);
    Label* headline_ = new Label(Type::Heading);
    Label* sources_ = new Label(Type::Small, Tone::Muted);
    QPushButton* recheck_;
    QWidget* approvalsCard_;
    RowModel* approvals_ = new RowModel({"Waiting for approval"});
    KeyedTable* approvalsTable_;
    RowModel* model_ = new RowModel({"Decision", "State"});
    KeyedTable* table_;
    AlertPanel* panel_ = new AlertPanel;
};

} // namespace stillgreen::ui
