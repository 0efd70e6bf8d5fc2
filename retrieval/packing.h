#pragma once

#include "core/evidence/record.h"

#include <cstring>
#include <tuple>

/// Binary serialisation for the index cache. The bytes are read back only under the same `indexFormat`, after
/// their checksum has been verified, so nothing is validated here. A struct needs a `fieldsOf`, unless it is
/// trivially copyable.
namespace stillgreen {

template <class Value, class Type>
concept Like = std::same_as<std::remove_const_t<Value>, Type>;

auto fieldsOf(Like<Citation> auto& it) {
    return std::tie(it.id, it.label, it.url, it.observedAt, it.contentHash);
}
auto fieldsOf(Like<DueLane> auto& it) {
    return std::tie(it.id, it.label, it.dueAt);
}
auto fieldsOf(Like<SummaryAssertion> auto& it) {
    return std::tie(it.observedAt, it.verdict, it.lanes);
}
auto fieldsOf(Like<ReceiptAssertion> auto& it) {
    return std::tie(it.laneId, it.observedAt, it.outcome);
}
auto fieldsOf(Like<Claim> auto& it) {
    return std::tie(it.text, it.sourceIds, it.operational);
}
auto fieldsOf(Like<IngestionReceipt> auto& it) {
    return std::tie(it.documentPath, it.contentSha256, it.byteLength);
}
auto fieldsOf(Like<Record> auto& it) {
    return std::tie(it.id, it.title, it.summary, it.content, it.tags, it.owner, it.updatedAt, it.validUntil,
                    it.sources, it.claims, it.receipt, it.kind, it.page.firstLine, it.page.status, it.folder);
}
auto fieldsOf(Like<Problem> auto& it) {
    return std::tie(it.code, it.message, it.where.file, it.where.line, it.where.column, it.where.path,
                    it.help, it.details);
}
auto fieldsOf(Like<MalformedRecord> auto& it) {
    return std::tie(it.id, it.position, it.problem);
}

template <class Pair>
requires requires(Pair pair) {
    pair.second;
}
auto fieldsOf(Pair& it) {
    return std::tie(it.first, it.second);
}

template <class Value>
void pack(std::string& bytes, const Value& value) {
    if constexpr (std::is_trivially_copyable_v<Value>) {
        bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
    } else if constexpr (std::same_as<Value, std::string>) {
        pack(bytes, static_cast<std::uint32_t>(value.size()));
        bytes += value;
    } else if constexpr (std::ranges::range<Value>) {
        pack(bytes, static_cast<std::uint32_t>(value.size()));
        for (const auto& item : value)
            pack(bytes, item);
    } else if constexpr (requires { value.has_value(); }) {
        pack(bytes, value.has_value());
        if (value)
            pack(bytes, *value);
    } else if constexpr (std::same_as<Value, Assertion>) {
        pack(bytes, std::holds_alternative<ReceiptAssertion>(value));
        std::visit([&](const auto& each) { pack(bytes, each); }, value);
    } else {
        std::apply([&](const auto&... fields) { (pack(bytes, fields), ...); }, fieldsOf(value));
    }
}

/// Takes a value off the front of `bytes`.
template <class Value>
Value unpack(std::string_view& bytes) {
    Value value{};
    if constexpr (std::is_trivially_copyable_v<Value>) {
        std::memcpy(static_cast<void*>(&value), bytes.data(), sizeof value);
        bytes.remove_prefix(sizeof value);
    } else if constexpr (std::same_as<Value, std::string>) {
        const auto size = unpack<std::uint32_t>(bytes);
        value = bytes.substr(0, size);
        bytes.remove_prefix(size);
    } else if constexpr (std::ranges::range<Value>) {
        value.resize(unpack<std::uint32_t>(bytes));
        for (auto& item : value)
            item = unpack<typename Value::value_type>(bytes);
    } else if constexpr (requires { value.has_value(); }) {
        if (unpack<bool>(bytes))
            value = unpack<typename Value::value_type>(bytes);
    } else if constexpr (std::same_as<Value, Assertion>) {
        value = unpack<bool>(bytes) ? Assertion(unpack<ReceiptAssertion>(bytes))
                                    : unpack<SummaryAssertion>(bytes);
    } else {
        std::apply(
            [&](auto&... fields) {
                ((fields = unpack<std::remove_reference_t<decltype(fields)>>(bytes)), ...);
            },
            fieldsOf(value));
    }
    return value;
}

template <class Value>
[[nodiscard]] std::string packed(const Value& value) {
    std::string bytes;
    pack(bytes, value);
    return bytes;
}

/// The value packed in `bytes`, or a default value if `bytes` is empty.
template <class Value>
[[nodiscard]] Value unpacked(std::string_view bytes) {
    return bytes.empty() ? Value() : unpack<Value>(bytes);
}

} // namespace stillgreen
