#pragma once

#include "app/lanes/comparison.h"
#include "ui/models/row_model.h"
#include "ui/pages/live_page.h"
#include "ui/widgets/instant_field.h"
#include "ui/widgets/keyed_table.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"

namespace stillgreen::ui {

/// Compares the open evidence, lane by lane, with another instant of it or with another file.
class ComparePage : public LivePage {
public:
    explicit ComparePage(const PageContext& context);

    /// Uses the file at `path`, as of its own instant, as the "before" side.
    void compareWith(const std::string& path);

protected:
    void refresh() override;

private:
    struct Side {
        Label* source = new OneLine(Type::Small, Tone::Muted);
        InstantField* instant = new InstantField;
        GlyphView* glyph = new GlyphView(20);
        Label* governed = new Label(Type::Heading);
        Label* naive = new OneLine(Type::Small, Tone::Muted);

        QWidget* card(const char* caption, QLayout* controls) const;
        void present(const Status& status) const;
    };

    /// A comparison and its table rows. Both are made on a worker.
    struct Compared {
        Comparison comparison;
        std::vector<RowModel::Row> rows;
    };

    void present(Result<Compared> compared);

    std::shared_ptr<Follower> other_;
    Origin otherOrigin_;
    std::string otherRevision_;
    bool keepOther_ = false; ///< `other_` was opened with the evidence that is loading, so it is kept.
    std::optional<Instant> earlier_;
    LatestJob comparing_;

    Side before_;
    Side after_;
    QPushButton* sameSource_ = nullptr;
    Label* summary_ = new Label(Type::Emphasis);
    Label* records_ = new Label(Type::Small, Tone::Muted);
    RowModel* model_ = new RowModel({"Lane", "Before", "After"});
    KeyedTable* table_ = named("Comparison", new KeyedTable(model_));
};

} // namespace stillgreen::ui
