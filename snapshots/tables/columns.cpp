#include "snapshots/tables/columns.h"

#include "core/base/text.h"

#include <algorithm>
#include <map>

namespace stillgreen::tables {
namespace {

/// For each role, the likeliest first.
constexpr auto usualHeadings = nameList(
    "lane laneid job jobname task taskname dag dagid workflow workflowname pipeline pipelinename cronjob "
    "name unit service script check process command jobid taskid",
    "outcome result status state conclusion runstatus jobstatus taskstatus runresult lastresult "
    "lastrunresult laststatus",
    "exitcode exitstatus exit returncode resultcode rc errorlevel", "success succeeded successful ok passed",
    "start started startedat starttime startdate startdatetime starttimestamp startedon startutc begin began "
    "begintime runstart createdat created",
    "end ended endedat endtime enddate enddatetime endtimestamp endutc finish finished finishedat finishtime "
    "finishdate completedat completed completiontime stop stopped stoptime timestamp datetime time when at "
    "ranat runat runtime lastrun lastruntime updatedat",
    "date day rundate", "duration durations durationsec durationseconds elapsed seconds",
    "scheduled scheduledat scheduledtime scheduledfor due dueat", "run runid executionid", "url link logurl",
    "summary message note notes comment details error description", "host hostname server machine");

static_assert(usualHeadings.size() == allNames<Role>.size());

} // namespace

bool isBlank(std::string_view cell) {
    return cell.empty() ||
           (cell.size() <= 4 && isOneOf(asciiLower(cell), "- -- — – n/a #n/a na null none nan nat \\n"));
}

std::string simplified(std::string_view text) {
    std::string simple = asciiLower(text.substr(0, text.find_first_of("([", 1)));
    std::erase_if(simple, [](char each) { return isAscii(each) && !isAsciiLetter(each) && !isDigit(each); });
    return simple;
}

Columns::Columns(const Row& header, const std::map<std::string, std::string>& chosen) : header_(header) {
    std::vector<std::string> headings;
    std::ranges::transform(header.cells, std::back_inserter(headings), simplified);
    for (std::size_t column = 0; column < headings.size(); ++column)
        if (isOneOf(headings[column], "state conclusion") && !chosen.contains("exit-code"))
            numberedStates_.insert(column);
    const auto claim = [&](std::size_t role, std::string_view heading) {
        for (std::size_t column = 0; column < headings.size(); ++column) {
            if (headings[column] == heading && !heading.empty()) {
                positions_.at(role).push_back(column);
                headings[column].clear();
            }
        }
    };
    for (const auto& [name, heading] : chosen) {
        const Role role = orRefuse(parseChoice<Role>(name));
        claim(static_cast<std::size_t>(role), simplified(heading));
        chosenButAbsent_ = has(role) ? chosenButAbsent_ : role;
    }
    for (std::size_t role = 0; role < usualHeadings.size(); ++role)
        if (!chosen.contains(std::string(allNames<Role>.at(role))))
            for (const std::string_view heading : words(usualHeadings.at(role)))
                claim(role, heading);
}

std::string_view Columns::cell(const Row& row, Role role) const {
    if (!has(role) || with(role).front() >= row.cells.size())
        return {};
    const std::string& text = row.cells[with(role).front()];
    return role != Role::Lane && isBlank(text) ? std::string_view() : text;
}

bool Columns::hasRole(std::size_t column) const {
    return std::ranges::any_of(positions_,
                               [&](const auto& columns) { return std::ranges::count(columns, column) > 0; });
}

std::size_t Columns::rolesFound() const {
    return positions_.size() - std::ranges::count_if(positions_, &std::vector<std::size_t>::empty);
}

std::optional<Role> Columns::missing() const {
    if (chosenButAbsent_)
        return chosenButAbsent_;
    if (!has(Role::Outcome) && !has(Role::ExitCode) && !has(Role::Succeeded))
        return has(Role::Lane) ? Role::Outcome : Role::Lane;
    return has(Role::Start) || has(Role::End) || has(Role::Date) ? std::nullopt : std::optional(Role::End);
}

} // namespace stillgreen::tables
