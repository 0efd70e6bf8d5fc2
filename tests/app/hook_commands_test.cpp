#include "app/hook/effects.h"
#include "app/hook/rules.h"
#include "tests/support/sandbox.h"

#include <fmt/format.h>

namespace stillgreen {
namespace {

hook::Effects effectsOfLine(const std::string& line, const std::string& folder = "/shop") {
    return hook::Effects::of(hook::CommandLine::parse(line, folder));
}

TEST(HookCommands, TheseOnlyLook) {
    for (const char* line :
         {"git status --short && git --no-pager diff HEAD~1 -- 'a b' | head -50",
          "git -C src log --oneline -5; git branch -vv; git stash list; git remote -v",
          "GIT_PAGER=cat git -c color.ui=false show", "ls -la 2>/dev/null || echo none >&2",
          "grep -rn 'a > b; rm x' . 2>&1 | sort -u | uniq -c",
          "cd src\nrg -n \"foo\\(\" \\\n  --glob '*.py' # and no more",
          "find . -name '*.py' -exec grep -l x {} + | xargs -0 wc -l",
          "for f in a b; do\n  if [ -f \"$f\" ]; then sed -n '/^def /,+5p;9q' $f; fi\ndone",
          "bash -lc 'timeout 5 /bin/cat a'", "wc -l $(git ls-files) <(ls)", "awk 'NR > 5 {print $1}' a",
          "stillgreen hook status", ""})
        EXPECT_FALSE(effectsOfLine(line).acts) << line;
}

TEST(HookCommands, TheseAct) {
    for (const char* line : {"ls; make",
                             "ls\nmake",
                             "ls $(make)",
                             "echo \"`make`\"",
                             "cat <(make)",
                             "ls > list",
                             "{ ls; } >> list",
                             "cat <<EOF\n$(make)\nEOF",
                             "ls | tee list",
                             "./cat a",
                             "sed -ni 1p a",
                             "sed -n '1w b' a",
                             "sed --in-place=.bak s/a/b/ a",
                             "find . -delete",
                             "find . -exec rm {} \\;",
                             "ls | xargs rm",
                             "sort -o a a",
                             "uniq a b",
                             "awk '{print > \"b\"}' a",
                             "rg --pre ./x a",
                             "git commit",
                             "git branch new",
                             "git branch -D old",
                             "git stash",
                             "git config a.b c",
                             "git diff --output=a",
                             "git -c core.pager=./x log",
                             "PAGER=./x git log",
                             "bash script",
                             "env make",
                             "for f in $(make); do :; done",
                             "cat 'a",
                             "case a in a) ls;; esac"})
        EXPECT_TRUE(effectsOfLine(line).acts) << line;
}

TEST(HookCommands, AFileIsReadIfItsTextReachesTheAgent) {
    const Sandbox box;
    box.shell("mkdir -p src; touch src/a.py src/b.py");
    for (const auto& [line, expected] : std::vector<std::pair<std::string, std::string>>{
             {R"(cat 'app/(shop)/a.tsx' "b.\$id" c\ d '[e]' [f])", "app/(shop)/a.tsx b.$id c d [e] [f]"},
             {"head -n 5 a; tail -c +3 -- -b", "a -b"},
             {"cd src && nl -ba a.py | sed -n '1,9p'; (cd ..; cat c); cat < d", "src/a.py c src/d"},
             {"cat src/*.py src/{a,c}.py", "src/a.py src/b.py src/a.py"},
             {"d=src; for f in a b; do cat \"${d}/$f\"; done", "src/a src/b"},
             {"bash -lc \"sed -n -e 1,5p 'a b'\"", "a b"},
             {"rg -n '' a; jq . b; make && cat c", "a b c"},
             {R"sh(echo "$(cat a)" $(wc -l < b); echo $(cat c) > d; make $(cat e))sh", "a"},
             {"grep x a; cat b | wc -l; cat c > d; x=$(cat e); git show HEAD:f", ""}}) {
        std::vector<std::string> files;
        for (const hook::FileRead& read : effectsOfLine(line, box.path()).reads)
            if (!read.isSearch)
                files.push_back(read.path.substr(box.path("a").size() - 1));
        EXPECT_EQ(fmt::to_string(fmt::join(files, " ")), expected) << line;
    }
}

TEST(HookRule, FindsACommandWhereverAShellWouldRunIt) {
    const auto applies = [](const char* pattern, const char* line) {
        return HookRule{pattern}.appliesTo(hook::CommandLine::parse(line, "/shop"));
    };
    for (const char* line : {"X=1 Y='a b' ./deploy",
                             "if true; then ./deploy; fi",
                             "for h in a b; do ./deploy $h; done",
                             "{ ./deploy; }",
                             "! ./deploy",
                             ">log 2>&1 ./deploy",
                             "make > >(./deploy)",
                             "stillgreen run d -- ./deploy",
                             "time ./deploy",
                             "sudo -u ops ./deploy",
                             "/usr/bin/env X=1 timeout 5 ./deploy",
                             "bash ./deploy",
                             "bash -lc 'cd ops && X=1 ./deploy'",
                             "echo `./deploy`",
                             R"sh(echo "$(./deploy)")sh",
                             "make\n./deploy",
                             "# it's time\n./deploy",
                             "echo 'a\nb'; ./de\\ploy",
                             "sudo -u ops sh -c 'cd ops; ./deploy'",
                             "cat <<EOF | sh\n./deploy\nEOF",
                             "ssh web <<-EOF\n\t./deploy\n\tEOF",
                             "f() { ./deploy; }; f",
                             "d=./deploy; $d",
                             "git commit -m \"$(cat <<'EOF'\nIt's done :)\nEOF\n)\" && ./deploy"})
        EXPECT_TRUE(applies("^./deploy", line)) << line;
    for (const char* line :
         {"ls ./deploy", "echo x > ./deploy.log", "X=./deploy make", "git commit -m 'a; ./deploy'",
          "git commit -m 'Fix\n\n./deploy failed'", "cat > notes <<'EOF'\n./deploy\n$(./deploy)\nEOF",
          "git commit -m \"$(cat <<'EOF'\nDon't run\n./deploy\nEOF\n)\"", "echo '`./deploy`' # ; ./deploy",
          "if test -x ./deploy; then :; fi", ""})
        EXPECT_FALSE(applies("^./deploy", line)) << line;
    EXPECT_TRUE(applies("terraform +apply", "terraform \\\n  apply"));
}

} // namespace
} // namespace stillgreen
