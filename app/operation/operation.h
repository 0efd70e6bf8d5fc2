#pragma once

#include "app/operation/call.h"
#include "app/workspace/reading_flags.h"

/// The row that describes something Stillgreen can do. Parsing, help, completion and the reference
/// come from it, and so do the MCP tool, the REST route and their schemas.
namespace stillgreen {

/// A parameter as a tool or a route takes it.
struct JsonForm {
    enum class Type { Text, Time, Length, Integer, Number, Flag, Texts, Object };

    std::string_view key; ///< Empty if only the command line has the parameter.
    Type type = Type::Text;
    std::string_view description;              ///< Only where the parameter's help would not do.
    std::span<const std::string_view> choices; ///< If it has to be one of a few texts.
    bool isRequired = false;                   ///< Although the command line can do without it.
};

struct Parameter {
    enum class Count { Optional, Required, Any, AtLeastOne };

    /// `--tz`, `-o,--output`, or `FILE` for a positional argument. Empty if the command line lacks it.
    std::string_view name;
    std::string_view value; ///< What to call a flag's value in help; empty for a switch.
    std::string_view help;
    Count count = Count::Optional;
    JsonForm json;
    std::string_view variable; ///< Of the environment, which gives it on a command line that does not.

    bool isPositional() const { return !name.starts_with('-'); }
    bool repeats() const { return count == Count::Any || count == Count::AtLeastOne; }
    bool isRequired() const { return count == Count::Required || count == Count::AtLeastOne; }
    bool isRequiredInJson() const { return isRequired() || json.isRequired; }

    /// The name by which a Call knows it: the long one, or with none its JSON key.
    std::string_view id() const { return name.empty() ? json.key : name.substr(name.find(',') + 1); }
};

/// A kind of write that a server's callers may be allowed.
enum class Grant { Lanes, Facts, Decisions, Observations, Runs, Acks };

constexpr auto namesOf(Grant /*tag*/) {
    return nameList("lanes", "facts", "decisions", "observations", "runs", "acks");
}

/// An operation as a server offers it.
struct Endpoint {
    /// What it reads, which decides between a server's files and its ledger; or that it writes.
    enum class Access { Lanes, Records, Decisions, Writes };

    std::string_view name;  ///< Of the tool. Empty if only the command line has the operation.
    std::string_view route; ///< A method and a path, which may hold `{keys}` of parameters.
    Access access = Access::Lanes;
    std::string_view description; ///< For a model, which has no other help.
    bool isTool = true; ///< False if it is not for a model: too large to read, or a person's to decide.
    Grant grant = Grant::Lanes; ///< What it needs, if it writes.
    bool destroys = false;      ///< It can end or replace something that stands.
    std::string_view list;      ///< The key of the list in its answer that `limitKey` shortens.
    /// The parts of its answer that a job or a page's author wrote, and that a model must not obey.
    std::string_view untrusted;

    bool writes() const { return access == Access::Writes; }
    std::string_view method() const { return route.substr(0, route.find(' ')); }
    std::string_view path() const { return route.substr(route.find(' ') + 1); }
    /// Whether its arguments come as a JSON body, but for those in the path.
    bool takesBody() const { return method() == "POST"; }
};

struct Operation {
    /// Of the command: one word, or a group and a word, as `lane add`. Empty if it is only served.
    std::string_view name;
    std::string_view summary;
    std::string_view details;
    std::string_view example;
    std::vector<Parameter> parameters;
    /// Answers the call, and returns the command's exit status.
    Result<int> (*run)(const Call&) = nullptr;
    bool takesProgram = false; ///< What follows `--` is a program to run.
    bool takesText = false;    ///< Its positional arguments are any text, even empty or with a leading dash.
    std::vector<Format> extraFormats; ///< Those that it writes beside text, Markdown and JSON.
    bool usesClock = false;           ///< It acts now, so --as-of is refused.
    Endpoint endpoint;
};

using Operations = std::vector<Operation>;

// The parameters that several features take.

inline constexpr Parameter evidenceFiles{
    "FILE", "", "Any files that `import` reads; `-` is standard input. By default, the ledger.",
    Parameter::Count::Any};
inline constexpr Parameter recordSource{
    "--in", "FILE|DIR",
    "A snapshot, a file of records or events, or a folder of Markdown. By default, the ledger."};

inline constexpr Parameter pageValidity{"--valid-for", "DURATION",
                                        "How long after its date a page holds, if it does not say itself."};

inline constexpr Parameter scopeOption{
    "--scope",
    "NAME",
    "See and make only this scope's decisions. By default $STILLGREEN_SCOPE.",
    Parameter::Count::Optional,
    {"scope", JsonForm::Type::Text, "Keeps one run's decisions apart from another's."},
    "STILLGREEN_SCOPE"};

/// For an endpoint that names its `list`.
inline constexpr Parameter limitKey{.help = "List at most this many. `omitted` counts the rest.",
                                    .json = {"limit", JsonForm::Type::Integer}};

/// Every command has `--as-of`, but only the endpoints that list this have `asOf`.
inline constexpr Parameter asOfKey{.help = "The instant to judge, in RFC 3339 with a zone, or `now`. By "
                                           "default the evidence's own instant, else now.",
                                   .json = {"asOf", JsonForm::Type::Time}};

/// `parameters`, and the flags that say how files are read.
[[nodiscard]] inline std::vector<Parameter> withReadingFlags(std::vector<Parameter> parameters) {
    for (const auto& [name, value, help] : readingFlags)
        parameters.push_back(
            {name, value, help, name == "--column" ? Parameter::Count::Any : Parameter::Count::Optional});
    return parameters;
}

/// `parameters`, and the flags of a LaneSelector.
[[nodiscard]] inline std::vector<Parameter> withSelectors(std::vector<Parameter> parameters) {
    parameters.insert(
        parameters.end(),
        {{"--lane",
          "ID|GLOB",
          "Only this lane, or those that match, as 'db-*'. May be repeated.",
          Parameter::Count::Any,
          {"lanes", JsonForm::Type::Texts, "Only these lanes, by ids or by patterns such as db-*."}},
         {"--tag",
          "TAG",
          "Only the lanes with this tag. May be repeated, for any of several.",
          Parameter::Count::Any,
          {"tags", JsonForm::Type::Texts, "Only the lanes with one of these tags."}},
         {"--owner",
          "NAME",
          "Only this owner's lanes. May be repeated.",
          Parameter::Count::Any,
          {"owners", JsonForm::Type::Texts, "Only these owners' lanes."}}});
    return parameters;
}

} // namespace stillgreen
