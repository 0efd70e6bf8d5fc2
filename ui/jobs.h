#pragma once

#include <functional>
#include <memory>

namespace stillgreen::ui {

/// Runs work off the GUI thread, one piece at a time, and the newest request wins: one that was
/// still waiting is dropped, and the result of one that was overtaken or cancelled is never used.
class LatestJob {
public:
    LatestJob() : state_(std::make_shared<State>()) {}
    LatestJob(const LatestJob&) = delete;
    LatestJob& operator=(const LatestJob&) = delete;

    /// `work` must own its inputs. `use` gets its result on the GUI thread, if this LatestJob still exists.
    template <class Work, class Use>
    void start(Work work, Use use) {
        submit([work = std::move(work), use = std::move(use)]() -> std::function<void()> {
            return [result = std::make_shared<decltype(work())>(work()), use] { use(std::move(*result)); };
        });
    }

    /// Like `start`, for a view that is refreshed repeatedly. An overtaken result is still used, so that the
    /// view keeps updating when changes come faster than the work finishes.
    template <class Work, class Use>
    void refresh(Work work, Use use) {
        state_->usesOvertaken = true;
        start(std::move(work), std::move(use));
    }

    /// Abandons the work in hand, so that the next request need not wait for it.
    void cancel() { state_ = std::make_shared<State>(); }

    bool busy() const { return state_->running; }
    /// Whether any background work is running. Screenshots, tests and the benchmark wait for this to be
    /// false.
    static bool anyBusy();

private:
    /// Runs on a worker, and returns what is to run on the GUI thread.
    using Task = std::function<std::function<void()>()>;

    struct State {
        bool running = false;
        bool usesOvertaken = false;
        Task waiting;
    };

    void submit(Task task);
    static void launch(const std::shared_ptr<State>& state, Task task);

    std::shared_ptr<State> state_;
};

} // namespace stillgreen::ui
