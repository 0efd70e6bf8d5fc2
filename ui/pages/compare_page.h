#pragma once

#include "ui/models/comparison_model.h"
#include "ui/session.h"
#include "ui/widgets/instant_field.h"
#include "ui/widgets/labels.h"

class QPushButton;

namespace stillgreen::ui {

class KeyedTable;

/// What is on show, lane by lane against another instant of it or against another file.
class ComparePage : public QWidget {
public:
    explicit ComparePage(Session& session);

    /// Makes that file the earlier side, at its own instant.
    void compareWith(const std::string& path);
    bool busy() const { return opening_.busy() || comparing_.busy(); }

protected:
    void showEvent(QShowEvent* event) override;

private:
    struct Side {
        Label* source = new OneLine(Type::Small, Tone::Muted);
        InstantField* instant = new InstantField;
        GlyphView* glyph = new GlyphView(20);
        Label* governed = new OneLine(Type::Heading);
        Label* naive = new OneLine(Type::Small, Tone::Muted);

        QWidget* card(const char* caption, QLayout* controls) const;
        void present(const Status& status, bool evidenceLost) const;
    };

    void refresh();
    void present(Result<Comparison> comparison);

    Session& session_;
    std::optional<Workspace> other_;
    bool keepOther_ = false; ///< It was opened together with what is about to be on show.
    std::optional<Instant> earlier_;
    LatestJob opening_;
    LatestJob comparing_;

    Side before_;
    Side after_;
    QPushButton* sameSource_;
    Label* summary_ = new Label(Type::Emphasis);
    Label* records_ = new Label(Type::Small, Tone::Muted);
    ComparisonModel* model_ = new ComparisonModel;
    KeyedTable* table_;
};

} // namespace stillgreen::ui
