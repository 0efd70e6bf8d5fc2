#pragma once

#include "app/http/pages/html.h"
#include "app/present/triage.h"

/// The parts of a page that are about lanes and incidents, and that several pages have.
namespace stillgreen::web {

/// The state of a lane by its verdict alone. It is not green if a gap in the evidence could hide a failure.
[[nodiscard]] Piece stateOfVerdict(const LaneVerdict& verdict, const Status& status);

/// The incidents that one button acknowledges: the unattended ones of the lanes that lead `cause`. If there
/// are too many to store in one request, only the first.
[[nodiscard]] std::vector<const Incident*> acknowledgedTogether(const CommonCause& cause);

/// The page of a run: by its id, or if it has none by its time and a digest of its content.
[[nodiscard]] PageUrl runUrl(const PageUrl& lanePage, const Run& run, Instant asOf);
[[nodiscard]] std::string digestOfRun(const Run& run);

/// What a strip of runs is drawn from.
struct StripView {
    const Lane& lane; ///< The lane with its recent runs.
    std::size_t count = 0;
    const LaneVerdict* verdict = nullptr; ///< If it says that a run is missing, a hollow mark ends the strip.
    const PageUrl* lanePage = nullptr;    ///< If set, each mark links to its run.
    const Run* current = nullptr;         ///< The run whose mark stands out, if any.
};

/// The lane's newest runs as a strip, oldest first.
[[nodiscard]] std::string runStrip(const StripView& strip, const Times& times, const Audience& audience);

/// A form that posts to one of a lane's actions, and leads back to the page that it is on.
[[nodiscard]] std::string laneForm(std::string_view lane, std::string_view action,
                                   std::string_view fieldsHtml, const Audience& audience);

/// The forms for an open incident, as far as the reader may use them: to acknowledge it, or to take over or
/// take back its acknowledgement.
[[nodiscard]] std::string acknowledgementForms(const Incident& incident, Instant asOf,
                                               const Audience& audience);

/// For a list: one button that acknowledges `incident`, or with `together` all that lead its cause.
[[nodiscard]] std::string acknowledgeButton(const Incident& incident, std::size_t together, Instant asOf,
                                            const Audience& audience);

/// The body of an incident's item: when it opened and closed, its cause, and its notes.
[[nodiscard]] std::string incidentStory(const Incident& incident, const Lane& lane, const Times& times,
                                        const Audience& audience);
[[nodiscard]] std::string noteForm(const Incident& incident, const Audience& audience);

/// Adds items to a list until it has `most`, or about `mostBytes`, so that no fleet makes a page large.
class BoundedList {
public:
    BoundedList(std::size_t most, std::size_t mostBytes) : most_(most), mostBytes_(mostBytes) {}

    bool isFull() const { return count_ >= most_ || html_.size() >= mostBytes_; }
    void add(std::string_view itemHtml) {
        html_ += itemHtml;
        ++count_;
    }
    std::size_t count() const { return count_; }
    const std::string& html() const { return html_; }

private:
    std::size_t most_;
    std::size_t mostBytes_;
    std::size_t count_ = 0;
    std::string html_;
};

/// `101 to 200 of 340`, with links to the first page and the next. Empty if one page has them all.
[[nodiscard]] std::string pager(const PageUrl& firstPage, std::size_t skipped, std::size_t shown,
                                std::size_t total, const Audience& audience);

} // namespace stillgreen::web
