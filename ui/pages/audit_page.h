#pragma once

#include "app/decisions/audit_trail.h"
#include "ui/models/row_model.h"
#include "ui/pages/live_page.h"
#include "ui/widgets/chain_view.h"
#include "ui/widgets/labels.h"

namespace stillgreen::ui {

class KeyedTable;

/// What the guard allowed and blocked, newest first, and whether the chain verifies.
class AuditPage : public LivePage {
public:
    explicit AuditPage(const PageContext& context);

protected:
    void refresh() override;

private:
    struct Read {
        ChainCheck chain;
        std::vector<GuardedAction> actions;
    };

    void present(Result<Read> read);
    void presentSelection();

    LatestJob reading_;
    std::vector<GuardedAction> actions_;
    GlyphView* glyph_ = new GlyphView(22);
    Label* chain_ = new Label(Type::Heading);
    Label* head_ = new Label(Type::Small, Tone::Muted);
    RowModel* model_ = new RowModel({"Action", "Ruling", "Premises"});
    KeyedTable* table_;
    Label* action_ = new Label(Type::Emphasis);
    Label* causes_ = new Label;
    ChainView* premises_;
    QWidget* details_;
};

} // namespace stillgreen::ui
