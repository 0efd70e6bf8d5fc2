#pragma once

#include "app/operation/request.h"
#include "core/json/reader.h"

#include <limits>
#include <variant>

/// Ties a flag, a JSON key or a form's field to a member of a request. The member's type decides how a value
/// is parsed, and what a schema says of it.
namespace stillgreen {

/// Finds a value in a request: a member of its arguments, of its Options, or of their ReadOptions.
template <class Value>
class Accessor {
public:
    explicit Accessor(std::function<Value&(Request&)> find) : find_(std::move(find)) {}

    template <class Owner>
    Accessor(Value Owner::*member)
        : find_([member](Request& request) -> Value& {
              if constexpr (std::same_as<Owner, Options>)
                  return request.options.*member;
              else if constexpr (std::same_as<Owner, ReadOptions>)
                  return request.options.reading.*member;
              else
                  return request.as<Owner>().*member;
          }) {}

    Value& in(Request& request) const { return find_(request); }

    template <class Part, class Owner>
    Accessor<Part> part(Part Owner::*member) const {
        return Accessor<Part>(
            [find = find_, member](Request& request) -> Part& { return find(request).*member; });
    }

private:
    std::function<Value&(Request&)> find_;
};

/// Reads and writes one member of a request, whatever its type.
struct Argument {
    enum class Type { Text, Choice, Time, Length, Integer, Number, Flag, Object };
    /// One value. A Choice is held as its name, and an Object as JSON text.
    using Scalar = std::variant<std::string, Instant, Duration, std::int64_t, double, bool>;

    Type type = Type::Text;
    bool isList = false;
    std::span<const std::string_view> choices;
    std::int64_t least = std::numeric_limits<std::int64_t>::min();
    std::int64_t most = std::numeric_limits<std::int64_t>::max();
    /// Stores a value in the member, or adds it to a list. It may refuse the value.
    std::function<Result<void>(Request&, Scalar)> set;
    std::function<std::vector<Scalar>(Request&)> get;

    Argument() = default;

    template <class Value, class Owner>
    Argument(Value Owner::*member) : Argument(Accessor<Value>(member)) {}

    /// For a member that is a scalar or an enum, or an optional or a vector of one.
    template <class Value>
    Argument(Accessor<Value> member) {
        constexpr bool isOptional = requires(Value value) {
            value.has_value();
        };
        constexpr bool isVector = requires(Value value) {
            value.emplace_back();
        };
        if constexpr (isVector) {
            using Item = typename Value::value_type;
            isList = true;
            bind<Item>(
                [member](Request& request, Item item) { member.in(request).push_back(std::move(item)); },
                [member](Request& request) { return member.in(request); });
        } else if constexpr (isOptional) {
            using Item = typename Value::value_type;
            bind<Item>([member](Request& request, Item item) { member.in(request) = std::move(item); },
                       [member](Request& request) {
                           const Value& value = member.in(request);
                           return value ? std::vector{*value} : std::vector<Item>();
                       });
        } else {
            bind<Value>([member](Request& request, Value item) { member.in(request) = std::move(item); },
                        [member](Request& request) { return std::array{member.in(request)}; });
        }
    }

    /// For a member that is written as text of a kind of its own, such as a zone.
    [[nodiscard]] static Argument parsedBy(std::function<Result<void>(Request&, const std::string&)> parse,
                                           std::function<std::vector<std::string>(Request&)> texts,
                                           bool isList = false);

    /// Parses one value as a person types it. A flag ignores the text. `name` is the path of a problem.
    [[nodiscard]] Result<void> read(Request& request, const std::string& text, std::string_view name) const;
    /// Throws a Refusal. An empty text counts as absent.
    void read(Request& request, const json::Value& value) const;

    /// The member's values, in the forms that the two `read` functions take.
    std::vector<std::string> textsIn(Request& request) const;
    Json jsonIn(Request& request) const;

private:
    template <class Item>
    static constexpr Type typeOf() {
        if constexpr (Named<Item>)
            return Type::Choice;
        if constexpr (std::same_as<Item, Instant>)
            return Type::Time;
        if constexpr (std::same_as<Item, Duration>)
            return Type::Length;
        if constexpr (std::same_as<Item, bool>)
            return Type::Flag;
        if constexpr (std::integral<Item>)
            return Type::Integer;
        return std::floating_point<Item> ? Type::Number : Type::Text;
    }

    template <class Item>
    void bind(auto store, auto load) {
        using Held = std::conditional_t<typeOf<Item>() == Type::Integer, std::int64_t, Item>;
        type = typeOf<Item>();
        if constexpr (Named<Item>)
            choices = allNames<Item>;
        set = [store](Request& request, Scalar value) -> Result<void> {
            if constexpr (Named<Item>)
                store(request, *fromName<Item>(std::get<std::string>(value)));
            else
                store(request, static_cast<Item>(std::get<Held>(std::move(value))));
            return {};
        };
        get = [load](Request& request) {
            std::vector<Scalar> values;
            for (const Item& item : load(request)) {
                if constexpr (Named<Item>)
                    values.emplace_back(std::string(nameOf(item)));
                else
                    values.emplace_back(static_cast<Held>(item));
            }
            return values;
        };
    }

    [[nodiscard]] Result<Scalar> parse(const std::string& text, const Options& options) const;
    Scalar decode(const json::Value& value, const Options& options) const;
};

/// An integer argument that refuses a value outside these bounds.
[[nodiscard]] Argument between(std::int64_t least, std::int64_t most, Argument integer);

} // namespace stillgreen
