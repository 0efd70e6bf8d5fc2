#include "app/operation/reply.h"

#include <nlohmann/json.hpp>

namespace stillgreen {

Report documentOf(std::string text) {
    return {.document = [text = std::move(text)](const Sink& sink) { return catching([&] { sink(text); }); }};
}

bool isShownAsPage(const Report& report, Format format) {
    return format == Format::Text && !report.document;
}

Result<void> writeReport(const Report& report, Format format, const Sink& sink) {
    if (report.document)
        return report.document(sink);
    return catching([&] {
        switch (format) {
        case Format::Csv: return sink(report.csv());
        case Format::Dot: return sink(report.dot());
        case Format::Mermaid: return sink(report.mermaid());
        case Format::Markdown: return sink(toMarkdown(report.page()));
        default: break;
        }
        if (!report.writeJson)
            return sink(json::pretty(report.json()));
        json::PrettyWriter writer(sink);
        report.writeJson(writer);
    });
}

Result<std::string> jsonTextOf(const Reply& reply) {
    std::string text;
    TRY(writeReport(reply.report, Format::Json, [&](std::string_view part) { text += part; }));
    return text;
}

} // namespace stillgreen
