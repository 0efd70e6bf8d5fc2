// Refunds an order only if it is still as it was when the refund was decided.

#include <atomic>
#include <iostream>
#include <memory>
#include <string>

#include <stillgreen.h>

int main() try {
    const auto refunded = std::make_shared<std::atomic<bool>>(false);
    auto guard = stillgreen::Guard::inMemory();
    guard.addProbe("order",
                   [refunded](const std::string& id) { return id + (*refunded ? " refunded" : " paid"); });

    const stillgreen::Observed order = guard.observe("order", "A-17");
    const std::string decision =
        guard.decide("refund-A-17", "Refund, since " + order.content, {order.reference});

    // The second attempt stands for a retry, or for another worker.
    for (int attempt = 0; attempt < 2; ++attempt) {
        const stillgreen::Judgement judgement =
            guard.runIfCurrent({decision}, "refund A-17", [&] { *refunded = true; });
        std::cout << (judgement.ran ? "refunded" : "blocked: " + judgement.causes.front()) << '\n';
    }
    return 0;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 2;
}
