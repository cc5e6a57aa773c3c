const FAILING = ["fail", "crash", "timeout", "flaky", "unexpected_pass"];
const COLOURS = ["#2a6fdb", "#e07b00", "#1a9e6b", "#c2408f", "#7a5cd6", "#8a8a00", "#00a0b8", "#888"];
const SHAPES = ["M-3 0a3 3 0 1 0 6 0a3 3 0 1 0-6 0", "M-4.5-4.5h9v9h-9z", "M0-6L6 4h-12z", "M0-7L7 0L0 7L-7 0z"];
const DASHES = ["none", "6 4", "2 3", "8 3 2 3"];

for (const config of data.configs) {
  config.cases = config.cases.map(([id, status, more]) => ({ id, status, config, ...more }));
}
const cases = data.configs.flatMap((config) => config.cases);
const several = data.configs.length > 1;

const shown = (c) => (c.status === "pass" && c.advisory ? "advisory" : c.status);

function duration(seconds) {
  const [scale, unit] = [[1e9, "ns"], [1e6, "us"], [1e3, "ms"]].find(([s]) => seconds * s < 999.5) ?? [1, "s"];
  return `${brief(seconds * scale)} ${unit}`;
}

function chooser(label, names, draw) {
  const select = el("select", { "aria-label": label }, names.map((name) => el("option", {}, name)));
  const holder = el("div", { class: "charts" });
  select.onchange = () => holder.replaceChildren(...draw(names[select.selectedIndex]));
  select.onchange();
  return [el("label", {}, `${label} `, select), holder];
}

function caseDetails(c) {
  const block = (label, text, kind = "") => text && [label && el("p", { class: "faint" }, label), el("pre", { class: kind }, text)];
  const repro = c.repro && el("a", { href: "./" + c.repro.split("/").map(encodeURIComponent).join("/") }, c.repro);
  return [
    c.requirement && el("p", {}, el("b", {}, c.requirement), ` ${data.rules[c.requirement] ?? ""}`),
    c.waiver && el("p", {}, `Waiver: ${c.waiver}`),
    c.blocked_by && el("p", {}, `It depends on ${c.blocked_by}, which failed.`),
    block("", c.message),
    block("Advisory", c.advisory),
    c.max_ulp !== undefined && el("p", {}, `Worst error ${brief(c.max_ulp)} ULP in ${count(c.inputs, "input")}, at ${c.worst_input.join(", ")}`),
    c.run_seconds && el("p", {}, `Runs in ${duration(c.run_seconds)}` + (c.compile_seconds ? `, and compiles in ${duration(c.compile_seconds)}` : "")),
    c.comparison && el("p", {}, `${brief(c.comparison.ratio)} times the time of ${c.comparison.baseline}: ${c.comparison.finding}`),
    block("Note", c.note),
    repro && el("p", {}, "Shrunk program: ", repro),
    block("", c.program),
    block("To see it again", c.repeat, "command"),
    block("The plugin wrote", c.output),
  ].flat().filter((node) => node);
}

function caseRow(c, open = false) {
  const gist = c.run_seconds ? duration(c.run_seconds) : (c.message || c.advisory || "").split("\n", 1)[0];
  const summary = [el("span", { class: `status ${shown(c)}` }, shown(c)), el("code", {}, c.id),
    several && el("span", { class: "faint" }, ` on ${c.config.name}`), el("span", { class: "faint gist" }, gist)];
  return fold(summary, () => {
    const details = caseDetails(c);
    return details.length ? details : [el("p", { class: "faint" }, "There is nothing more to say.")];
  }, open);
}

function drawCauses() {
  const failing = data.configs.filter((config) => config.causes.length);
  if (!failing.length) return;
  const causeRow = (config) => (cause, place) => {
    const own = cause.cases.map((index) => config.cases[index]);
    const rule = data.rules[own[0].requirement];
    const summary = [el("span", { class: "count fail" }, count(own.length, "case")), cause.title,
      rule && el("span", { class: "faint gist" }, `${own[0].requirement}: ${rule}`)];
    return fold(summary, () => paged(own, (c, i) => caseRow(c, i === 0), 5), place === 0);
  };
  section("causes", "Failures, by likely cause",
    failing.flatMap((config) => [several && el("h3", {}, config.name), paged(config.causes, causeRow(config), 20)]));
}

function drawMatrix() {
  // Each cell shows the first of these that any of its cases has.
  const marks = [...FAILING.map((status) => [status, "✗"]), ["waived", "w"], ["advisory", "▲"], ["pass", "●"], ["unsupported", "○"], ["skipped", "–"]];
  const typed = cases.filter((c) => c.id.startsWith("numerics/") && TYPES.includes(c.id.split("/").pop()));
  if (!typed.length) return;
  const configs = data.configs.filter((config) => config.cases.length);
  const typeOf = (c) => c.id.split("/").pop();
  const used = new Set(typed.map(typeOf));
  const types = TYPES.filter((type) => used.has(type));
  const mark = (op, type, config, all) => {
    const own = all.filter((c) => c.config === config);
    if (!own.length) return el("span", { class: "mark" });
    const [status, sign] = marks.find(([name]) => own.some((c) => shown(c) === name));
    const href = "#" + new URLSearchParams({ filter: `numerics/${op}/ /${type}`, config: config.name });
    return el("a", { class: `mark ${status}`, href, title: `${op}, ${type}, on ${config.name}: ${status} (${count(own.length, "case")})` }, sign);
  };
  const ops = groupBy(typed, (c) => c.id.split("/")[1]);
  const fails = new Set(typed.filter((c) => FAILING.includes(c.status)).map((c) => c.id.split("/")[1]));
  const rows = [...ops.keys()].sort().sort((a, b) => fails.has(b) - fails.has(a)).map((op) => {
    const cells = groupBy(ops.get(op), typeOf);
    return el("tr", {}, el("th", {}, op), types.map((type) => el("td", {}, configs.map((config) => mark(op, type, config, cells.get(type) ?? [])))));
  });
  const key = marks.filter(([status]) => status === "fail" || !FAILING.includes(status));
  section("matrix", "Ops and types",
    el("p", { class: "legend" }, key.map(([status, sign]) => el("span", {}, el("b", { class: `mark ${status}` }, sign), ` ${status}`)),
      el("span", {}, "blank: no case"),
      several && el("span", { class: "faint" }, `In each cell: ${configs.map((config) => config.name).join(", ")}`)),
    el("div", { class: "scroll" }, el("table", { class: "matrix" },
      el("thead", {}, el("tr", {}, el("th"), types.map((type) => el("th", {}, type)))), el("tbody", {}, rows))));
}

// `labels` name evenly spaced places along x, and y is logarithmic. A series has a config, perhaps a
// variant, and points of [place, value, tooltip]. Each config has its own shape and dashes, so that
// one does not hide another that agrees with it. Colours tell variants apart, or else configs.
function chart(title, labels, series, formatY, joined = true) {
  const longest = Math.max(...labels.map((label) => label.length));
  const slanted = longest * labels.length > 70;
  const [width, top, floor, left] = [560, 10, 220, 58];
  const height = floor + (slanted ? 20 + 5.5 * longest : 26);
  const values = series.flatMap((each) => each.points.map((point) => Math.log10(point[1])));
  const low = Math.floor(values.reduce((a, b) => Math.min(a, b)));
  const high = Math.max(Math.ceil(values.reduce((a, b) => Math.max(a, b))), low + 1);
  const x = (place) => left + ((place + 0.5) * (width - left - 8)) / labels.length;
  const y = (value) => top + ((high - Math.log10(value)) * (floor - top)) / (high - low);
  const plot = svg("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": title });
  for (let power = high; power >= low; power -= Math.ceil((high - low) / 11)) {
    for (const value of (high - low <= 2 && power > low ? [1, 0.5, 0.2] : [1]).map((part) => part * 10 ** power)) {
      plot.append(svg("line", { class: "grid", x1: left, x2: width - 8, y1: y(value), y2: y(value) }),
        svg("text", { x: left - 6, y: y(value) + 4, "text-anchor": "end" }, formatY(value)));
    }
  }
  labels.forEach((label, place) => place % Math.ceil(labels.length / 32) === 0 && plot.append(svg("text", slanted
    ? { transform: `translate(${x(place) + 4} ${floor + 12}) rotate(-60)`, "text-anchor": "end" }
    : { x: x(place), y: floor + 20, "text-anchor": "middle" }, label)));
  const variants = [...new Set(series.map((each) => each.variant))];
  const legend = series.map(({ config, variant, points }) => {
    const kind = data.configs.indexOf(config);
    const colour = COLOURS[(variants.length > 1 ? variants.indexOf(variant) : kind) % COLOURS.length];
    const line = (through) => joined && svg("polyline", { fill: "none", stroke: colour, "stroke-width": 1.5,
      "stroke-dasharray": DASHES[kind % DASHES.length], points: through.join(" ") });
    const marker = (at, tip) => svg("path", { d: SHAPES[kind % SHAPES.length], transform: `translate(${at})`,
      stroke: colour, fill: kind ? "transparent" : colour }, tip && svg("title", {}, tip));
    const spots = points.sort((a, b) => a[0] - b[0]).map(([place, value]) => [x(place), y(value)]);
    plot.append(svg("g", {}, line(spots), spots.map((at, i) => marker(at, points[i][2]))));
    return el("span", {}, svg("svg", { width: 30, height: 14 }, line([[0, 7], [30, 7]]), marker([15, 7])), ` ${config.name} ${variant ?? ""}`);
  });
  return el("figure", {}, el("figcaption", {}, title), plot, el("p", { class: "legend" }, legend));
}

function drawErrors() {
  const LIMIT = 1e9;
  const clamp = (ulp) => Math.min(Math.max(ulp, 0.01), LIMIT);
  const axis = (ulp) => (ulp >= LIMIT ? "≥1e9" : ulp < 0.011 ? "≤0.01" : ulp > 1e4 ? ulp.toExponential(0).replace("+", "") : brief(ulp));
  const edge = (text) => {
    const size = text.replace(/^-/, "");
    const value = size.startsWith("2^") ? 2 ** Number(size.slice(2)) : Number(size);
    return (text[0] === "-" ? -1 : 1) * (Number.isNaN(value) ? Infinity : Math.max(value, Number.MIN_VALUE));
  };
  const worst = (list) => list.reduce((most, c) => Math.max(most, c.max_ulp), 0);
  const worstFirst = (groups) => [...groups.keys()].sort((a, b) => Math.sign(worst(groups.get(b)) - worst(groups.get(a))));
  const sweeps = groupBy(cases.filter((c) => c.ranges), (c) => c.id);
  const overRange = (id) => {
    const starts = [...new Set(sweeps.get(id).flatMap((c) => c.ranges.map((range) => range.from)))].sort((a, b) => Math.sign(edge(a) - edge(b)));
    const point = (range) => [starts.indexOf(range.from), clamp(range.max_ulp), `${range.from} to ${range.to}: ${brief(range.max_ulp)} ULP, at ${range.worst_input}`];
    return [chart("Worst error in ULP, over the range of the input", starts, sweeps.get(id).map((c) => ({ config: c.config, points: c.ranges.map(point) })), axis)];
  };
  // A run with no sweep still has each op's worst error.
  const types = groupBy(cases.filter((c) => c.max_ulp > 0.5 && c.id.startsWith("numerics/")), (c) => c.id.split("/").pop());
  const overOps = (type) => {
    const opOf = (c) => c.id.split("/")[1];
    const ops = worstFirst(groupBy(types.get(type), opOf)).slice(0, 32);
    const series = [...groupBy(types.get(type), (c) => c.config)].map(([config, own]) => ({ config,
      points: [...groupBy(own, opOf)].filter(([op]) => ops.includes(op)).map(([op, list]) => [ops.indexOf(op), clamp(worst(list)), `${op}: ${brief(worst(list))} ULP`]) }));
    return [chart("Worst error in ULP, of the ops that are not correctly rounded", ops, series, axis, false)];
  };
  if (!sweeps.size && !types.size) return;
  section("errors", "Accuracy", el("div", { class: "charts" },
    sweeps.size && el("figure", {}, chooser("Sweep", worstFirst(sweeps), overRange)),
    types.size && el("figure", {}, chooser("Type", [...types.keys()].sort((a, b) => (b === "f32") - (a === "f32")), overOps))));
}

// Each op's error, in the order in which the model runs them. Both lines are relative sizes.
function modelChart(survey, floorValue) {
  const { ops } = survey;
  const [width, top, floor, left] = [560, 22, 220, 46];
  const low = Math.log10(floorValue);
  const x = (place) => left + ((place + 0.5) * (width - left - 8)) / ops.length;
  const y = (value) => top + ((1 - Math.min(Math.max(Math.log10(value), low), 1)) * (floor - top)) / (1 - low);
  const plot = svg("svg", { viewBox: `0 0 ${width} ${floor + 26}`, role: "img", "aria-label": `Error along the model, on ${survey.config.name}` });
  for (let power = 0; power >= low; power -= Math.ceil(-low / 8)) {
    plot.append(svg("line", { class: "grid", x1: left, x2: width - 8, y1: y(10 ** power), y2: y(10 ** power) }),
      svg("text", { x: left - 6, y: y(10 ** power) + 4, "text-anchor": "end" }, power ? `1e${power}` : "1"));
  }
  for (const place of new Set([0, 1, 2, 3, 4].map((quarter) => Math.round((quarter * (ops.length - 1)) / 4)))) {
    plot.append(svg("text", { x: x(place), y: floor + 18, "text-anchor": place && place === ops.length - 1 ? "end" : "middle" }, `op ${place + 1}`));
  }
  // Of the ops that share a pixel, the worst stands for all.
  const worstOf = (size) => [...groupBy(ops.map((op, place) => ({ ...op, place })).filter((op) => size(op) > 0), (op) => Math.round(x(op.place))).values()]
    .map((group) => group.reduce((a, b) => (size(b) > size(a) ? b : a)));
  plot.append(svg("polyline", { class: "spread", points: worstOf((op) => op.spread).map((op) => [x(op.place), y(op.spread)]).join(" ") }));
  ops.forEach((op, place) => op.gives_first && plot.append(svg("g", { class: "arises" },
    svg("line", { x1: x(place), x2: x(place), y1: op.gives_first === "NaN" ? 0 : 11, y2: floor }),
    svg("text", { x: x(place) + (place > ops.length / 2 ? -4 : 4), y: op.gives_first === "NaN" ? 9 : 20, "text-anchor": place > ops.length / 2 ? "end" : "start" },
      `first ${op.gives_first}: ${op.op}`), svg("title", {}, opText(op)))));
  for (const state of ["right", "unjudged", "inexact", "wrong"]) {
    const size = (op) => (op.state !== state ? 0 : op.error || (state === "right" ? 0 : floorValue));
    plot.append(...worstOf(size).map((op) => svg("circle", { class: `op ${state}`, cx: x(op.place), cy: y(size(op)), r: state === "right" ? 2 : 4 }, svg("title", {}, opText(op)))));
  }
  return el("figure", {}, el("figcaption", {}, survey.config.name), plot, el("pre", {}, survey.note));
}

const opText = (op) => [`${op.op} (${op.type}): ${op.state}, with an error of ${brief(op.error)}`, op.source, op.name].filter((line) => line).join("\n");

// The ops that some config gets wrong, and then those with the largest errors.
function modelTable(surveys) {
  const rank = (op) => (op ? ["right", "unjudged", "inexact", "wrong"].indexOf(op.state) + Math.min(op.error, 1) / 2 : 0);
  const longest = surveys.reduce((a, b) => (b.ops.length > a.ops.length ? b : a)).ops;
  // A config that takes another branch has other ops.
  const own = (survey, place) => (survey.ops[place]?.op === longest[place].op && survey.ops[place].name === longest[place].name ? survey.ops[place] : undefined);
  const worst = longest.map((op, place) => ({ op, place, rank: Math.max(...surveys.map((survey) => rank(own(survey, place)))) }))
    .sort((a, b) => b.rank - a.rank).slice(0, 100);
  const size = (error) => (error > 0 && error < 1e300 ? error.toExponential(1) : brief(error));
  const cell = (op) => el("td", { class: `op ${op?.state}` }, !op ? "" : op.state === "right" ? size(op.error) : `${op.state}${op.error ? `, ${size(op.error)}` : ""}`);
  return el("div", { class: "scroll ops" }, el("table", {},
    el("thead", {}, el("tr", {}, ["Op", "", ...surveys.map((survey) => survey.config.name), "Source", "Name"].map((title) => el("th", {}, title)))),
    el("tbody", {}, worst.map(({ op, place }) => el("tr", {}, el("th", {}, String(place + 1)), el("td", {}, `${op.op} (${op.type})`),
      surveys.map((survey) => cell(own(survey, place))), el("td", {}, op.source), el("td", { class: "faint" }, op.name))))));
}

function drawModels() {
  const models = groupBy(cases.filter((c) => c.ops), (c) => c.id);
  if (!models.size) return;
  const isWrong = (id) => models.get(id).some((survey) => survey.ops.some((op) => op.state === "wrong"));
  const draw = (id) => {
    const surveys = models.get(id);
    const isF64 = surveys.some((survey) => survey.ops.some((op) => op.type === "f64" || op.type === "c128"));
    return [...surveys.map((survey) => modelChart(survey, isF64 ? 1e-17 : 1e-8)), modelTable(surveys)];
  };
  const key = (state, text) => el("span", {}, el("b", { class: `op ${state}` }, "●"), ` ${text}`);
  section("models", "Error along the model",
    el("p", { class: "legend" }, key("right", "an op's own relative error"), key("wrong", "wrong"), key("inexact", "misses a \"should\""), key("unjudged", "not judged"),
      el("span", {}, el("b", { class: "faint" }, "—"), " how far rounding so far may move its results")),
    chooser("Model", [...models.keys()].sort((a, b) => isWrong(b) - isWrong(a)), draw));
}

function drawTimes() {
  // The size is the last part of an id that starts with a whole number. The words after the group tell series apart.
  const timed = cases.filter((c) => c.run_seconds).map((c) => {
    const parts = c.id.split("/").slice(1);
    const [size] = parts.splice(Math.max(parts.findLastIndex((part) => /^\d[^.]*$/.test(part)), 1), 1);
    const group = parts.splice(0, ["sparse", "dispatch", "transfer"].includes(parts[0]) ? 2 : 1).join("/");
    return { c, size: size ?? "", group, variant: parts.join(" ") };
  });
  if (!timed.length) return;
  const groups = groupBy(timed, (each) => each.group);
  const draw = (group) => {
    const sizes = [...new Set(groups.get(group).map((each) => each.size))].sort((a, b) => parseInt(a) - parseInt(b));
    return [["run_seconds", "Time to run"], ["compile_seconds", "Time to compile"]].flatMap(([field, title]) => {
      const series = [...groupBy(groups.get(group).filter((each) => each.c[field] > 0), (each) => `${each.c.config.name} ${each.variant}`).values()].map((own) => ({
        config: own[0].c.config, variant: own[0].variant,
        points: own.map(({ c, size }) => [sizes.indexOf(size), c[field], `${c.id} on ${c.config.name}: ${duration(c[field])}`]) }));
      return series.length ? [chart(`${title}, by size`, sizes, series, duration)] : [];
    });
  };
  section("times", "Speed", chooser("Workload", [...groups.keys()].sort((a, b) => groups.get(b).length - groups.get(a).length), draw));
}

// The address can set the filters, as in #filter=tanh&status=fail&config=cpu.
function drawCases() {
  const options = (all, names) => [el("option", { value: "" }, all), ...names.map((name) => el("option", { value: name }, name))];
  const controls = {
    filter: el("input", { type: "search", size: 44, placeholder: "Words in an id, requirement, message or output", "aria-label": "Filter" }),
    status: el("select", { "aria-label": "Status" }, options("Any status", [...new Set(cases.map(shown))].sort())),
    config: el("select", { "aria-label": "Config" }, options("Any config", data.configs.map((config) => config.name))),
  };
  const total = el("p", { id: "total", class: "faint" });
  const list = el("div", { id: "list" });
  const update = () => {
    const words = controls.filter.value.toLowerCase().split(/\s+/).filter((word) => word);
    const textOf = (c) => (c.text ??= [c.id, c.requirement, c.message, c.advisory, c.output].join(" ").toLowerCase());
    const kept = cases.filter((c) => ["", shown(c)].includes(controls.status.value) && ["", c.config.name].includes(controls.config.value) &&
      words.every((word) => textOf(c).includes(word)));
    total.textContent = `${kept.length.toLocaleString("en")} of ${count(cases.length, "case")}`;
    list.replaceChildren(paged(kept, (c) => caseRow(c, kept.length === 1)));
  };
  section("cases", "All cases", Object.values(controls), total, list);
  for (const control of Object.values(controls)) control.addEventListener("input", update);
  window.onhashchange = () => {
    const wanted = new URLSearchParams(location.hash.slice(1));
    for (const [name, control] of Object.entries(controls)) {
      const value = wanted.get(name) ?? "";
      // A link to a status that no case has must show none, and not all.
      if (control.options && ![...control.options].some((option) => option.value === value)) control.append(el("option", { value }, value));
      control.value = value;
    }
    update();
    if (location.hash.includes("=")) document.getElementById("cases").scrollIntoView();
  };
  window.onhashchange();
}

function drawSetup() {
  const table = (rows) => el("table", { class: "facts" }, rows.filter((row) => row[1]).map(([name, value]) => el("tr", {}, el("th", {}, name), el("td", {}, value))));
  const factsOf = ({ started, profile, loosened, setup, libraries }) => [
    table([["Plugin", started.plugin], ["PJRT", started.pjrt_version], ["Platform", [started.platform, started.platform_version].join(" ").trim()],
      ["Programs sent as", started.program_format],
      ...started.devices.map((device) => [device.name, `${device.kind} (${device.type})`]), ["Profile", profile], ["Loosened", loosened.join("; ")],
      ...(started.warnings ?? []).map((warning) => ["Warning", warning]),
      ...Object.entries(setup).flatMap(([kind, values]) => Object.entries(values).map(([name, value]) => [kind, `${name} = ${value}`]))]),
    Object.keys(libraries).length && fold(["Libraries, with their SHA-256"], () => el("pre", {}, Object.entries(libraries).map(([path, sum]) => `${sum}  ${path}`).join("\n"))),
  ];
  section("setup", "Set-up", data.configs.map((config) => fold([config.name], () => factsOf(config))));
}

drawCauses();
if (data.idle_waivers.length) section("waivers", "Idle waivers", el("pre", {}, data.idle_waivers.join("\n")));
drawMatrix();
drawModels();
drawErrors();
drawTimes();
drawSetup();
drawCases();
