#pragma once

#include "core/decisions/graph.h"
#include "ui/theme/glyphs.h"

#include <QWidget>

#include <set>

namespace stillgreen::ui {

/// The ways from a decision's broken premises down to the decision, as boxes and arrows.
class PremisePaths : public QWidget {
public:
    /// More would not be legible. The causes are all listed in words beside it.
    static constexpr std::size_t maxCauses = 3;
    static constexpr std::size_t maxLayers = 5;

    /// Hides itself if there are no causes.
    void present(std::span<const Cause> causes);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    struct Box {
        std::string key;
        std::string title;
        std::string detail;
        Glyph glyph = Glyph::Unknown;
        bool isCause = false;
        std::set<std::size_t> below; ///< Positions in the layer beneath.
    };

    void add(const Cause& cause);
    QRectF rectOf(std::size_t layer, std::size_t position) const;
    void paintBox(QPainter& painter, const Box& box, const QRectF& rect) const;

    std::vector<std::vector<Box>> layers_; ///< From the decision up.
};

} // namespace stillgreen::ui
