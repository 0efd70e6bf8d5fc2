#pragma once

#include "ui/pages/destinations.h"
#include "ui/session.h"
#include "ui/widgets/chain_view.h"
#include "ui/widgets/recent_runs.h"
#include "ui/widgets/text_box.h"

class QPushButton;

namespace stillgreen::ui {

/// How we know what one row of the overview says: from lane to receipt to claim to source.
class Inspector : public QWidget {
public:
    Inspector(Session& session, Destinations destinations);

    void presentLane(const LaneVerdict& verdict);
    void presentDashboard();
    void presentNothing();

private:
    void buildPauseMenu();
    void presentDecisions(const LaneVerdict* verdict);
    /// Looks it up on a worker, unless it has just done so.
    void presentAdvice(const LaneVerdict* verdict);
    void present(const EvidenceChain& chain, const LaneVerdict* verdict);

    Session& session_;
    GlyphView* glyph_ = new GlyphView(20);
    Label* title_ = new Label(Type::Heading);
    Label* summary_ = new Label;
    Label* cautions_ = new Label(Type::Small, Tone::Warning);
    Label* chainHeading_ = new OneLine(Type::Caption, Tone::Muted);
    ChainView* chain_ = new ChainView;
    Label* textHeading_ = new OneLine(Type::Caption, Tone::Muted);
    TextBox* text_ = new TextBox;
    Label* runsHeading_ = new OneLine(Type::Caption, Tone::Muted);
    RecentRuns* runs_ = new RecentRuns;
    Label* decisionsHeading_ = new OneLine(Type::Caption, Tone::Muted);
    ChainView* decisions_ = new ChainView;
    Label* adviceHeading_ = new OneLine(Type::Caption, Tone::Muted);
    ChainView* advice_ = new ChainView;
    LatestJob advising_;
    std::tuple<const Follower*, std::string, Reason> adviceIsFor_;
    std::pair<const Timeline*, Instant> adviceIsAsOf_;
    QPushButton* pause_;
    QPushButton* resume_;
    std::string lane_;
    std::string laneToPause_;
};

} // namespace stillgreen::ui
