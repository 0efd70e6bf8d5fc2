#pragma once

#include "app/decisions/audit_trail.h"
#include "ui/models/row_model.h"
#include "ui/session.h"
#include "ui/widgets/labels.h"

namespace stillgreen::ui {

class KeyedTable;

/// What the guard allowed and blocked, newest first, and whether the chain verifies.
class AuditPage : public QWidget {
public:
    explicit AuditPage(Session& session);

    bool busy() const { return reading_.busy(); }

protected:
    void showEvent(QShowEvent* event) override;

private:
    struct Read {
        ChainCheck chain;
        std::vector<GuardedAction> actions;
    };

    void refresh();
    void present(Result<Read> read);
    void presentSelection();

    Session& session_;
    LatestJob reading_;
    std::vector<GuardedAction> actions_;
    GlyphView* glyph_ = new GlyphView(22);
    Label* chain_ = new Label(Type::Heading);
    Label* head_ = new Label(Type::Small, Tone::Muted);
    RowModel* model_ = new RowModel({"Action", "Ruling", "Premises"});
    KeyedTable* table_;
    Label* action_ = new Label(Type::Emphasis);
    Label* causes_ = new Label;
    QWidget* details_;
};

} // namespace stillgreen::ui
