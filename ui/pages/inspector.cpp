#include "ui/pages/inspector.h"

#include "app/workspace/words/answers.h"
#include "app/workspace/words/cautions.h"
#include "app/workspace/words/lanes.h"
#include "ui/widgets/layouts.h"

#include <QScrollArea>

namespace stillgreen::ui {

Inspector::Inspector(Session& session) : session_(session) {
    setLayout(column(
        {named("Inspector", scrolling(column({column({row({glyph_, {title_, 1}}, 10), summary_, cautions_}),
                                              column({chainHeading_, chain_}, 10),
                                              column({textHeading_, named("Output", text_)}), spring},
                                             22, {18, 20, 18, 18})))}));
}

void Inspector::presentLane(const LaneVerdict& verdict) {
    const Times& times = session_.status()->times;
    glyph_->setGlyph(glyphOf(verdict.reason));
    glyph_->show();
    title_->present(verdict.lane->labelAt(times.asOf));
    summary_->present(laneSummary(verdict));
    summary_->setTone(toneOf(verdict.reason));
    std::vector<std::string> cautions;
    for (Caution& caution : cautionsFor(verdict, times))
        cautions.push_back(std::move(caution.message));
    cautions_->presentLines(cautions);
    present(chainFor(verdict, session_.records(), times));
}

void Inspector::presentDashboard() {
    const Status& status = *session_.status();
    const Dashboard* dashboard = status.assessment.dashboard;
    presentNothing();
    title_->present(dashboardName(status.assessment));
    summary_->presentLines(answersFor(status).naiveDetail);
    if (dashboard != nullptr)
        present(chainFor(*dashboard, session_.records(), status.times));
}

void Inspector::presentNothing() {
    glyph_->hide();
    title_->present("");
    summary_->present("Select a lane to see how we know its state.");
    summary_->setTone(Tone::Muted);
    cautions_->present("");
    present({});
}

void Inspector::present(const Chain& chain) {
    chainHeading_->present(chain.links.empty() ? "" : "HOW WE KNOW");
    chain_->present(chain.links);
    textHeading_->present(chain.text.empty() ? "" : qt(chain.textHeading).toUpper().toStdString());
    text_->present(chain.text);
}

} // namespace stillgreen::ui
