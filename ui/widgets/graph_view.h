#pragma once

#include "app/decisions/support_graph.h"
#include "ui/widgets/links.h"

#include <QWidget>

namespace stillgreen::ui {

/// A graph as boxes and arrows, with the broken path lit. Each box is a button that leads to what it names.
class GraphView : public QWidget {
public:
    /// Layers follow one another in that `direction`.
    GraphView(Qt::Orientation direction, Lead lead);

    /// With `marksFirst`, the first node is the one that the graph is about.
    void present(SupportGraph graph, bool marksFirst = false);

protected:
    void resizeEvent(QResizeEvent* event) override;
    void paintEvent(QPaintEvent* event) override;

private:
    class Box;

    void arrange();

    Qt::Orientation direction_;
    Lead lead_;
    SupportGraph graph_;
    std::vector<std::vector<std::size_t>> layers_;
    std::vector<Box*> boxes_; ///< Kept and reused, so that the keyboard's focus outlasts a refresh.
};

} // namespace stillgreen::ui
