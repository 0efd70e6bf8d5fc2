#include "evals/harness/places.h"

#include "core/base/files.h"

#include <filesystem>
#include <fstream>

namespace stillgreen::harness {

namespace fs = std::filesystem;

std::string sourcePath(std::string_view relative) {
    return fs::path(STILLGREEN_SOURCE) / relative;
}

std::string programPath(std::string_view name) {
    return fs::read_symlink("/proc/self/exe").replace_filename(name);
}

Scratch::Scratch() : folder_(fs::temp_directory_path() / "stillgreen-scratch-XXXXXX") {
    if (::mkdtemp(folder_.data()) == nullptr)
        throw Refusal(systemProblem("create", folder_));
}

Scratch::~Scratch() {
    std::error_code ignored;
    fs::remove_all(folder_, ignored);
}

std::string Scratch::path(std::string_view name) const {
    return name.empty() ? folder_ : (fs::path(folder_) / name).string();
}

std::string Scratch::write(std::string_view name, std::string_view bytes) const {
    std::string file = path(name);
    fs::create_directories(fs::path(file).parent_path());
    if (!(std::ofstream(file, std::ios::binary) << bytes << std::flush))
        throw Refusal(systemProblem("write", file));
    return file;
}

} // namespace stillgreen::harness
