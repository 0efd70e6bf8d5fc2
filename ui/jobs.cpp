#include "ui/jobs.h"

#include <QCoreApplication>
#include <QFutureWatcher>
#include <QPromise>

#include <algorithm>
#include <future>
#include <utility>

namespace stillgreen::ui {
namespace {

/// One piece of work on a thread of its own, so that abandoned work keeps no new work waiting. It
/// belongs to the application, which waits for it before it ends.
///
/// The result comes back in a std::future, and Qt only says when it is ready. A thread sanitizer cannot see
/// Qt's own locks, and would report a result passed through them as a race.
class Worker : public QFutureWatcher<void> {
public:
    using Use = std::function<void()>;

    Worker(std::function<Use()> task, std::function<void(const Use&)> deliver)
        : QFutureWatcher(QCoreApplication::instance()) {
        connect(this, &Worker::finished, this, [this, deliver = std::move(deliver)] {
            deliver(result_.get());
            deleteLater();
        });
        done_.start();
        setFuture(done_.future());
        result_ = std::async(std::launch::async, [this, task = std::move(task)]() mutable noexcept {
            Use use = std::exchange(task, nullptr)();
            done_.finish();
            return use;
        });
    }

    bool isWorking() const { return result_.valid(); }

private:
    QPromise<void> done_;
    /// Declared last, so that the thread has ended before `done_` is destroyed.
    std::future<Use> result_;
};

} // namespace

bool LatestJob::anyBusy() {
    return std::ranges::any_of(QCoreApplication::instance()->children(), [](const QObject* child) {
        const auto* worker = dynamic_cast<const Worker*>(child);
        return worker != nullptr && worker->isWorking();
    });
}

void LatestJob::submit(Task task) {
    if (state_->running)
        state_->waiting = std::move(task);
    else
        launch(state_, std::move(task));
}

void LatestJob::launch(const std::shared_ptr<State>& state, Task task) {
    state->running = true;
    new Worker(std::move(task), [owner = std::weak_ptr(state)](const Worker::Use& use) {
        const std::shared_ptr<State> alive = owner.lock();
        if (!alive)
            return;
        alive->running = false;
        const bool isOvertaken = alive->waiting != nullptr;
        if (isOvertaken)
            launch(alive, std::exchange(alive->waiting, nullptr));
        if (!isOvertaken || alive->usesOvertaken)
            use();
    });
}

} // namespace stillgreen::ui
