#pragma once

#include "app/lanes/evidence_chain.h"
#include "ui/widgets/labels.h"

namespace stillgreen::ui {

/// Links drawn as beads on a thread.
class ChainView : public QWidget {
public:
    ChainView();

    /// Makes each link that names a record lead to it.
    std::function<void(const std::string& recordId)> onRecord;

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

    /// Kept and reused, because dragging the time cursor presents a new chain on every frame.
    std::vector<Bead> beads_;
    std::size_t shown_ = 0;
};

} // namespace stillgreen::ui
