#include "app/hook/effects.h"

#include "app/hook/programs.h"
#include "core/base/text.h"

#include <filesystem>

namespace stillgreen::hook {
namespace {

void addShellPatch(const Invocation& invocation, Effects& effects) {
    const std::string& patch =
        invocation.arguments.size() > 1 ? invocation.arguments[1] : invocation.hereDocument;
    effects.acts = true;
    effects.addPatch(invocation.folder, patch);
    effects.writesAnywhere = effects.writesAnywhere || effects.patched.empty();
}

void addReads(const Invocation& invocation, const ProgramUse& use, Effects& effects) {
    std::vector<std::string> printed = use.printed;
    if (isOneOf(invocation.program(), "cat head tail nl sed awk jq") && use.kind == ProgramUse::Kind::Looks)
        printed.insert(printed.end(), invocation.inputs.begin(), invocation.inputs.end());
    for (const std::string& path : printed)
        effects.reads.push_back({fileNamed(invocation.folder, path), invocation.program() == "tail",
                                 use.isSearch || invocation.isFiltered,
                                 invocation.certainty == Invocation::Certainty::Runs,
                                 invocation.certainty == Invocation::Certainty::Optional});
}

void addWritten(const std::string& folder, const std::string& path, Effects& effects) {
    effects.written.push_back({pathFrom(folder, path)});
    std::string name = std::filesystem::path(path).lexically_normal();
    while (name.starts_with("../"))
        name.erase(0, 3);
    if (name.ends_with('/'))
        name.pop_back();
    if (!name.empty() && !name.starts_with('/') && !isOneOf(name, ". .."))
        effects.writtenNames.push_back(name);
}

void addWrites(const Invocation& invocation, const ProgramUse& use, Effects& effects) {
    const std::string_view program = invocation.program();
    for (const std::string& path : use.written)
        addWritten(invocation.folder, path, effects);
    // What the agent knew of a file still matters once it has moved it.
    if (use.kind == ProgramUse::Kind::WritesNamed && !use.written.empty() &&
        (program == "mv" || (program == "tee" && !invocation.hereDocument.empty())))
        effects.authored.push_back(effects.written.back());
    for (const std::string& output : invocation.outputs) {
        const std::string path = pathFrom(invocation.folder, output);
        addWritten(invocation.folder, output, effects);
        if (isOneOf(program, "echo printf") || (program == "cat" && !invocation.hereDocument.empty()))
            effects.authored.push_back({path});
        else if (use.kind == ProgramUse::Kind::Unknown)
            effects.logs.push_back(path);
    }
}

void addNames(const Invocation& invocation, Effects& effects) {
    for (const auto* list : {&invocation.arguments, &invocation.assignments, &invocation.inputs})
        for (const std::string& word : *list) {
            // In `make build`, the word is seldom meant as the folder of that name.
            const std::string path = pathFrom(invocation.folder, word);
            if (std::error_code error; contains(word, "/") || !std::filesystem::is_directory(path, error))
                effects.named.push_back(path);
            if (contains(word, "="))
                effects.named.push_back(pathFrom(invocation.folder, word.substr(word.find('=') + 1)));
        }
}

} // namespace

FileName fileNamed(const std::string& folder, const std::string& path) {
    const std::string plain = std::filesystem::path(path).lexically_normal();
    const bool isShort = !plain.starts_with('/') && !plain.starts_with("..");
    return {pathFrom(folder, path), isShort ? plain : ""};
}

Effects Effects::of(const CommandLine& line) {
    Effects effects{.acts = !line.isUnderstood, .writesAnywhere = !line.isUnderstood};
    int programs = 0;
    for (const Invocation& invocation : line.invocations) {
        if (invocation.certainty == Invocation::Certainty::Guessed)
            continue;
        programs += isOneOf(invocation.program(), "cd") || invocation.arguments.empty() ? 0 : 1;
        if (isOneOf(invocation.program(), "apply_patch applypatch")) {
            addShellPatch(invocation, effects);
            continue;
        }
        const ProgramUse use = useOf(invocation);
        effects.acts = effects.acts || use.kind != ProgramUse::Kind::Looks || !invocation.outputs.empty();
        effects.writesAnywhere =
            effects.writesAnywhere || use.kind == ProgramUse::Kind::Unknown || invocation.hasUnknownOutputs;
        effects.goesOn = effects.goesOn || invocation.isInBackground;
        if (invocation.isShown || invocation.isFiltered)
            addReads(invocation, use, effects);
        addWrites(invocation, use, effects);
        addNames(invocation, effects);
    }
    // If a line fails that does nothing but print one file, then that is what failed.
    if (programs == 1 && effects.reads.size() == 1)
        effects.reads.front().survivesFailure = false;
    return effects;
}

void Effects::addEdit(const std::string& folder, const std::string& path) {
    written.push_back(fileNamed(folder, path));
    authored.push_back(written.back());
}

void Effects::addPatch(const std::string& folder, std::string_view patch) {
    for (PatchedFile& file : filesOfPatch(patch)) {
        // A file that is added is never one that exists in another folder.
        addEdit(folder, file.change == PatchedFile::Change::Add ? pathFrom(folder, file.path) : file.path);
        file.path = pathFrom(folder, file.path);
        if (!file.movedTo.empty()) {
            file.movedTo = pathFrom(folder, file.movedTo);
            addEdit(folder, file.movedTo);
        }
        patched.push_back(std::move(file));
    }
}

} // namespace stillgreen::hook
