#include "snapshots/record_set.h"

#include "core/base/id_index.h"
#include "core/evidence/record_json.h"

#include <algorithm>

namespace stillgreen {
namespace {

using json::Kind;
using json::Value;

MalformedRecord setAside(const Value& value, std::size_t position, Problem problem) {
    const auto id = value.has("id") ? value.find("id") : std::nullopt;
    const bool named = id && id->is(Kind::String) && !id->textOrEmpty().empty();
    if (const std::string place = value.path(); !place.empty())
        problem.where.path.erase(0, place.size() + 1);
    return {named ? id->string() : "#" + std::to_string(position), position, std::move(problem)};
}

} // namespace

const Record* RecordSet::find(std::string_view id) const {
    const auto found = std::ranges::find(records, id, &Record::id);
    return found != records.end() ? &*found : nullptr;
}

bool looksLikeRecords(const Value& root) {
    return root.is(Kind::Array) || root.has("records") || root.has("claims") || root.has("summary");
}

Result<RecordSet> readRecordSet(const Value& root) {
    return catching([&] {
        RecordSet set;
        std::vector<std::size_t> positions;
        const auto read = [&](const Value& value) {
            const std::size_t position = set.records.size() + set.malformed.size();
            Result<Record> record = catching([&] { return readRecord(value); });
            if (!record && record.error().code == ProblemCode::Schema) {
                set.malformed.push_back(setAside(value, position, std::move(record.error())));
                return;
            }
            set.records.push_back(orRefuse(std::move(record)));
            positions.push_back(position);
        };

        const Value list = root.has("records") ? root.at("records") : root;
        if (root.is(Kind::Object) && !root.has("records")) {
            read(root);
        } else {
            set.records.reserve(list.size());
            list.forEachItem(read);
        }
        if (const auto twice = IdIndex(set.records, &Record::id).duplicate())
            root.refuse(duplicateIdProblem({twice->id, positions[twice->first], positions[twice->second]},
                                           list.path(), "id"));
        return set;
    });
}

} // namespace stillgreen
