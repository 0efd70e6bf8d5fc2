#include "app/config/config_file.h"
#include "app/sources/source.h"

namespace stillgreen::sources {
namespace {

Fetcher configureDbt(ConfigEntry& settings) {
    return [folder = withHome(settings.entry().at("path").string())](Fetch& fetch) {
        const std::string target = stampOf(folder + "/dbt_project.yml").empty() ? folder : folder + "/target";
        for (const char* name : {"/run_results.json", "/sources.json"})
            if (!stampOf(target + name).empty())
                fetch.answers.push_back({target + name, orRefuse(readBytes(target + name)), "dbt"});
        if (fetch.answers.empty())
            failPoll(target + " has neither run_results.json nor sources.json",
                     "Give the path of a project, or of its target folder, in which dbt has run.");
        // Every dbt command overwrites the results, even one that builds nothing.
        fetch.mayShowNothing = true;
    };
}

} // namespace

const SourceKind dbtKind{"dbt", "path lane", configureDbt};

} // namespace stillgreen::sources
