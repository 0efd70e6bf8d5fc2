#pragma once

#include "app/present/cautions.h"
#include "ui/pages/advice_lookup.h"
#include "ui/pages/live_page.h"
#include "ui/widgets/chain_view.h"
#include "ui/widgets/recent_runs.h"
#include "ui/widgets/text_box.h"

class QPushButton;

namespace stillgreen::ui {

/// The overview's side panel. It shows the evidence for the selected row, from lane to receipt to claim to
/// source, and the actions on offer.
class Inspector : public QWidget {
public:
    explicit Inspector(const PageContext& context);

    /// Shows one lane in full, or counts several lanes by state.
    void presentLanes(std::span<const LaneVerdict* const> lanes);
    void presentDashboard(const DashboardHistory& dashboard);

private:
    /// A heading and its links. It is hidden while it has no link.
    struct Section {
        Section(const char* name, const Lead& lead);
        void present(std::string_view title, std::span<const EvidenceLink> links) const;

        Label* heading = new OneLine(Type::Caption, Tone::Muted);
        ChainView* chain;
        QWidget* box = new QWidget;
    };

    void presentLane(const LaneVerdict& verdict);
    void presentCautions(const std::vector<Caution>& cautions);
    void presentText(const EvidenceChain& chain, const LaneVerdict* verdict);
    void presentDecisions(const std::string& laneId);
    void present(const EvidenceChain& chain, const LaneVerdict* verdict);

    PageContext context_;
    GlyphView* glyph_ = new GlyphView(20);
    Label* title_ = new Label(Type::Heading);
    Label* summary_ = new Label;
    Label* facts_ = new Label(Type::Small, Tone::Muted);
    Label* remarks_ = new Label(Type::Small);
    QPushButton* edit_;
    QPushButton* mendCrontab_;
    Label* cautions_ = new Label(Type::Small, Tone::Warning);
    Label* incident_ = new Label(Type::Small);
    Label* textHeading_ = new OneLine(Type::Caption, Tone::Muted);
    TextBox* text_ = new TextBox;
    Label* runsHeading_ = new OneLine(Type::Caption, Tone::Muted);
    RecentRuns* runs_;
    Section advice_;
    Section decisions_;
    Section chain_;
    AdviceLookup adviceLookup_;
};

/// Makes `label` a link to the lane's open incident, which says who is on it. With no open incident or no
/// verdict, the label is hidden.
void presentIncident(Label& label, const PageContext& context, const LaneVerdict* verdict);

/// Shows what the triage has to add about the lane. If that names a broken upstream, `label` leads to it.
void presentRemarks(Label& label, const PageContext& context, const LaneVerdict* verdict);

/// Describes a lane, as in `db-backup · owner Databases · tagged db and nightly`
[[nodiscard]] std::string factsAbout(const Lane& lane, Instant asOf);

} // namespace stillgreen::ui
