#include "ui/pages/evidence_page.h"

#include "ui/widgets/match_delegate.h"

#include <QHeaderView>
#include <QPushButton>
#include <fmt/format.h>

namespace stillgreen::ui {
namespace {

constexpr int anyQuality = allNames<QualityState>.size();

/// Lists the search's remarks, then the records and files that were left out of the index.
std::vector<std::string> remarksOn(const SearchResult& result) {
    std::vector<std::string> lines = result.remarks;
    for (const MalformedRecord& record : result.index.omissions.malformed)
        lines.push_back(describe(record.problem));
    lines.insert(lines.end(), result.index.omissions.notes.begin(), result.index.omissions.notes.end());
    return lines;
}

} // namespace

EvidencePage::EvidencePage(const PageContext& context) : LivePage(context) {
    table_->setItemDelegate(new MatchDelegate(model_));
    table_->horizontalHeader()->hide();
    table_->verticalHeader()->setDefaultSectionSize(MatchDelegate::rowHeight());
    table_->onCurrent = [this] { presentRecord(); };
    setLayout(row({{column({buildFilters(),
                            remarks_,
                            allRemarks_,
                            {frame("card", column({table_}, 0, {1, 6, 1, 6})), 1},
                            more_},
                           10, pageMargins),
                    1},
                   rule(),
                   panel_},
                  0));
    more_->hide();
    allRemarks_->hide();
    setFirstFocus(query_);

    connect(query_, &QLineEdit::returnPressed, table_, qOverload<>(&QWidget::setFocus));
    connect(&context.session, &Session::opened, this, [this] {
        index_.reset();
        leftAt_ = {};
        searching_.cancel();
        indexing_.cancel();
        model_->setResult({});
        clearFilters();
    });
}

QLayout* EvidencePage::buildFilters() {
    QBoxLayout* qualities = row({}, 4);
    for (const auto& [id, text] : {std::pair{anyQuality, "All"},
                                   {static_cast<int>(QualityState::Valid), "Valid"},
                                   {static_cast<int>(QualityState::Unstated), "No review date"},
                                   {static_cast<int>(QualityState::Degraded), "Out of date"},
                                   {static_cast<int>(QualityState::Invalid), "Invalid"}}) {
        auto* choice = named(text, new QPushButton(text));
        choice->setCheckable(true);
        choice->setChecked(id == anyQuality);
        quality_->addButton(choice, id);
        qualities->addWidget(choice);
    }

    byScore_->setToolTip("Ignore freshness, to see what it changed.");
    connect(quality_, &QButtonGroup::idToggled, this, &EvidencePage::startOver);

    return column({query_, row({qualities, spring}), row({tag_, owner_, lane_, byScore_})});
}

void EvidencePage::setQuery(const QString& text) {
    query_->setText(text);
}

bool EvidencePage::focusSearch() {
    query_->setFocus();
    query_->selectAll();
    return true;
}

void EvidencePage::reveal(const Subject& subject) {
    if (table_->select(qt(subject.id)) || (!isVisible() && subject == leftAt_))
        return;
    clearFilters();
    linked_ = subject.id;
    refreshIfShown();
}

Subject EvidencePage::subject() const {
    return Subject::record(table_->currentIndex().isValid() ? table_->currentKey() : linked_);
}

void EvidencePage::clearFilters() {
    for (QLineEdit* each : {query_, tag_, owner_, lane_})
        each->clear();
    quality_->button(anyQuality)->setChecked(true);
    startOver();
}

void EvidencePage::showEvent(QShowEvent* /*event*/) {
    // A handbook may have been edited, which the timeline does not show.
    indexed_.reset();
    refreshIfShown();
}

void EvidencePage::hideEvent(QHideEvent* event) {
    if (event->spontaneous() || !index_)
        return;
    leftAt_ = subject();
    searching_.cancel();
    model_->setResult({});
    indexing_.start(
        [follower = session().follower(), held = std::exchange(index_, std::nullopt)] {
            follower->indexer().release();
            return true;
        },
        [this](bool /*done*/) { refreshIfShown(); });
}

void EvidencePage::resizeEvent(QResizeEvent* /*event*/) {
    panel_->setFixedWidth(std::clamp(width() / 3, 280, 460));
}

void EvidencePage::startOver() {
    limit_ = pageSize;
    fresh_ = true;
    linked_.clear();
    runSearch();
}

void EvidencePage::showMore() {
    limit_ += pageSize;
    runSearch();
}

void EvidencePage::refresh() {
    if (indexed_.lock() != session().timeline() && !indexing_.busy()) {
        indexed_ = session().timeline();
        table_->setEmptyText(session().showsServer() ? "Fetching the server's history, to index it here…"
                                                     : "Indexing…");
        indexing_.start([follower = session().follower()] { return follower->searchIndex(); },
                        [this](Result<SearchIndex> index) {
                            if (!index)
                                return present(fail(index.error()));
                            index_ = std::move(*index);
                            refreshIfShown();
                        });
    }
    runSearch();
}

void EvidencePage::runSearch() {
    if (!index_ || !isVisible())
        return;
    const auto textOf = [](const QLineEdit* edit) { return edit->text().trimmed().toStdString(); };
    SearchQuery query{.text = textOf(query_),
                      .times = session().status()->times,
                      .limit = limit_,
                      .owner = textOf(owner_),
                      .lane = textOf(lane_),
                      .byScoreAlone = byScore_->isChecked()};
    if (!textOf(tag_).empty())
        query.tags = {textOf(tag_)};
    if (quality_->checkedId() != anyQuality)
        query.quality = static_cast<QualityState>(quality_->checkedId());
    searching_.start(
        [index = *index_, query] { return query.text.empty() ? browse(index, query) : search(index, query); },
        [this](Result<SearchResult> result) { present(std::move(result)); });
}

void EvidencePage::present(Result<SearchResult> result) {
    std::vector<std::string> remarks = result ? remarksOn(*result) : std::vector{describe(result.error())};
    if (session().showsServer())
        remarks.emplace_back("The server's handbooks are left out.");
    presentRemarks(std::move(remarks));
    more_->setVisible(result && result->matches.size() == limit_);
    if (result && result->index.size() == 0)
        table_->setEmptyText("There is nothing to search yet. Open a folder of Markdown, or name it under "
                             "`handbooks` in config.yaml.");
    else
        table_->setEmptyText("Nothing matches. Try other words, or fewer filters.");
    const std::string linked = std::exchange(linked_, {});
    model_->setResult(std::move(result).value_or(SearchResult()));
    if (std::exchange(fresh_, false))
        table_->startAfresh();
    // A linked record that is not among those listed is shown all the same, with none selected.
    if (!linked.empty() && !table_->select(qt(linked))) {
        table_->selectionModel()->clear();
        linked_ = linked;
        presentRecord();
    }
}

void EvidencePage::presentRemarks(std::vector<std::string> remarks) {
    constexpr std::size_t most = 4;
    allRemarks_->present(remarks.size() > most ? fmt::format("And {} more", remarks.size() - most) : "");
    allRemarks_->setLink([this, remarks] {
        showText(*this, "Every remark", printableLines(fmt::to_string(fmt::join(remarks, "\n"))));
    });
    remarks.resize(std::min(remarks.size(), most));
    remarks_->presentLines(remarks);
}

void EvidencePage::presentRecord() {
    const SearchResult& result = model_->result();
    const QModelIndex current = table_->currentIndex();
    if (!current.isValid())
        return panel_->present(result.index.find(linked_), 0, result.query.times);
    linked_.clear();
    const SearchResult::Match& match = model_->matchAt(current.row());
    panel_->present(match.hit.record, match.line, result.query.times);
}

} // namespace stillgreen::ui
