#pragma once

#include "app/present/job_output.h"
#include "app/present/page.h"

#include <QPlainTextEdit>

namespace stillgreen::ui {

/// Read-only text with terminal colours, which can be searched and copied. Presenting the same text again
/// keeps the scroll position.
class OutputView : public QPlainTextEdit {
public:
    OutputView();

    /// `errorLine`, counted from 0, is highlighted and scrolled to.
    void presentOutput(std::string_view output, std::optional<std::size_t> errorLine = {});
    void presentDiff(std::string_view before, std::string_view after);
    void presentPage(const Page& page);

    /// Marks each place where `text` stands, whatever its case, and goes to the first. Returns how many there
    /// are.
    int mark(const QString& text);
    void goToMark(bool forwards);

protected:
    void changeEvent(QEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    void present(std::vector<StyledText> pieces, int errorBlock = -1);
    void scrollToError();
    void draw();
    void drawMarks();

    std::vector<StyledText> pieces_;
    QString marked_;
    int errorBlock_ = -1; ///< The highlighted line of the text on show, or -1.
};

} // namespace stillgreen::ui
