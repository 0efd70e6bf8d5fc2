#include "core/base/folders.h"

#include "core/base/files.h"

#include <cerrno>
#include <filesystem>

#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

namespace stillgreen {

std::string homeFolder() {
    if (std::string home = environmentValue("HOME"); !home.empty())
        return home;
    const passwd* account = ::getpwuid(::geteuid());
    return account != nullptr ? account->pw_dir : "/";
}

std::string userName() {
    const passwd* account = ::getpwuid(::geteuid());
    return account != nullptr ? account->pw_name : std::to_string(::geteuid());
}

std::string userFolder(const char* variable, std::string_view fallback) {
    std::string folder = environmentValue(variable);
    return folder.starts_with('/') ? folder : (std::filesystem::path(homeFolder()) / fallback).string();
}

std::string stateFolder() {
    return userFolder("XDG_STATE_HOME", ".local/state") + "/stillgreen";
}

bool makePrivateFolder(const std::string& path) {
    const auto make = [&] { return ::mkdir(path.c_str(), 0700) == 0 || errno == EEXIST; };
    if (make())
        return true;
    const std::string parent = std::filesystem::path(path).parent_path();
    return errno == ENOENT && !parent.empty() && parent != path && makePrivateFolder(parent) && make();
}

bool hasDisplay() {
    return !environmentValue("DISPLAY").empty() || !environmentValue("WAYLAND_DISPLAY").empty();
}

} // namespace stillgreen
