#include "ui/jobs.h"

#include <QCoreApplication>
#include <QThreadPool>

namespace stillgreen::ui {

void LatestJob::submit(Task task) {
    if (state_->running)
        state_->waiting = std::move(task);
    else
        launch(state_, std::move(task));
}

void LatestJob::launch(const std::shared_ptr<State>& state, Task task) {
    // Abandoned work runs on to its end, and must not keep new work from starting.
    constexpr int leastThreads = 8;
    QThreadPool& pool = *QThreadPool::globalInstance();
    pool.setMaxThreadCount(std::max(pool.maxThreadCount(), leastThreads));

    state->running = true;
    pool.start([owner = std::weak_ptr(state), task = std::move(task)] {
        const auto deliver = [owner, use = task()] {
            const std::shared_ptr<State> alive = owner.lock();
            if (!alive)
                return;
            alive->running = false;
            if (alive->waiting)
                launch(alive, std::exchange(alive->waiting, nullptr));
            else
                use();
        };
        if (QCoreApplication* application = QCoreApplication::instance())
            QMetaObject::invokeMethod(application, deliver, Qt::QueuedConnection);
    });
}

} // namespace stillgreen::ui
