#include "ui/pages/welcome_page.h"

#include "app/discovery/operations.h"
#include "ui/dialogs/set_up.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/output_view.h"
#include "ui/widgets/text_box.h"

#include <QLineEdit>
#include <QPushButton>
#include <QScrollArea>

namespace stillgreen::ui {
namespace {

struct Offer {
    const char* sample;
    const char* title;
    const char* about;
};

constexpr std::array offers{
    Offer{"fleet", "A week of twenty lanes", "A hang, a failed host, and a late status page. Try anything."},
    Offer{"stale-dashboard", "A stale dashboard", "It says healthy. Three newer receipts say otherwise."},
    Offer{"expired-receipt", "An expired receipt", "A fresh dashboard over evidence that has lapsed."},
    Offer{"overtaken-dashboard", "An alarm overtaken", "The dashboard is red, but a retry has succeeded."},
    Offer{"all-healthy", "All healthy", "What green looks like when it is earned."},
    Offer{"self-contradicting", "A file that contradicts itself",
          "It is refused, with the place and both values."}};

QWidget* samplesCard(Session& session) {
    QBoxLayout* list =
        column({new OneLine(Type::Heading, Tone::Plain, "Look at a sample")}, 10, {20, 16, 20, 16});
    for (const Offer& offer : offers) {
        auto* link = named(offer.title, new Label(Type::Emphasis, Tone::Plain, offer.title));
        link->setLink([&session, offer] { session.open({Origin::Kind::Sample, {offer.sample}}); });
        list->addLayout(column({link, new Label(Type::Small, Tone::Muted, offer.about)}, 1));
    }
    list->addStretch();
    return frame("card", list);
}

QWidget* connectCard(const WelcomePage::Actions& actions) {
    auto* wrap = named("The crontab line", new TextBox);
    const auto step = [](const char* text) { return new Label(Type::Body, Tone::Plain, text); };
    QWidget* card =
        frame("card", column({new OneLine(Type::Heading, Tone::Plain, "Connect a first job"),
                              step("Have a scheduler polled, or bring in its export:"),
                              row({button("Add a source…", actions.addSource),
                                   button("Import…", actions.importFiles), spring}),
                              step("Or say when a job is due, and put Stillgreen in front of it:"),
                              row({button("Add a lane…", actions.addLane), spring}), wrap,
                              step("Then say whom to tell:"),
                              row({button("Add a channel…", actions.addChannel), spring}), spring},
                             8, {20, 16, 20, 16}));
    wrap->present("0 2 * * * stillgreen run backup -- ./backup.sh");
    return card;
}

} // namespace

WelcomePage::WelcomePage(const PageContext& context, const Actions& actions)
    : LivePage(context), noLedger_(named("No ledger yet", new Label(Type::Emphasis, Tone::Marked))),
      finding_(named("Finding",
                     new Label(Type::Body, Tone::Muted, "Looking changes nothing, and contacts nothing."))),
      found_(named("Found", new OutputView)),
      adopt_(button("Watch these jobs…", [this] { adoptJobs(*this, session(), root_); })),
      url_(named("Server's URL", new QLineEdit)), token_(named("Token", new QLineEdit)) {
    QPushButton* open = button("Open files…", actions.openFiles);
    open->setProperty("role", "primary");
    auto* content = new QWidget;
    content->setMaximumWidth(940);
    content->setLayout(column(
        {column({new OneLine(Type::Answer, Tone::Plain, "Is it still green?"),
                 new Label(Type::Body, Tone::Muted,
                           "Stillgreen shows what the evidence supports, beside what the dashboard says.")},
                4),
         row({button("Open my ledger", actions.openLedger),
              open,
              {new OneLine(
                   Type::Body, Tone::Muted,
                   "or drop a scheduler's export, a CSV, a snapshot, a Markdown folder or a ledger here."),
               1}},
             10),
         noLedger_, buildServerCard(), buildMachineCard(),
         row({{samplesCard(context.session), 4}, {connectCard(actions), 5}}, 14)},
        14));
    QScrollArea* area = scrolling(
        column({spring, row({spring, {content, 100}, spring}), spring, spring}, 0, {24, 12, 24, 12}));
    area->widget()->setProperty("role", "page");
    area->setProperty("role", "page");
    area->setFrameShape(QFrame::NoFrame);
    setLayout(column({area}));
    setFirstFocus(open);
    noLedger_->hide();
    connect(&context.session, &Session::opened, noLedger_, &QWidget::hide);
}

void WelcomePage::sayThatLedgerIsAbsent() {
    noLedger_->present(
        "You have no ledger yet. It is made when you watch this machine's jobs or connect a first "
        "one, below, and is kept in " +
        session().ownLedger().path() + '.');
}

QWidget* WelcomePage::buildServerCard() {
    const auto open = [this] {
        session().openServer(url_->text().trimmed().toStdString(), token_->text().trimmed().toStdString());
    };
    url_->setPlaceholderText("https://green.example.com");
    token_->setPlaceholderText("Token, unless one is saved");
    token_->setToolTip(
        "Once the server accepts it, it is saved for that server alone, in a file that only you can read.");
    token_->setEchoMode(QLineEdit::Password);
    for (const QLineEdit* field : {url_, token_})
        connect(field, &QLineEdit::returnPressed, this, open);
    // A token that stayed in its field would be sent to whichever server is typed next.
    connect(&session(), &Session::opened, token_, &QLineEdit::clear);
    return frame("card", row({new OneLine(Type::Heading, Tone::Plain, "On a team's server"),
                              {url_, 4},
                              {token_, 3},
                              button("Connect", open)},
                             12, {20, 12, 20, 12}));
}

void WelcomePage::askForServer(const std::string& url) {
    if (!url.empty())
        url_->setText(qt(url));
    QLineEdit* field = url.empty() ? url_ : token_;
    field->setFocus();
    field->selectAll();
}

QWidget* WelcomePage::buildMachineCard() {
    found_->setFixedHeight(170);
    found_->hide();
    adopt_->hide();
    adopt_->setProperty("role", "primary");
    return frame("card", column({row({new OneLine(Type::Heading, Tone::Plain, "On this machine"),
                                      {finding_, 1},
                                      button("Look for jobs", [this] { discover(root_); }),
                                      adopt_},
                                     12),
                                 found_},
                                10, {20, 12, 20, 12}));
}

void WelcomePage::discover(std::string root) {
    root_ = std::move(root);
    finding_->present("Looking for timers and crontabs…");
    discovering_.start(
        [request = Request::of(Discover{.root = root_}, consoleOptions(session().readOptions())),
         ledger = session().ownLedger()] { return performAll({request}, {ledger}); },
        [this](const Result<Performed>& reply) {
            finding_->present(reply ? "Nothing has been changed." : describe(reply.error()));
            found_->presentPage(reply ? reply->page : Page());
            found_->setVisible(reply.has_value());
            adopt_->setVisible(reply.has_value());
        });
}

} // namespace stillgreen::ui
