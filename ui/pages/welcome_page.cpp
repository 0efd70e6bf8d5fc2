#include "ui/pages/welcome_page.h"

#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/text_box.h"

#include <QPushButton>

namespace stillgreen::ui {
namespace {

struct Offer {
    const char* sample;
    const char* title;
    const char* about;
};

constexpr std::array offers{
    Offer{"fleet", "A week of twenty lanes", "A hang, a missed night, a pause, and a status page that lags."},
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

QWidget* firstJobCard(QAction* openLedger) {
    auto* declare = named("The command that declares a lane", new TextBox);
    auto* wrap = named("The crontab line", new TextBox);
    const auto step = [](const char* text) { return new Label(Type::Body, Tone::Plain, text); };
    QWidget* card = frame("card", column({new OneLine(Type::Heading, Tone::Plain, "Connect a first job"),
                                          step("1. Say when it is due:"), declare,
                                          step("2. Put Stillgreen in front of it in your crontab:"), wrap,
                                          step("3. Open your ledger. This window then follows it live."),
                                          row({button("Open my ledger", openLedger), spring}), spring},
                                         10, {20, 16, 20, 16}));
    declare->present("stillgreen lane add backup --cron '0 2 * * *'");
    wrap->present("0 2 * * * stillgreen run backup -- ./backup.sh");
    return card;
}

} // namespace

WelcomePage::WelcomePage(Session& session, QAction* openFiles, QAction* openLedger) {
    QPushButton* open = button("Open files…", openFiles);
    open->setProperty("role", "primary");
    auto* content = new QWidget;
    content->setMaximumWidth(940);
    content->setLayout(column(
        {column({new OneLine(Type::Answer, Tone::Plain, "Is it still green?"),
                 new Label(Type::Body, Tone::Muted,
                           "Stillgreen shows what the evidence supports, beside what the dashboard says.")},
                4),
         row({open,
              {new OneLine(
                   Type::Body, Tone::Muted,
                   "or drop a scheduler's export, a CSV, a snapshot, a Markdown folder or a ledger here."),
               1}},
             10),
         row({{samplesCard(session), 4}, {firstJobCard(openLedger), 5}}, 14)},
        14));
    setLayout(column({spring, row({spring, {content, 100}, spring}), spring, spring}, 0, {24, 12, 24, 12}));
    setFocusProxy(open);
}

} // namespace stillgreen::ui
