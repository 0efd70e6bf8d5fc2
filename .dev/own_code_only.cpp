// A clang-tidy plugin that keeps the other checks out of system headers. They would otherwise walk
// all of the standard library and Qt for each file, only to have their findings there thrown away,
// and that is three quarters of the time that a lint takes.

#include <clang-tidy/ClangTidyCheck.h>
#include <clang-tidy/ClangTidyModule.h>
#include <clang-tidy/ClangTidyModuleRegistry.h>

namespace {

using namespace clang;

struct OwnCodeOnly : tidy::ClangTidyCheck {
    using ClangTidyCheck::ClangTidyCheck;

    void registerMatchers(ast_matchers::MatchFinder* finder) override {
        finder->addMatcher(ast_matchers::translationUnitDecl(), this);
    }

    // The translation unit is matched before anything in it is walked.
    void check(const ast_matchers::MatchFinder::MatchResult& match) override {
        std::vector<Decl*> own;
        for (Decl* declaration : match.Context->getTranslationUnitDecl()->decls())
            if (const SourceLocation place = declaration->getLocation();
                place.isValid() && !match.SourceManager->isInSystemHeader(place))
                own.push_back(declaration);
        match.Context->setTraversalScope(own);
    }
};

struct Module : tidy::ClangTidyModule {
    void addCheckFactories(tidy::ClangTidyCheckFactories& factories) override {
        factories.registerCheck<OwnCodeOnly>("stillgreen-own-code-only");
    }
};

const tidy::ClangTidyModuleRegistry::Add<Module> registered("stillgreen", "Skips system headers.");

} // namespace
