// Draws scoreboard.json. Text from a report only ever goes into text nodes and titles.
const COUNTED = ["pass", "unsupported", "refused", "crash", "wrong"];
const OUTCOMES = ["compiled", ...COUNTED, "skipped"];
const GRAVEST_FIRST = ["wrong", "crash", "refused", "unsupported", "pass", "compiled", "skipped"];
const WORDS = { compiled: "compiled", pass: "pass", unsupported: "unsupported", refused: "refused", crash: "crash or hang", wrong: "wrong", skipped: "not judged", absent: "not run" };
const FAMILIES = [["b", ["bool"]], ["int", TYPES.slice(1, 5)], ["uint", TYPES.slice(5, 9)], ["float", TYPES.slice(9, 13)], ["c", TYPES.slice(13)], ["g", ["generated"]]];
const SLOTS = FAMILIES.flatMap(([, slots]) => slots);

data.backends.forEach((backend, place) => {
  backend.place = place;
  backend.causes = backend.causes.map((cause, index) => ({ ...cause, index, backend }));
  if (!backend.compile_only) return;
  // A program that was never run must not look like one that gave the right result.
  const cells = [backend.types, backend.groups, ...Object.values(backend.ops)].flatMap(Object.values);
  for (const cell of [backend.cases, ...cells]) [cell.compiled, cell.pass] = [cell.pass, 0];
});
const columns = data.backends.filter((backend) => backend.started);
const causes = data.backends.flatMap((backend) => backend.causes);

const number = (n) => n.toLocaleString("en");
const distinct = (items) => [...new Set(items)].filter((item) => item);
const sum = (items, valueOf) => items.reduce((total, item) => total + valueOf(item), 0);
const total = (cell) => sum(OUTCOMES, (outcome) => cell?.[outcome] ?? 0);
const passes = (cell) => cell.compiled ?? cell.pass ?? 0;
const outcomeOf = (cell) => GRAVEST_FIRST.find((outcome) => cell?.[outcome]) ?? "absent";
const isDefect = (outcome) => outcome === "wrong" || outcome === "crash";
const keysOf = (field) => distinct(columns.flatMap((backend) => Object.keys(backend[field]))).sort();
const wordsIn = (input) => distinct(input.value.toLowerCase().split(/\s+/));
const sign = (outcome) => el("i", { class: `sign ${outcome}` });
const tag = (text, title = "") => el("span", { class: "tag", title }, text);
const line = (text, kind = "") => el("div", { class: `line ${kind}`, title: text }, text);
const searchBox = (label, placeholder) => el("input", { type: "search", "aria-label": label, placeholder });
const tally = (cell) => OUTCOMES.filter((outcome) => cell[outcome]).map((outcome) => `${number(cell[outcome])} ${WORDS[outcome]}`).join(", ");

// A link to some causes of a backend, or plain contents if there are none.
function linked(backend, places, attributes, ...children) {
  if (!places?.length) return el("span", attributes, ...children);
  return el("a", { ...attributes, href: `#backend=${backend.place}&causes=${[...new Set(places)]}` }, ...children);
}

function bar(cell) {
  return el("div", { class: "bar", role: "img", title: tally(cell), "aria-label": tally(cell) },
    OUTCOMES.map((outcome) => cell[outcome] && el("span", { class: outcome, style: `flex-grow: ${Number(cell[outcome])}` })));
}

// What a reader must know before trusting a column.
function tagsOf(backend) {
  const any = (test) => backend.runs.some(test);
  return [
    backend.compiler_only && tag("compiler, not runtime", "It ran through Assay's Python bridge, so this covers a compiler and not a runtime"),
    backend.compile_only && tag("compiled only", "No program was run, so a pass says nothing of its results"),
    backend.emulated && tag("emulated", "Its driver is a stand-in"),
    any((run) => run.verdict === "incomplete") && tag("incomplete", "A run was interrupted"),
    any((run) => run.filtered) && tag("filtered", "A run left out some of its level's cases"),
    any((run) => run.shard) && tag("shard", "A run is one shard of several"),
    any((run) => run.loosened) && tag("loosened", "A run's profile asks less than the standard one"),
    any((run) => run.has_bad_files) && tag("invalid files", "Some files are invalid, so their cases are not judged"),
    distinct(backend.runs.map((run) => run.plugin_digest)).length > 1 && tag("several builds", "Its runs had different plugin files that give the same version"),
  ].filter((node) => node);
}

function runsOf(backend) {
  const levelsOf = (runs) => distinct(runs.map((run) => run.level)).join(", ");
  return [...groupBy(backend.runs, (run) => run.command)].map(([command, runs]) => `${command} ${levelsOf(runs)}`.trim()).join(" + ");
}

function drawHeader() {
  const latest = distinct(data.backends.flatMap((backend) => backend.runs.map((run) => run.date))).sort().at(-1);
  document.querySelector("header p").append([
    `StableHLO on ${count(columns.length, "backend")}`, count(sum(columns, (backend) => total(backend.cases)), "case"),
    count(sum(data.backends, (backend) => backend.defects), "known defect"), latest && `as of ${latest}`,
  ].filter((text) => text).join(" · "));
}

function overviewRow(backend) {
  const { cases, runs } = backend;
  const places = (wanted) => backend.causes.filter((cause) => wanted(cause.outcome)).map((cause) => cause.index);
  const figure = (kind, label, value, own) => el("td", { class: `figure ${kind} ${value ? "" : "zero"}`, "data-label": label }, linked(backend, own, {}, value === null ? "–" : number(value)));
  const kind = backend.device_kind === "cpu" ? "" : backend.device_kind;
  const machine = backend.machine?.replace(/:.*, (\d+ cores?),.*/, ", $1") ?? "machine not recorded";
  const profiles = distinct(runs.map((run) => run.profile)).join(" + ");
  const about = [
    el("th", { scope: "row" }, el("div", { class: "line", title: backend.label }, el("b", {}, backend.name), backend.variant && el("span", { class: "faint" }, ` (${backend.variant})`)),
      line(distinct([backend.platform_version, kind]).join(" · "), "small")),
    el("td", {}, line(runsOf(backend)), line(`${profiles} profile · ${machine}`, "small")),
  ];
  if (!backend.started) {
    const { state, message } = runs[0];
    const what = { absent: "unavailable", broken: "unavailable: it does not load", crashed: "crashed while starting" }[state] ?? "incomplete: it was not tried";
    return el("tr", { class: "unstarted" }, about, el("td", { colspan: 8 }, el("div", { class: "line" }, linked(backend, places(isDefect), { class: "tag" }, what), backend.emulated && tag("emulated")), line(message ?? "", "small")));
  }
  const size = [total(cases) && count(total(cases), "case"), backend.waived && `${number(backend.waived)} waived`, cases.skipped && `${number(cases.skipped)} not judged`];
  const countOf = (outcome) => (outcome === "pass" ? passes(cases) : cases[outcome] ?? (outcome === "wrong" && backend.compile_only ? null : 0));
  const counts = total(cases)
    ? COUNTED.map((outcome) => figure(outcome, outcome, countOf(outcome), places((own) => own === outcome)))
    : el("td", { colspan: 5, class: "small" }, runs.some((run) => run.search) ? "fuzzing lists only its findings" : "no cases");
  return el("tr", {}, about,
    el("td", { class: "results" }, total(cases) && bar(cases), el("div", { class: "small" }, tagsOf(backend), size.filter((text) => text).join(" · "))),
    counts, figure("defects", "defects", backend.defects, places(isDefect)), figure("gaps", "gaps", backend.gaps, places((own) => !isDefect(own))));
}

function drawOverview() {
  const head = (text, title) => el("th", { class: "figure", title }, text);
  const caveats = data.caveats.length && fold([el("b", {}, "Not directly comparable. "), `${data.caveats.map((text) => text.split(/[:(]/)[0].trim()).join(". ")}.`],
    () => el("ul", {}, data.caveats.map((text) => el("li", {}, text))));
  main.append(el("section", { id: "overview" }, el("table", {},
    el("thead", {}, el("tr", {}, el("th", {}, "Backend"), el("th", {}, "What was run"), el("th", {}, "Cases"),
      COUNTED.map((outcome) => head([sign(outcome), outcome === "unsupported" ? "unsupp." : outcome], WORDS[outcome])),
      head("Defects", "Distinct causes of wrong results, crashes and hangs"), head("Gaps", "Distinct causes of what is refused or unsupported"))),
    el("tbody", {}, data.backends.map(overviewRow))), caveats));
}

// A table with a column for each backend. `below` makes more for each one's heading.
function byBackend(corner, rows, below = () => null) {
  const heading = (backend) => {
    const tags = tagsOf(backend).map((node) => node.textContent.split(",")[0]);
    const levels = distinct(backend.runs.map((run) => run.level)).join(", ") || runsOf(backend);
    return el("th", { scope: "col", title: backend.label }, el("b", {}, backend.name), backend.variant && line(backend.variant, "small"), line([...tags, levels].join(", "), "small"), below());
  };
  return el("div", { class: "scroll", tabindex: 0 }, el("table", { class: "board", style: `--columns: ${columns.length}` },
    el("thead", {}, el("tr", {}, el("th", {}, corner), columns.map(heading))), rows));
}

// `cells` has what the backend did with each type of the op, and `tried` the types that any backend has.
function strip(backend, op, tried) {
  const cells = backend.ops[op] ?? {};
  const summary = [...groupBy(SLOTS.filter((slot) => tried.has(slot)), (slot) => outcomeOf(cells[slot]))]
    .map(([outcome, slots]) => `${WORDS[outcome]}: ${slots.join(" ")}`).join("\n");
  const text = `${op} on ${backend.label}\n${summary}`;
  return linked(backend, SLOTS.flatMap((slot) => cells[slot]?.causes ?? []), { class: "strip", title: text, "aria-label": text },
    FAMILIES.map(([, slots]) => el("span", {}, slots.map((slot) => sign(tried.has(slot) ? outcomeOf(cells[slot]) : "none")))));
}

// The op's name opens a row for each of its types.
function opRows(op, tried) {
  const name = el("button", { "aria-expanded": "false", title: op }, op);
  const rows = el("tbody", {}, el("tr", {}, el("th", { scope: "row" }, name), columns.map((backend) => el("td", {}, strip(backend, op, tried)))));
  const typeRow = (slot) => el("tr", { class: "type" }, el("th", { scope: "row" }, slot), columns.map((backend) => {
    const cell = backend.ops[op]?.[slot];
    return el("td", {}, linked(backend, cell?.causes, {}, sign(outcomeOf(cell)), WORDS[outcomeOf(cell)]));
  }));
  name.onclick = () => {
    const opens = rows.children.length === 1;
    name.setAttribute("aria-expanded", opens);
    rows.replaceChildren(rows.firstChild, ...(opens ? SLOTS.filter((slot) => tried.has(slot)).map(typeRow) : []));
  };
  return rows;
}

function drawOps() {
  const ops = keysOf("ops").map((op) => {
    const tried = new Set(columns.flatMap((backend) => Object.keys(backend.ops[op] ?? {})));
    const outcomes = columns.map((backend) => SLOTS.map((slot) => outcomeOf(backend.ops[op]?.[slot])));
    // A defect in several backends says more of an op than one in several types, or in a program of several ops.
    const weight = sum(outcomes, (own) => Math.sqrt(own.slice(0, -1).filter(isDefect).length + isDefect(own.at(-1)) / 4));
    return { op, weight, rows: opRows(op, tried) };
  }).sort((a, b) => b.weight - a.weight);
  if (!ops.length) return;
  const key = () => el("span", { class: "strip key" }, FAMILIES.map(([name, slots]) => el("span", { style: `--slots: ${slots.length}`, title: slots.join(" ") }, name)));
  const filter = searchBox("Filter ops", "Filter ops");
  const troubled = el("input", { type: "checkbox" });
  const shownOps = el("span");
  const update = () => {
    const words = wordsIn(filter);
    for (const { op, weight, rows } of ops) rows.hidden = (troubled.checked && !weight) || (words.length > 0 && !words.some((word) => op.toLowerCase().includes(word)));
    shownOps.textContent = `${ops.filter(({ rows }) => !rows.hidden).length} of ${count(ops.length, "op")}`;
  };
  filter.oninput = troubled.oninput = update;
  update();
  section("ops", "Ops",
    el("div", { class: "tools" }, el("p", { class: "legend" }, [...COUNTED, columns.some((backend) => backend.compile_only) && "compiled", "skipped", "absent"]
      .filter((outcome) => outcome).map((outcome) => el("span", {}, sign(outcome), WORDS[outcome]))),
      el("label", {}, troubled, "with defects"), filter),
    byBackend([shownOps, line("A mark for each type", "small"), line("g: generated programs", "small")], ops.map(({ rows }) => rows), key),
    el("p", { class: "small" }, `Each cell has a mark for each type: ${TYPES.join(", ")}. The last mark, g, is for the op within generated programs. `,
      "A blank is a type that no backend here has a case for. An op's name opens its types, and a cell leads to its defects."));
}

function drawShares(id, title, corner, field, keys) {
  if (!keys.length) return;
  const share = (backend, cell) => {
    if (!total(cell)) return el("span", { class: "small" }, sign("absent"), WORDS.absent);
    const gravest = outcomeOf(cell);
    return linked(backend, cell.causes, { class: "share", title: tally(cell) }, bar(cell),
      el("span", { class: "small" }, sign(gravest), `${number(passes(cell))} of ${number(total(cell))}`));
  };
  section(id, title, el("p", { class: "small" }, "How many cases pass, with the mark of the gravest outcome."),
    byBackend(corner, el("tbody", {}, keys.map((key) => el("tr", {}, el("th", { scope: "row", title: key }, key.replace(/^numerics\//, "")), columns.map((backend) => el("td", {}, share(backend, backend[field][key]))))))));
}

function ulpCell(backend, op, type) {
  const cell = backend.accuracy[op]?.[type];
  if (!cell) {
    const own = backend.ops[op]?.[type];
    const outcome = outcomeOf(own);
    return el("td", { class: "small" }, linked(backend, own?.causes, {}, outcome === "pass" ? "not measured" : WORDS[outcome]));
  }
  const ulp = cell.max_ulp;
  const text = ulp > 1e300 ? "∞" : ulp >= 1e4 ? ulp.toExponential(0).replace("+", "") : ulp >= 100 ? number(Math.round(ulp)) : ulp.toFixed(2);
  const heat = [0.505, 1, 4, 100].filter((limit) => ulp > limit).length;
  return el("td", { class: `ulp heat${heat}`, title: `${op} on ${backend.label}: ${brief(ulp)} ULP${cell.worst_input ? `, at ${cell.worst_input.join(", ")}` : ""}` },
    linked(backend, cell.failed && backend.ops[op]?.[type]?.causes, {}, cell.failed && sign("wrong"), text), el("sup", {}, cell.subnormals === "flushed" && "F"));
}

function drawAccuracy() {
  const ops = keysOf("accuracy");
  const cellsOf = (op, type) => columns.map((backend) => backend.accuracy[op]?.[type]).filter((cell) => cell);
  const types = TYPES.slice(9).filter((type) => ops.some((op) => cellsOf(op, type).length));
  if (!types.length) return;
  const flushing = (backend, type) => {
    const seen = ops.map((op) => backend.accuracy[op]?.[type]?.subnormals).filter((way) => way);
    const flushed = seen.filter((way) => way === "flushed").length;
    return el("td", { class: flushed ? "ulp heat2" : seen.length ? "heat0" : "small" }, flushed ? `${flushed} of ${seen.length}` : seen.length ? `none of ${seen.length}` : "not seen");
  };
  const holder = el("div", { id: "errors" });
  const show = (type) => {
    for (const tab of tabs) tab.setAttribute("aria-pressed", tab.textContent === type);
    const weight = (op) => sum(cellsOf(op, type), (cell) => Math.log1p(Math.min(cell.max_ulp, 1e3)));
    const own = ops.filter((op) => cellsOf(op, type).length).sort((a, b) => weight(b) - weight(a));
    holder.replaceChildren(byBackend(`ULP in ${type}`, el("tbody", {}, own.map((op) => el("tr", {}, el("th", { scope: "row", title: op }, op), columns.map((backend) => ulpCell(backend, op, type)))))));
  };
  const tabs = types.map((type) => Object.assign(el("button", {}, type), { onclick: () => show(type) }));
  show(types.includes("f32") ? "f32" : types[0]);
  const seenTypes = types.filter((type) => ops.some((op) => cellsOf(op, type).some((cell) => cell.subnormals)));
  section("accuracy", "Accuracy", el("div", { class: "tools tabs" }, tabs),
    el("p", { class: "small" }, "The worst error that any case measured. 0.50 is correctly rounded, and ∞ is a wrong NaN, infinity or sign of zero. ",
      "F: subnormals are flushed to zero, which is not counted where the profile allows it. ", sign("wrong"), "marks a failed case. ",
      "Any other error is within the backend's profile, or draws only an advisory."),
    holder, seenTypes.length && [el("h3", {}, "Functions that flush subnormals"),
      byBackend("Type", el("tbody", {}, seenTypes.map((type) => el("tr", {}, el("th", { scope: "row" }, type), columns.map((backend) => flushing(backend, type))))))]);
}

const sameSignature = groupBy(causes.filter((cause) => cause.title.startsWith("fuzz/")), (cause) => cause.title);

function causeRow(cause, open) {
  const words = (cause.message ?? "").replace(/^(required, but unsupported: )?(with \d+ ops? and [\d,]+ input elements?, )?/, "").trim().split("\n", 1)[0];
  // A title that quotes the message does not say where it was seen.
  const gist = cause.waiver ?? (words.startsWith(cause.title.slice(0, 20)) ? cause.example : words);
  const others = (sameSignature.get(cause.title) ?? []).filter((other) => other !== cause);
  const summary = [el("span", { class: `outcome ${cause.outcome}` }, sign(cause.outcome), cause.outcome), el("code", {}, cause.title),
    cause.waived && tag("waived"), cause.flaky && tag("flaky"), el("span", { class: "faint gist" }, `${count(cause.cases.length, "case")} · ${gist}`)];
  return fold(summary, () => [
    cause.waiver && el("p", {}, `Waiver: ${cause.waiver}`),
    el("p", { class: "faint" }, distinct([cause.example, cause.requirement]).join(" · ")),
    cause.message && el("pre", { class: "message" }, cause.message),
    cause.program ? [el("p", { class: "faint" }, "The shrunk program. Save it, and run it with ", el("code", {}, "assay check"), "."), el("pre", { class: "program" }, cause.program)]
      : el("p", { class: "faint" }, "The report has no shrunk program that the page can show."),
    others.length && el("p", {}, "The same signature is in: ", others.flatMap((other, i) => [i && ", ", linked(other.backend, [other.index], {}, other.backend.label)])),
    cause.cases.length > 1 && fold([count(cause.cases.length, "case")], () => el("pre", {}, cause.cases.join("\n"))),
  ].flat(), open);
}

// The address can pick causes, as in #backend=1&causes=0,4.
function drawCauses() {
  const filter = searchBox("Filter defects", "Words in a title, message or program");
  const backends = el("select", { "aria-label": "Backend" }, el("option", { value: "" }, "Any backend"),
    data.backends.map((backend) => el("option", { value: backend.place }, backend.label)));
  const note = el("p", { id: "picked" });
  const lists = [el("div", { id: "defect-list" }), el("div", { id: "gap-list" })];
  const update = (picked) => {
    const words = wordsIn(filter);
    const textOf = (cause) => (cause.text ??= [cause.outcome, cause.title, cause.waiver, cause.message, cause.program].join(" ").toLowerCase());
    const kept = causes.filter((cause) => ["", String(cause.backend.place)].includes(backends.value) &&
      (!picked || picked.includes(String(cause.index))) && words.every((word) => textOf(cause).includes(word)));
    const isAll = kept.length === causes.length;
    note.replaceChildren(...(isAll ? [] : [`${number(kept.length)} of ${count(causes.length, "cause")}. `, el("a", { href: "#backend=" }, "Show all")]));
    lists.forEach((list, place) => {
      const groups = [...groupBy(kept.filter((cause) => isDefect(cause.outcome) === (place === 0)), (cause) => cause.backend)];
      list.replaceChildren(...groups.map(([backend, own]) => el("div", {}, el("h3", {}, backend.label, tagsOf(backend), el("span", { class: "faint" }, ` ${number(own.length)}`)),
        paged(own, (cause, i) => causeRow(cause, Boolean(picked) && (i === 0 || kept.length <= 3)), groups.length > 1 ? 6 : 50))));
      if (!groups.length) list.append(el("p", { class: "faint" }, isAll ? "These runs found none." : "None match."));
    });
  };
  section("defects", "Defects", el("div", { class: "tools" }, backends, filter),
    el("p", { class: "small" }, "Wrong results, crashes and hangs, by likely cause. A waived one is still a defect. One bug can show as several causes, and several as one."), note, lists[0]);
  section("gaps", "Gaps", el("p", { class: "small" }, "Valid work that a backend refuses with an error, or says that it does not support. The filters above apply here too."), lists[1]);
  filter.oninput = backends.oninput = () => {
    // Otherwise the link that was last followed would do nothing the next time.
    if (location.hash.includes("=")) history.replaceState(null, "", "#defects");
    update();
  };
  const follow = () => {
    const wanted = new URLSearchParams(location.hash.slice(1));
    if (!wanted.has("backend")) return;
    [backends.value, filter.value] = [wanted.get("backend"), ""];
    update(wanted.get("causes")?.split(","));
    document.getElementById("defects").scrollIntoView();
  };
  window.onhashchange = follow;
  document.querySelector("main").addEventListener("click", (event) => event.target.closest("a")?.hash === location.hash && follow());
  update();
  return follow;
}

function drawRuns() {
  const describe = (run) => [[run.command, run.level].join(" ").trim(), `verdict ${run.verdict}`, `${run.profile} profile`, `seed ${run.seed}`,
    run.search ?? `${number(run.cases)} of ${count(run.planned_cases, "planned case")}`, run.left_out && `${number(run.left_out)} left out, which would test only the bridge`,
    run.filtered && "filtered", run.shard && `shard ${run.shard.index}/${run.shard.count}`, run.suite_version && `suite ${run.suite_version}`,
    `Assay ${run.assay_version}`, run.date, run.loosened && `loosened: ${run.loosened.join("; ")}`, run.message].filter((text) => text).join(" · ");
  const factsOf = (backend) => el("table", { class: "facts" }, [["Version", backend.platform_version], ["Device", backend.device_kind], ["Machine", backend.machine],
    ...tagsOf(backend).map((node) => [node.textContent, node.title]), ["Advisories", backend.advisories && `${count(backend.advisories, "passing case")} missed a "should"`],
    ...backend.runs.map((run) => ["Run", describe(run)])].filter(([, value]) => value).map(([name, value]) => el("tr", {}, el("th", {}, name), el("td", {}, value))));
  section("runs", "Runs", data.backends.map((backend) => fold([backend.label, el("span", { class: "faint gist" }, runsOf(backend))], () => factsOf(backend))));
}

drawHeader();
drawOverview();
drawOps();
drawShares("types", "Types", "Type", "types", TYPES.filter((type) => keysOf("types").includes(type)));
drawShares("groups", "Other cases", "Group", "groups", keysOf("groups"));
drawAccuracy();
const followAddress = drawCauses();
drawRuns();
followAddress();
