#include "core/markdown/outline.h"
#include "tests/support/values.h"

#include <fmt/core.h>

namespace stillgreen::markdown {
namespace {

/// Each section as `line:heading=words`.
std::string seenIn(std::string_view markdown) {
    std::string text;
    for (const Section& section : outlineOf(markdown).sections) {
        text += fmt::format("{}{}:{}=", text.empty() ? "" : "|", section.line, section.heading);
        for (const std::string_view word : words(section.text))
            text.append(text.back() == '=' ? "" : " ").append(word);
    }
    return text;
}

TEST(Markdown, SectionsKeepTheirLines) {
    EXPECT_EQ(seenIn("Before\n\n# One *two* {#id}\n\n{{< a\n b >}}\nText\n\nThree\n---\n\n```sh\n# "
                     "no\n```\n\n    # nor\n\n## `four` ![build](b.svg)"),
              "1:=Before|3:One two=Text|9:Three=# no nor|18:four=");
    EXPECT_EQ(seenIn(""), "1:=");
    EXPECT_EQ(seenIn("{% highlight sh %}\n# comment\n{% endhighlight %}\n# Real"), "1:=# comment|4:Real=");
}

TEST(Markdown, MarkupIsNotWords) {
    for (const char* markdown :
         {"[Raise](https://example.com/wiki 'title') it",
          "[Raise][ref] it\n\n[ref]: https://example.com/wiki", "[Raise]({{< relref \"a b\" >}}) it",
          "[Raise]({{ site.baseurl }}/x) it", "{{% hint warning %}}\nRaise it\n{{% /hint %}}",
          "{% include note.html %} Raise it", "!!! warning\n\n    [Raise](wiki.md) it",
          ":::tip\nRaise it\n:::", "<% content_for :sidebar do %>\nRaise it\n<% end %>",
          "> [!NOTE]\n> Raise it",
          "import Tabs from '@theme/Tabs';\n\n<Tabs groupId=\"os\">\nRaise <b>it</b>\n</Tabs>",
          "<!-- a\nb > c -->\n\nRaise it", "<style>\np {color: red}\n</style>\n\nRaise&nbsp;it",
          "[TOC]\n\nRaise it\n{: .note}", "Raise https://example.com/wiki it <https://example.com>",
          "| Raise | it |\n| --- | --- |", "![Raise](a.png) &#105;t"})
        EXPECT_EQ(seenIn(markdown), "1:=Raise it") << markdown;
}

TEST(Markdown, CodeIsWordsWhateverItLooksLike) {
    EXPECT_EQ(seenIn("Use `{{ $labels.job }}`.\n\n```\n{% raw <b> %}\n```"),
              "1:=Use {{ $labels.job }}. {% raw <b> %}");
}

TEST(Markdown, TheFirstParagraphIsProse) {
    EXPECT_EQ(outlineOf("# T\n\n[![build](b.svg)](ci)\n\n- item\n\nIt runs\nat two.\n\nMore.").firstParagraph,
              "It runs at two.");
}

} // namespace
} // namespace stillgreen::markdown
