#include "app/http/pages/html.h"
#include "core/base/secrets.h"
#include "core/base/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace stillgreen::web {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view pageStyle = R"(
:root{color-scheme:light dark;--page:#f4f5f7;--card:#fff;--text:#1b1f24;--muted:#5b6470;--line:#d5dae0;--good:#17753a;--warning:#8a5a00;--bad:#b3261e;--link:#1a56c4}
@media(prefers-color-scheme:dark){:root{--page:#14171b;--card:#1e2228;--text:#e8eaed;--muted:#9aa3af;--line:#3a424c;--good:#5fd08a;--warning:#f0b849;--bad:#ff8a80;--link:#8ab4f8}}
*{box-sizing:border-box}body{margin:0;background:var(--page);color:var(--text);font:16px/1.4 system-ui,sans-serif;overflow-wrap:break-word}
main{max-width:52rem;margin:auto;padding:4px 12px 40px}h1{font-size:1.3rem;margin:10px 0 2px}h2{font-size:1rem;margin:22px 0 8px}p{margin:4px 0}a{color:var(--link)}
.card,ul{background:var(--card);border:1px solid var(--line);border-radius:10px;padding:12px;margin:8px 0}
ul{list-style:none;padding:0}li{padding:10px 12px}li+li{border-top:1px solid var(--line)}li ul{border:0;border-left:2px solid var(--line);border-radius:0;margin:0}li li{padding:6px 0 6px 10px}
.head{display:flex;flex-wrap:wrap;justify-content:space-between;gap:0 12px}.head>*{min-width:0}b{font-weight:600}
small{display:block;color:var(--muted);font-size:.875rem}summary{padding:8px 0;color:var(--link);cursor:pointer}code{font-size:.85em}
#answer form{margin-bottom:8px}nav:empty,p:empty{display:none}.card>nav{margin-bottom:-8px}.word{display:block;font-size:1.5rem}.good{color:var(--good)}.warning{color:var(--warning)}.bad{color:var(--bad)}.muted{color:var(--muted)}
.new{background:var(--link);color:var(--card);font-size:.75rem;border-radius:4px;padding:1px 6px;margin-right:6px}
.error,.note{margin:6px 0;padding-left:8px;border-left:3px solid var(--line)}.error{border-color:var(--bad);font:.8rem/1.4 ui-monospace,monospace}.note,.text{white-space:pre-wrap}
.strip{display:flex;gap:2px;margin-top:6px;align-items:flex-end}.strip>*{flex:0 1 10px;height:8px;border-radius:2px;background:currentColor}.strip>.bad{height:16px}.strip>.warning{height:12px}
.strip>s{background:none;border:2px solid}[role=group]>s{flex-basis:24px;min-height:36px}.strip>a{flex-basis:24px;height:22px}.strip>a.bad{height:36px}.strip>a.warning{height:29px}.strip>[aria-current]{outline:2px solid var(--text)}
.output{background:#14171b;color:#e8eaed;border-radius:8px;padding:8px;margin:8px 0}.output summary{color:#8ab4f8;font-size:.875rem}pre{margin:0;white-space:pre-wrap;font-size:.78rem}
mark{display:block;background:#5c1f1c;color:#fff;scroll-margin:40vh}
input,select,textarea,button{width:100%;margin-top:8px;padding:10px;font:inherit;border-radius:8px;border:1px solid var(--line);background:var(--card);color:inherit}
button{background:var(--link);color:var(--card);font-weight:600;border:0;cursor:pointer}button.quiet{background:none;color:var(--link);border:1px solid var(--line);padding:8px 12px;width:auto}
.row{display:flex;gap:8px}.row button{width:auto}.row input{min-width:0}textarea{font:.8rem ui-monospace,monospace}
nav{display:flex;flex-wrap:wrap;gap:0 16px}nav>*{padding:9px 0}nav [aria-current]{color:var(--text);font-weight:600;text-decoration:none}
footer{display:flex;flex-wrap:wrap;justify-content:space-between;align-items:baseline;gap:0 12px;margin-top:28px;color:var(--muted);font-size:.875rem}
@media(min-width:40rem){form{max-width:30rem}button{width:auto;padding:10px 18px}.lane{display:grid;grid-template-columns:1fr auto}.lane>.head{grid-column:1/3}}
#old{position:fixed;z-index:1;inset:0 0 auto;padding:14px;background:#ffd666;color:#1b1f24;font-weight:600;visibility:hidden}#old a{color:inherit}
.old #old{visibility:visible}.old main{filter:grayscale(1);opacity:.55;margin-top:96px}
.ages #old{animation:appear 0s var(--after) forwards}.ages main{animation:fade 0s var(--after) forwards}
@keyframes appear{to{visibility:visible}}@keyframes fade{to{filter:grayscale(1);opacity:.55;margin-top:96px}}
)";

/// Fetches the page again when it is due, and changes only what differs, so that typed text, the focus and
/// opened sections stay. It greys the page and changes its title when a fetch fails or comes too late. Time
/// is read from the clock each second, since timers stop while a device sleeps.
constexpr std::string_view pageScript = R"(
const root = document.documentElement, main = document.querySelector('main');
let dueAt, oldAt, busy = false;
function adopt(askedAt) {
  dueAt = askedAt + +main.dataset.refresh;
  oldAt = askedAt + +main.dataset.expires;
  root.className = '';
  document.title = main.dataset.title;
}
function distrust() {
  root.className = 'old';
  document.title = 'not updating: ' + main.dataset.name;
}
function patch(own, fresh) {
  if (own.nodeType != Node.ELEMENT_NODE) return void (own.nodeValue == fresh.nodeValue || (own.nodeValue = fresh.nodeValue));
  for (const name of new Set([...own.getAttributeNames(), ...fresh.getAttributeNames()])) {
    if (name == 'open') continue;
    if (!fresh.hasAttribute(name)) own.removeAttribute(name);
    else if (own.getAttribute(name) != fresh.getAttribute(name)) own.setAttribute(name, fresh.getAttribute(name));
  }
  const key = node => [node.nodeName, node.id, node.getAttribute?.('name')].join();
  const spare = [...own.childNodes];
  const wanted = [...fresh.childNodes].map(node => {
    const index = spare.findIndex(each => key(each) == key(node));
    if (index < 0) return node;
    const [kept] = spare.splice(index, 1);
    patch(kept, node);
    return kept;
  });
  spare.forEach(node => node.remove());
  wanted.forEach((node, index) => own.childNodes[index] == node || own.insertBefore(node, own.childNodes[index] ?? null));
}
async function check() {
  const now = Date.now();
  if (now > oldAt) distrust();
  if (busy || now < dueAt) return;
  busy = true;
  try {
    const reply = await fetch(main.dataset.url, {signal: AbortSignal.timeout(10000), headers: {Accept: 'text/html'}});
    const fresh = new DOMParser().parseFromString(await reply.text(), 'text/html').querySelector('main[data-url]');
    if (!reply.ok || !fresh) throw new Error(reply.status);
    patch(main, fresh);
    adopt(now);
  } catch {
    oldAt = 0;
    dueAt = Date.now() + 5000;
    distrust();
  }
  busy = false;
}
adopt(Date.now());
setInterval(check, 1000);
document.addEventListener('visibilitychange', check);
document.addEventListener('freeze', () => { dueAt = oldAt = 0; distrust(); });
addEventListener('pageshow', event => { if (event.persisted) { dueAt = 0; check(); } });
)";

constexpr Duration pageRefresh = 30s;
/// With no script a refresh loses what was typed, so a page with fields waits longer.
constexpr Duration refreshWithFields = 5min;
/// How long a refresh may take before the page warns.
constexpr Duration refreshLeeway = 10s;

std::string navigation(const Audience& audience) {
    if (!audience.seesOthers)
        return "";
    const std::string self = audience.self.text();
    std::string links;
    for (const auto& [path, name] :
         {std::pair{"", "Now"}, {"incidents", "Incidents"}, {"handover", "Handover"}})
        links += fmt::format(R"(<a href="{}"{}>{}</a>)", audience.href(PageUrl(path)),
                             self.substr(0, self.find('?')) == path ? R"( aria-current="page")" : "", name);
    return R"(<nav id="pages">)" + links + "</nav>";
}

/// Says who is signed in, and offers to sign out.
std::string signedInAs(const Audience& audience) {
    const std::optional<Identity>& identity = audience.identity;
    std::string who;
    if (identity && identity->role)
        who = fmt::format("Signed in as <b>{}</b> · {}", escaped(identity->name), nameOf(*identity->role));
    else if (identity && !identity->name.empty())
        who = "Signed in with the server's own token";
    std::string form;
    if (audience.maySignOut)
        form =
            fmt::format(R"(<form method="post" action="{}"><button class="quiet">Sign out</button></form>)",
                        audience.href(PageUrl("sign-out")));
    if (who.empty() && form.empty())
        return "";
    return fmt::format("<footer><span>{}</span>{}</footer>", who, form);
}

std::string bytesOfHex(const std::string& hex) {
    std::string bytes;
    for (std::size_t at = 0; at < hex.size(); at += 2)
        bytes += static_cast<char>(std::stoi(hex.substr(at, 2), nullptr, 16));
    return bytes;
}

} // namespace

std::string document(const Frame& frame, std::string_view bodyHtml, const Audience& audience) {
    const bool isGreen = frame.answer.tone == Tone::Good;
    const std::string name = shortened(frame.name, 160);
    const std::string title = frame.answer.text.empty() ? name : frame.answer.text + ": " + name;
    std::string body = navigation(audience);
    if (!audience.done.empty())
        body += fmt::format(R"(<p id="done" class="card" role="status">{}</p>)", audience.done);
    body.append(bodyHtml).append(signedInAs(audience));
    // Only the script can take a title back, so only the script shows one that says all is well.
    const std::string head = fmt::format(
        R"(<meta charset="utf-8"><meta name="viewport" content="width=device-width,initial-scale=1">)"
        R"(<title>{}</title><link rel="icon" href="data:,"><style>{}</style>)",
        escaped(isGreen ? name : title), pageStyle);
    if (!frame.holdsFor)
        return fmt::format("<!doctype html><html lang=\"en\">{}<main>{}</main></html>\n", head, body);

    // A green answer is asked for again as it lapses, and is not shown for long after. Others can wait.
    const Duration soonest = isGreen ? Duration(1s) : Duration(10s);
    const Duration lapses = std::max(*frame.holdsFor, soonest);
    const Duration refresh = std::min(lapses, pageRefresh);
    const Duration leeway = isGreen && lapses < pageRefresh + refreshLeeway ? Duration(2s) : refreshLeeway;
    Duration reload = contains(bodyHtml, R"(name="note")") ? refreshWithFields : 2 * pageRefresh;
    if (isGreen)
        reload = std::min(reload, lapses);
    const std::string self = audience.href(audience.self);
    return fmt::format(
        R"(<!doctype html><html lang="en" class="ages" style="--after:{0}ms">{1})"
        R"(<noscript><meta http-equiv="refresh" content="{2};url={3}"></noscript>)"
        R"(<div id="old" role="alert">This page has stopped updating, so it may be wrong. <a href="{3}">Try again</a></div>)"
        R"(<main data-url="{3}" data-refresh="{4}" data-expires="{5}" data-title="{6}" data-name="{7}">{8}</main>)"
        "<script>{9}</script></html>\n",
        (reload + 2s).count(), head, std::chrono::ceil<std::chrono::seconds>(reload).count(), self,
        refresh.count(), (refresh + leeway).count(), escaped(title), escaped(name), body, pageScript);
}

const std::string& pagePolicy() {
    static const std::string policy = fmt::format(
        "default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{}'; connect-src 'self'; "
        "img-src data:; form-action 'self'; frame-ancestors 'none'; base-uri 'none'",
        toBase64(bytesOfHex(sha256(pageScript))));
    return policy;
}

std::string noticeHtml(std::string_view title, std::string_view text, const PageUrl& back, bool retries,
                       const Audience& audience) {
    Frame frame{std::string(title)};
    if (retries)
        frame.holdsFor = Duration::zero();
    return document(frame,
                    fmt::format(R"(<h1>{}</h1><p class="card">{}</p><nav>{}</nav>)", escaped(title),
                                wrapped(text, 2000), link(back, retries ? "Try again" : "Go back", audience)),
                    audience);
}

std::string signInHtml(std::string_view root, std::string_view next, std::string_view error) {
    const std::string body = fmt::format(
        R"(<h1>Sign in to Stillgreen</h1><div class="card"><p class="bad" role="alert">{}</p><form method="post" action="{}sign-in">{})"
        R"(<input type="password" name="token" placeholder="Your token" aria-label="Token" autocomplete="current-password" required autofocus><button>Sign in</button></form></div>)"
        R"(<small>The server's administrator can make you a token. If it is your own server, open the link that it prints on a terminal, or use its server.token. A link from a message works for three days.</small>)",
        escaped(error), root, hiddenField("next", next));
    return document({"Sign in"}, body, {.seesOthers = false});
}

} // namespace stillgreen::web
