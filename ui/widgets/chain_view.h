#pragma once

#include "app/present/evidence_chain.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/links.h"

namespace stillgreen::ui {

/// Shows a chain of evidence as a vertical list, with a dot for each link and a line through the dots.
class ChainView : public QWidget {
public:
    explicit ChainView(Lead lead);

    void present(std::span<const EvidenceLink> links);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    struct Bead {
        QWidget* box = new QWidget;
        Label* kind = new OneLine(Type::Caption, Tone::Muted);
        Label* title = new Label(Type::Emphasis);
        Label* detail = new Label(Type::Small, Tone::Muted);
    };

    Lead lead_;
    /// The widgets are reused, because dragging the time cursor presents a new chain on every frame.
    std::vector<Bead> beads_;
    std::size_t shown_ = 0;
};

} // namespace stillgreen::ui
