#pragma once

#include "app/operation/call.h"

/// The process's own streams. Results go to standard output, and everything else to standard error.
namespace stillgreen::cli {

/// A result that cannot be written is a problem, not a success.
[[nodiscard]] Result<void> print(std::string_view text);

/// In colour only on a terminal, and not under `NO_COLOR`.
[[nodiscard]] Result<void> print(const Page& page);

/// On standard error, and if `json` is set, as the one document on standard output too.
void showProblem(const Problem& problem, bool json);

class TerminalCall final : public Call {
public:
    [[nodiscard]] static Result<std::unique_ptr<Call>> from(Values values, std::vector<std::string> program);

    TerminalCall(Values values, std::vector<std::string> program)
        : Call(std::move(values), std::move(program), {}) {}
    ~TerminalCall() override { clearProgress(); }

    bool isOnTerminal() const override;
    Ledger ledger() const override { return Ledger(text("--db")); }
    Result<void> write(std::string_view text) const override;
    using Call::remark;
    void remark(const Page& page) const override;
    Progress progress() const override;
    bool confirm(const Page& page, std::string_view question) const override;

private:
    Result<void> show(const Report& report) const override;
    void clearProgress() const;

    mutable std::string progressBar_; ///< As it was last drawn.
};

} // namespace stillgreen::cli
