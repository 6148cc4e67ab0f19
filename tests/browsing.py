"""Drives a report in headless Chromium, and checks what must hold in each of its places."""

import shutil

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
# Chromium's own toolbar, and a new document for each address, would take much of the tests' CPU time.
# This list replaces Playwright's, so it repeats the features that would use the network or delay input.
_OFF = "WebUIOmniboxPopup,WebUIOmniboxAimPopup,InitialWebUI,SpareRendererForSitePerProcess,RenderDocument"
_OFF += ",MediaRouter,OptimizationHints,NetworkTimeServiceQuerying,AimEnabled,PreconnectToSearch,Translate,PaintHolding"
FLAGS = [f"--disable-features={_OFF}", "--host-resolver-rules=MAP * ~NOTFOUND", "--disable-smooth-scrolling"]
FLAGS += ["--disable-gpu", "--disable-software-rasterizer"]
WIDTHS = {"desktop": 1366, "phone": 390}

# Opens each place in turn, and returns what lies outside the screen or is clipped by its own box.
_CUT_OFF = """() => {
  const faults = [], width = document.documentElement.clientWidth;
  for (const place of document.querySelectorAll("section")) {
    location.replace("#" + place.id);
    place.querySelectorAll("details").forEach((details) => { details.open = true; });
    if (!place.checkVisibility()) faults.push(`${place.id} does not open`);
    if (document.documentElement.scrollWidth > width) faults.push(`${place.id} scrolls sideways`);
    for (const element of place.querySelectorAll("*")) {
      const box = element.getBoundingClientRect(), style = getComputedStyle(element);
      const isClipped = style.overflowX !== "visible" && element.scrollWidth > element.clientWidth + 1;
      if (box.width && (box.left < 0 || box.right > width || (isClipped && !element.closest("svg")))) {
        faults.push(`${place.id}: ${element.outerHTML.slice(0, 120)}`);
      }
    }
  }
  return faults;
}"""

_BROKEN_LINKS = """() => {
  const ids = [...document.querySelectorAll("[id]")].map((element) => "#" + element.id), known = new Set(ids);
  const targets = [...document.querySelectorAll("a")]
    .map((a) => a.getAttribute("href") ?? a.getAttribute("xlink:href"));
  return [...targets.filter((target) => target && !known.has(target)), ...ids.filter((id) => !known.delete(id))];
}"""

_HEADINGS = """() => [...document.querySelectorAll("section")].filter((section) => section.checkVisibility())
  .flatMap((section) => [...section.querySelectorAll("h1")].map((heading) => heading.textContent))"""

_PLOTS = """() => [...document.querySelectorAll(".plot")].map((plot) => ({
  kind: plot.classList[1],
  title: plot.querySelector("figcaption").textContent,
  legend: [...plot.querySelectorAll(".legend li")].map((entry) => entry.textContent.trim()),
  axes: [...plot.querySelectorAll(".axis")].map((axis) => axis.textContent),
}))"""

_CONTROLS = """() => [...document.querySelectorAll("a[*|href], button, input, summary")]
  .filter((element) => element.checkVisibility() && element.getClientRects().length)
  .map((element) => element.getAttribute("href") ?? element.getAttribute("xlink:href") ?? element.outerHTML)"""

# At each key press, notes the control that has a visible focus.
_WATCH_FOCUS = """() => {
  window.outlined = [];
  addEventListener("keydown", () => {
    const element = document.activeElement, style = getComputedStyle(element);
    const name = element.getAttribute("href") ?? element.getAttribute("xlink:href") ?? element.outerHTML;
    if (style.outlineStyle !== "none" && parseFloat(style.outlineWidth) >= 2) outlined.push(name);
  });
}"""


def here(page):
    """Returns the one place that is shown."""
    (place,) = page.locator("section:visible").all()
    return place


def heading(page):
    (text,) = page.evaluate(_HEADINGS)
    return text


def cut_off(page):
    return page.evaluate(_CUT_OFF)


def broken_links(page):
    """Returns the links that lead nowhere, and the ids that stand twice."""
    return page.evaluate(_BROKEN_LINKS)


def plots(page):
    return page.evaluate(_PLOTS)


def out_of_reach(page):
    """Tabs through the page, and returns the controls that did not get a visible focus."""
    controls = page.evaluate(_CONTROLS)
    assert controls
    page.evaluate(_WATCH_FOCUS)
    for _ in range(len(controls) + 10):
        page.keyboard.down("Tab")
    page.keyboard.up("Tab")
    return set(controls) - set(page.evaluate("outlined"))


class Walk:
    """Follows links, and then checks that each place opens from its address alone and that Back retraces the way."""

    def __init__(self, page):
        self._page, self._visited = page, [(page.url, heading(page))]

    def click(self, within, text):
        here(self._page).locator(within).locator("a", has_text=text).filter(visible=True).first.click()
        assert self._page.url != self._visited[-1][0]
        self._visited.append((self._page.url, heading(self._page)))
        return here(self._page)

    def retrace(self):
        for address, title in reversed(self._visited[:-1]):
            self._page.go_back()
            assert (self._page.url, heading(self._page)) == (address, title)
        for address, title in self._visited:
            self._page.goto("about:blank")
            self._page.goto(address)
            assert (heading(self._page), self._page.title()) == (title, f"Stalltree: {' '.join(title.split())}")
