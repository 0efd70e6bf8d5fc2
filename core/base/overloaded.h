#pragma once

namespace stillgreen {

/// Several lambdas as one visitor for `std::visit`.
template <class... Lambdas>
struct Overloaded : Lambdas... {
    using Lambdas::operator()...;
};

template <class... Lambdas>
Overloaded(Lambdas...) -> Overloaded<Lambdas...>;

} // namespace stillgreen
