#pragma once

#include "core/decisions/graph.h"
#include "ui/theme/tokens.h"

#include <QIcon>

class QPainter;

namespace stillgreen::ui {

/// The shape that goes beside every colour, so that no state is told by colour alone.
enum class Glyph { Unknown, Check, Cross, Absent, Warning, Clock, Pause };

[[nodiscard]] Glyph glyphOf(Reason reason);
[[nodiscard]] Glyph glyphOf(Standing standing);
[[nodiscard]] Glyph glyphOf(QualityState quality);
[[nodiscard]] Glyph glyphOf(Outcome outcome);
[[nodiscard]] Glyph glyphOf(Freshness state);

void paintGlyph(QPainter& painter, const QRectF& box, Glyph glyph);

[[nodiscard]] QIcon iconOf(Glyph glyph);

/// A clock face that is running out, around a tick.
[[nodiscard]] QIcon applicationIcon();

} // namespace stillgreen::ui
