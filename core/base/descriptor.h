#pragma once

#include <string_view>
#include <utility>

namespace stillgreen {

/// Owns a file descriptor, and closes it.
class Descriptor {
public:
    explicit Descriptor(int number = -1) : number_(number) {}
    Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
    Descriptor& operator=(Descriptor&& other) noexcept;
    ~Descriptor() { close(); }

    int number() const { return number_; }
    explicit operator bool() const { return number_ >= 0; }
    void close();

private:
    int number_;
};

/// Writes every byte, waiting if it must. On failure `errno` says why.
[[nodiscard]] bool writeAll(int descriptor, std::string_view bytes);

} // namespace stillgreen
