import assert from "node:assert/strict";
import { after, test } from "node:test";
import { launch, LONG_STORY, play, script } from "./browser.js";

const browser = await launch();
after(() => browser.close());

/** Opens a run's page offline. The test fails if the page has an error or asks for anything. */
async function open(t, run, options = {}) {
  const page = await browser.newPage({ offline: true, viewport: { width: 1440, height: 860 }, ...options });
  const problems = [];
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("console", (message) => problems.push(message.text()));
  page.on("request", (request) => request.url().startsWith(run.url) || problems.push(request.url()));
  t.after(async () => {
    await page.close();
    assert.deepEqual(problems, []);
  });
  await page.goto(run.url);
  return page;
}

const text = (page, selector) => page.locator(selector).textContent();
const lines = (page) => page.locator(".line").allTextContents();
const tick = (page) => page.getByRole("slider").getAttribute("aria-valuenow");
const clickLine = (page, hasText) => page.locator(".line", { hasText }).first().click();
const card = (page, name) => page.locator(".card", { has: page.locator(`summary:text-is("${name}")`) });
const level = (page, agent, name) =>
  card(page, agent).locator(`.series:has([title="${name}"]) .level`).textContent();

async function goToTick(page, number) {
  await page.locator("#tick").fill(String(number));
  await page.keyboard.press("Enter");
}

const holdup = play(["examples/holdup.hap"]);

test("the transcript is the story", async (t) => {
  const page = await open(t, holdup);
  assert.deepEqual(await lines(page), holdup.stdout.trimEnd().split("\n"));
  assert.equal(await text(page, "#summary"), "seed 0 · ended at tick 6: escaped");
});

test("clicking a line shows its causes, and each place opens the source", async (t) => {
  const page = await open(t, holdup);
  await clickLine(page, "fires into the ceiling");
  assert.equal(await tick(page), "4");
  assert.match(await text(page, "#why"), /Gunman did fire\(\).*hurry_her\(\).*aggressive\(Cashier\) was 6/);
  assert.match(await text(page, "#source [aria-current]"), /production hurry_her\(\) when aggressive/);
  await page.locator("#why .note", { hasText: "stand_off did not hold" }).locator(".spot").click();
  assert.match(await text(page, "#source [aria-current]"), /when stand_off/);
});

test("the timeline moves each forest and chart", async (t) => {
  const page = await open(t, holdup);
  const { x, y, width } = await page.getByRole("slider").boundingBox();
  await page.mouse.move(x + width * 0.2, y + 5);
  await page.mouse.down();
  assert.deepEqual([await tick(page), await level(page, "Cashier", "fear → Gunman")], ["2", "4"]);
  await page.mouse.move(x + width * 0.6, y + 200);
  await page.mouse.up();
  assert.deepEqual([await tick(page), await level(page, "Cashier", "fear → Gunman")], ["4", "8"]);
  assert.equal(await level(page, "Gunman", "aggressive → Cashier"), "6");
  const forest = await card(page, "Gunman").locator(".forest").textContent();
  assert.match(forest, /get_away_with_it\(\).*hurry_her\(\).*doing fire\(\)/);
  const outline = await card(page, "Cashier")
    .locator('.series:has([title="fear → Gunman"]) path')
    .getAttribute("d");
  assert.deepEqual(outline.match(/[\d.]+(?=h1)/g).map(Number), [0.5, 0.5, 0.5, 0, 0, 0]);
});

test("a feeling is followed back across characters", async (t) => {
  const page = await open(t, holdup);
  await goToTick(page, 5);
  await card(page, "Gunman").getByRole("button", { name: "anger → Cashier" }).click();
  assert.match(await text(page, "#why"), /came to feel anger 6.*generator stung.*Cashier did sneer/);
  await page.locator("#why").getByRole("button", { name: "tick 3" }).first().click();
  assert.equal(await tick(page), "3");
});

test("a feeling toward someone who prints under another name has its causes", async (t) => {
  const page = await open(t, play(["examples/robbery/main.hap"], "n\n"));
  await card(page, "Cashier").getByRole("button", { name: "fear → Gunman" }).click();
  assert.match(await text(page, "#why"), /Cashier came to feel fear/);
});

test("a narrated line leads to each deed that it tells of, and to its words", async (t) => {
  const input = "climb up to the tree house\nSluggo: no thanks\n";
  const page = await open(t, play(["examples/playground/main.hap"], input));
  await clickLine(page, "You climb into the tree house");
  const [went, said] = await page.locator("#why .chain").allTextContents();
  assert.match(went, /the player typed "climb up to the tree house"/);
  assert.match(said, /Sluggo did say.*negotiate\(You\)/);
  await clickLine(page, "The doors bang open");
  assert.match(await text(page, "#source [aria-current]"), /The doors bang open/);
});

test("the keyboard reaches everything", async (t) => {
  const page = await open(t, holdup);
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  await press("End", "ArrowLeft", "ArrowLeft");
  assert.equal(await text(page, "#topic"), "tick 4");
  await press("ArrowDown", "ArrowDown");
  assert.match(await text(page, "[aria-selected]"), /cannot take her eyes/);

  const hasFocus = (selector) => page.evaluate((it) => document.activeElement.matches(it), selector);
  for (const stop of ["#timeline", "#lines", "#why .spot", "#source", ".series button"]) {
    for (let tabs = 0; !(await hasFocus(stop)); tabs += 1) {
      assert.ok(tabs < 50, `Tab does not reach ${stop}`);
      await press("Tab");
    }
  }
  await press("Enter");
  assert.match(await text(page, "#topic"), /^Gunman has anger/);
  await press("Shift+ArrowLeft");
  assert.equal(await tick(page), "1");
});

test("the address keeps the reader's place", async (t) => {
  const page = await open(t, holdup);
  await clickLine(page, "fires into the ceiling");
  await page.waitForURL(/#line-8$/);
  await page.reload();
  assert.match(await text(page, "[aria-selected]"), /fires into the ceiling/);
});

test("it is light or dark as the system is, until the reader says otherwise", async (t) => {
  for (const colorScheme of ["light", "dark"]) {
    const page = await open(t, holdup, { colorScheme });
    const shade = async () => {
      const colour = await page.evaluate(() => getComputedStyle(document.body).backgroundColor);
      return Number(/\d+/.exec(colour)) > 128 ? "light" : "dark";
    };
    assert.equal(await shade(), colorScheme);
    await page.getByRole("button", { name: "Light or dark" }).click();
    assert.notEqual(await shade(), colorScheme);
  }
});

test("story text stays text", async (t) => {
  const texts = [
    "</script><script>console.log(1)</script>",
    "<img src=x onerror=console.log(2)>",
    "<!--<script>",
    "</style></title><b>&amp;</b> /* page.css */ $& `code` tick 1 \u2028 é 🎭",
  ];
  const source = `use reflect
    // ${texts[0]}
    act say(line) { print(line) }
    agent Ann {
      fn feelings() = [Feeling("${texts[1]}", 1, toward: "${texts[0]}")]
      goal do { ${texts.map((it) => `say("${it}")`).join("; ")}; let typed = input("> "); say(typed); end_story("${texts[1]}") }
    }`;
  const page = await open(t, play([script(source, "<b>&amp;.hap")], `${texts[0]}\n`));
  assert.deepEqual(await lines(page), [...texts, texts[0], texts[0]]);
  for (const line of await page.locator(".line").all()) {
    await line.click();
    assert.deepEqual([await page.locator("img, b").count(), await page.locator("script").count()], [0, 2]);
  }
  assert.match(await page.title(), /<b>&amp;\.hap/);
  assert.ok((await text(page, "#summary")).endsWith(texts[1]));
  assert.equal(await text(page, ".series > :first-child"), `${texts[1]} → ${texts[0]}`);
  assert.equal((await page.locator(".listing > div").allTextContents()).join("\n"), source);
});

test("a run that ends in an error opens at the error", async (t) => {
  const run = play([
    script('\ufeffagent Ann {\r\n  goal do { print("Oh."); wait 2\r\n    print(["<b>"][1]) }\r\n}'),
  ]);
  assert.equal(run.status, 1);
  const page = await open(t, run);
  assert.deepEqual([await lines(page), await tick(page)], [["Oh."], "3"]);
  assert.equal((await text(page, "#why .error")).trim(), run.stderr.trim());
  assert.equal(await text(page, "#source [aria-current]"), '    print(["<b>"][1]) }');
});

test("a story that prints nothing has a page", async (t) => {
  const page = await open(t, play([script("agent Ann { }")]));
  await page.keyboard.press("ArrowDown");
  assert.match(await text(page, "main"), /printed nothing.*Nobody began anything/s);
});

test("an agent has a forest only while it exists", async (t) => {
  const source =
    "trait Moth { goal wait }\nagent Ann { goal do { wait 1; let it = create(Moth); wait 2; destroy(it) } }";
  const page = await open(t, play([script(source)]));
  for (const [at, forest] of [
    [1, /Not yet created/],
    [3, /waiting at wait/],
    [4, /Destroyed/],
  ]) {
    await goToTick(page, at);
    assert.match(await card(page, "Moth#1").locator(".forest").textContent(), forest);
  }
});

test("what the player took back is not on the page", async (t) => {
  const echo = script('agent You { goal loop { let line = input("> "); print("{line}!"); wait 1 } }');
  assert.deepEqual(await lines(await open(t, play([echo], "a\nb\nundo\nc\nd\nundo\n"))), [
    "a",
    "a!",
    "c",
    "c!",
  ]);
  assert.deepEqual(await lines(await open(t, play([echo], "a\nsave\nb\nrestore\nc\n"))), ["c", "c!"]);
});

test("a long run can be read anywhere", async (t) => {
  const page = await open(t, play([LONG_STORY]));
  assert.equal(await page.locator(".line").count(), 30000);
  for (const at of [7321, 10000, 12]) {
    await goToTick(page, at);
    assert.match(await text(page, "#why"), new RegExp(`At tick ${at}, Ann did.*At tick ${at}, Cy did`));
    await page.waitForFunction((tick) => {
      const { x, y } = document.querySelector(`.line[data-tick="${tick}"]`).getBoundingClientRect();
      return document.elementFromPoint(x + 80, y + 10)?.dataset.tick === String(tick);
    }, at);
  }
});
