#pragma once

#include "core/process/child.h"
#include "evals/harness/places.h"

#include <map>
#include <vector>

namespace stillgreen::harness {

struct Launch {
    std::vector<std::string> arguments; ///< The first is the program, found on the PATH.
    std::string input;
    std::map<std::string, std::string>
        environment;    ///< All that it gets, beside a PATH and sanitizers' options.
    std::string folder; ///< Where it runs, if not here.
};

struct Finished {
    int status = -1; ///< Its exit status, or 128 plus the signal that ended it.
    std::string out;
    std::string err;
};

/// A child process in a group of its own, whose output goes to files. If it is still running when
/// this is destroyed, the group is killed.
class Process {
public:
    explicit Process(Launch launch);

    int id() const { return child_->id(); }
    /// To the process alone, not its group.
    void signal(int number) const;

    /// What it has written so far.
    std::string out() const;
    std::string err() const;
    /// Its greatest resident size so far.
    double peakBytes() const;

    /// Its exit status, as in Finished.
    int wait();
    Finished finish();

private:
    Scratch streams_;
    std::optional<process::Child> child_;
};

inline Finished runProcess(Launch launch) {
    return Process(std::move(launch)).finish();
}

} // namespace stillgreen::harness
