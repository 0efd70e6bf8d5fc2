#pragma once

#include "app/decisions/support_graph.h"
#include "ui/widgets/links.h"

#include <QWidget>

namespace stillgreen::ui {

/// A graph as boxes and arrows, with the broken path highlighted. Each box is a button that leads to what it
/// names.
class GraphView : public QWidget {
public:
    /// `direction` is the axis along which the graph's layers are placed.
    GraphView(Qt::Orientation direction, Lead lead);

    /// Shows `graph`. With `marksFirst`, the first node is outlined as the one that the graph is about.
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
    std::vector<Box*> boxes_; ///< Reused, so that the keyboard focus survives a refresh.
};

} // namespace stillgreen::ui
