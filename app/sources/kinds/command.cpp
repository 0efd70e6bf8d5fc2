#include "app/sources/source.h"

namespace stillgreen::sources {
namespace {

/// The key `run` is either a list of a program and its arguments, or a shell command line.
Fetcher configureCommand(ConfigEntry& settings) {
    const json::Value run = settings.entry().at("run");
    const bool isList = run.is(json::Kind::Array);
    const Program program(settings, isList ? readTexts(run) : process::shell(run.string()).arguments);
    return [program, format = formatNamedIn(settings.entry())](Fetch& fetch) {
        fetch.answers.push_back({"", program.run(fetch, {}).output, format});
    };
}

} // namespace

const SourceKind commandKind{"command", "run as encoding lane decimal validFor env", configureCommand};

} // namespace stillgreen::sources
