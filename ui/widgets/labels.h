#pragma once

#include "ui/text.h"
#include "ui/theme/glyphs.h"
#include "ui/widgets/links.h"

#include <QLabel>

#include <functional>

namespace stillgreen::ui {

/// Sets a property that the style sheet reads, and restyles the widget if that changed it.
void setLook(QWidget& widget, const char* property, const QVariant& value);

/// Shows the pointing hand over `widget` if `isLink`, and otherwise the arrow.
void setLinkCursor(QWidget& widget, bool isLink);

/// Plain text that wraps, and never widens its window.
class Label : public QLabel {
public:
    explicit Label(Type type = Type::Body, Tone tone = Tone::Plain, std::string_view text = {});

    /// Hides the label while `text` is empty.
    void present(std::string_view text);
    void presentLines(const std::vector<std::string>& lines);
    void setTone(Tone tone);

    /// Makes it a link that a click, Enter or Space follows; an empty `action` makes it text again.
    void setLink(std::function<void()> action);

    /// Makes the label a link to `subject`, or plain text if the subject is empty.
    void linkTo(const Subject& subject, const Lead& lead);

    QSize minimumSizeHint() const override;

protected:
    void mouseReleaseEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void paintEvent(QPaintEvent* event) override;

private:
    std::function<void()> action_;
};

/// Plain text on one line, elided if there is no room, with the whole as its tool tip.
class OneLine : public Label {
public:
    explicit OneLine(Type type = Type::Body, Tone tone = Tone::Plain, std::string_view text = {});

protected:
    void paintEvent(QPaintEvent* event) override;
    bool event(QEvent* event) override;
};

/// A badge: a short text on a tinted background.
class Pill : public Label {
public:
    explicit Pill(Tone tone = Tone::Muted);
};

class GlyphView : public QWidget {
public:
    explicit GlyphView(int size, Glyph glyph = Glyph::Unknown);
    void setGlyph(Glyph glyph);
    Glyph glyph() const { return glyph_; }

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    Glyph glyph_;
};

} // namespace stillgreen::ui
