#pragma once

#include <QPlainTextEdit>

#include <string_view>

namespace stillgreen::ui {

/// Text of any length to read and copy. It is as tall as its text, up to a limit, and then scrolls.
class TextBox : public QPlainTextEdit {
public:
    /// Laying out megabytes would stall the window, so a text is cut to this many bytes.
    static constexpr std::size_t longest = 32'000;

    TextBox();

    /// Hides the box while `text` is empty.
    void present(std::string_view text);

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    void fitHeight();

    std::string text_;
};

/// Opens a dialog with `text` to read or copy, beneath `introduction` if there is one.
void showText(QWidget& parent, const QString& title, std::string_view text,
              std::string_view introduction = {});

} // namespace stillgreen::ui
