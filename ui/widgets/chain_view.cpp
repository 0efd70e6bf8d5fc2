#include "ui/widgets/chain_view.h"

#include "ui/widgets/layouts.h"

#include <QPainter>

namespace stillgreen::ui {

ChainView::ChainView(Lead lead) : lead_(std::move(lead)) {
    setLayout(column({}, 14, {22, 0, 0, 0}));
}

void ChainView::present(std::span<const EvidenceLink> links) {
    while (beads_.size() < links.size()) {
        const Bead& bead = beads_.emplace_back();
        bead.box->setLayout(column({bead.kind, bead.title, bead.detail}, 2));
        layout()->addWidget(bead.box);
    }
    shown_ = links.size();
    for (std::size_t index = 0; index < beads_.size(); ++index)
        beads_[index].box->setVisible(index < shown_);

    for (std::size_t index = 0; index < shown_; ++index) {
        const EvidenceLink& link = links[index];
        const Bead& bead = beads_[index];
        const QString url = qt(link.url);
        bead.kind->present(link.kind);
        bead.title->present(link.title);
        bead.title->setToolTip(toolTipOf(shown(link.url)));
        if (!link.subject && isWebUrl(url))
            bead.title->setLink([url] { openInBrowser(url); });
        else
            bead.title->linkTo(link.subject, lead_);
        bead.detail->present(link.detail);
        bead.detail->setTone(link.tone);
    }
    update();
}

void ChainView::paintEvent(QPaintEvent* /*event*/) {
    const auto centreOf = [&](const Bead& bead) {
        return QPointF(6, bead.box->y() + bead.kind->height() / 2.0);
    };
    if (shown_ == 0)
        return;
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(QPen(tokens().border, 2));
    painter.drawLine(centreOf(beads_.front()), centreOf(beads_[shown_ - 1]));
    painter.setPen(QPen(tokens().accent, 1.8));
    painter.setBrush(tokens().surface);
    for (const Bead& bead : std::span(beads_).first(shown_))
        painter.drawEllipse(centreOf(bead), 4.5, 4.5);
}

} // namespace stillgreen::ui
