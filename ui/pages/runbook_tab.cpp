#include "ui/pages/runbook_tab.h"

#include "core/base/text.h"
#include "ui/widgets/layouts.h"

#include <QPushButton>
#include <QScrollArea>
#include <QTextBrowser>

namespace stillgreen::ui {
namespace {

/// Renders a runbook. The text is untrusted, so the view loads no picture or file, and its links go only to
/// the web.
class PageView : public QTextBrowser {
public:
    PageView() {
        setOpenLinks(false);
        setTabChangesFocus(true);
        connect(this, &QTextBrowser::anchorClicked, this,
                [](const QUrl& url) { openInBrowser(url.toString()); });
    }

    /// Returns a blank image, because a null result would make Qt load the resource from disk.
    QVariant loadResource(int /*type*/, const QUrl& /*name*/) override {
        QImage blank(1, 1, QImage::Format_ARGB32);
        blank.fill(Qt::transparent);
        return blank;
    }
};

} // namespace

RunbookTab::RunbookTab(Session& session, const Lead& lead, QAction* edit)
    : session_(session), edit_(button("Edit the lane…", edit)), page_(named("Runbook's text", new PageView)),
      links_(new ChainView(lead)), lookup_(session, [this](const Advice& advice) { presentAdvice(advice); }) {
    side_ = named("Also to read", scrolling(column({links_, spring}, 0, {14, 14, 14, 14})));
    side_->setFixedWidth(260);
    setLayout(
        row({{column({row({{named("Runbook's age", age_), 1}, edit_}), {page_, 1}}, 8, {14, 12, 14, 10}), 1},
             side_},
            0));
}

void RunbookTab::presentAdvice(const Advice& advice) {
    constexpr std::size_t longest = 200'000;
    const std::vector<EvidenceLink> links = linksOf(advice, session_.status()->times);
    const auto others = std::span(links).subspan(advice.runbookPage ? 1 : 0);
    links_->present(others);
    edit_->setVisible(edit_->isEnabled() && (advice.runbook.empty() || advice.isRunbookMissing));
    side_->setVisible(!others.empty());
    if (advice.runbook.empty())
        age_->present("This lane names no runbook.");
    else if (advice.runbookPage || advice.isRunbookMissing)
        age_->present(advice.runbook + " · " + links.front().detail);
    else
        age_->present("Its runbook is a link, whose age is not known.");
    age_->setTone(advice.runbook.empty() ? Tone::Muted : links.front().tone);
    const std::string markdown = advice.runbookPage ? shortened(advice.runbookPage->content, longest) : "";
    if (std::exchange(markdown_, markdown) != markdown)
        page_->document()->setMarkdown(qt(markdown),
                                       {QTextDocument::MarkdownDialectGitHub, QTextDocument::MarkdownNoHTML});
}

} // namespace stillgreen::ui
