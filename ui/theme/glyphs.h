#pragma once

#include "app/present/answers.h"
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
[[nodiscard]] Glyph glyphOf(Tone tone);
/// The glyph of the overall answer. It is a warning rather than a tick if a failing lane is paused.
[[nodiscard]] Glyph glyphOf(const Answers& answers);
/// The glyph's name for a screen reader.
[[nodiscard]] QString spokenNameOf(Glyph glyph);

void paintGlyph(QPainter& painter, const QRectF& box, Glyph glyph);

[[nodiscard]] QIcon iconOf(Glyph glyph);

/// The application's icon: a tick in a clock face. It uses no state's colour, since it is shown while no
/// state is known.
[[nodiscard]] QIcon applicationIcon();

} // namespace stillgreen::ui
