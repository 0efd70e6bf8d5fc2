#include "evals/soak/clock.h"

#include <cstdlib>

#include <ctime>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace stillgreen::soak {

std::atomic<std::int64_t>& clockOffset() {
    // An allocator reads the clock while it starts, so nothing here may allocate.
    static std::atomic<std::int64_t> own;
    static std::atomic<std::int64_t>* const offset = [] {
        const char* file = std::getenv("STILLGREEN_SOAK_CLOCK");
        const int descriptor = file != nullptr ? ::open(file, O_RDWR | O_CLOEXEC) : -1;
        void* shared = ::mmap(nullptr, sizeof(own), PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
        return shared != MAP_FAILED ? static_cast<std::atomic<std::int64_t>*>(shared) : &own;
    }();
    return *offset;
}

} // namespace stillgreen::soak

// NOLINTNEXTLINE(readability-*): it stands in for the C library's
extern "C" [[gnu::visibility("default")]] int clock_gettime(clockid_t clock, timespec* time) noexcept {
    constexpr std::int64_t billion = 1'000'000'000;
    const auto status = static_cast<int>(::syscall(SYS_clock_gettime, clock, time));
    if (status == 0 && clock == CLOCK_REALTIME) {
        const std::int64_t nanoseconds =
            time->tv_sec * billion + time->tv_nsec + stillgreen::soak::clockOffset() * 1'000'000;
        *time = {nanoseconds / billion, nanoseconds % billion};
    }
    return status;
}
