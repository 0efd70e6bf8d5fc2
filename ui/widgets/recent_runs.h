#pragma once

#include "app/present/times.h"
#include "core/reconcile/judge.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/links.h"

namespace stillgreen::ui {

/// Lists a lane's last few runs as links. A missing run comes first.
class RecentRuns : public QWidget {
public:
    explicit RecentRuns(Lead lead);

    /// `verdict` may be null. Returns whether there is anything to show.
    bool present(const LaneVerdict* verdict, const Times& times);

private:
    struct Row {
        QWidget* box = new QWidget;
        GlyphView* glyph = new GlyphView(13);
        Label* when = new OneLine(Type::Small);
        Label* result = new OneLine(Type::Small, Tone::Muted);
    };

    Lead lead_;
    std::array<Row, 6> rows_;
};

} // namespace stillgreen::ui
