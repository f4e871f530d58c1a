// The pair's cases against their features and columns.

const CASE_ORDER = { name: "case order", of: (line) => line.position };

function hover(line, variable, side) {
  const scores = sides().filter((own) => line[own]).map((own) => `${own.toUpperCase()}: ${outcome(line[own])}`);
  return [`case ${line.case}`, `${variable.name}: ${figure(variable.of(line, side))}`, ...scores].map(plain).join("<br>");
}

/**
 * A card that plots groups of cases against a variable of the reader's choice.
 * A group is { name, tint, side, lines, y(line), edge? }. Failures have no height, so they stand on an `edge`.
 */
function scatterCard(name, title, measures, describe) {
  // A feature that is the same in every case would put all dots on one line, so it is offered last.
  const isConstant = ({ isFeature, of }) => isFeature && pair.lines.every((line) => of(line) === of(pair.lines[0]));
  const variables = () => [...pair.variables.filter((each) => !isConstant(each)), CASE_ORDER, ...pair.variables.filter(isConstant)];
  const plot = chart(() => {
    const variable = variables()[across.value];
    const { groups, yaxis, shapes } = describe(measures[measure.value]);
    const valuesOf = ({ lines, side }) => lines.map((line) => variable.of(line, side));
    const { place, ticks } = placing(groups.flatMap(valuesOf));
    const traces = groups.filter((group) => group.lines.length).map((group) => {
      const { name, tint, side, lines, y, edge } = group;
      const heights = lines.map((line) => edge ?? Number(y(line)));
      const text = lines.map((line) => hover(line, variable, side));
      const marker = isMissing(edge) ? {} : { symbol: "x", size: 9, opacity: 1 };
      return { ...dots(name, tint, valuesOf(group).map(place), heights, text, marker), yaxis: isMissing(edge) ? "y" : "y2" };
    });
    const unplaced = new Set(groups.flatMap(({ lines, side }) => lines.filter((line) => isMissing(variable.of(line, side)))));
    const edges = { overlaying: "y", range: [-0.03, 1.03], visible: false, fixedrange: true };
    return { traces, xaxis: axis(variable.name + leftOut(unplaced.size), ticks), yaxis, yaxis2: edges, shapes, showlegend: true };
  });
  const measure = menu(`${title}: measure`, plot.redraw).offer(measures.map((own) => own.name));
  const across = menu(`${title}: against`, plot.redraw);
  onPair(() => {
    across.offer(variables().map((variable) => variable.name));
    plot.redraw();
  });
  return card(name, title, [measures.length > 1 && measure, "against", across], plot);
}

const badEdge = (measure) => (measure.isShare || data.problem.sign > 0 ? 0 : 1);
const measureAxis = (measure) => axis(measure.name, measure.isShare ? SHARES : {});
const runLabel = (side) => `${side.toUpperCase()}: ${shortened(pair[side].name)}`;

function differenceCard() {
  const measures = [
    { name: "relative, B − A", isShare: true, of: (line) => line.change },
    { name: "score, B − A", of: (line) => line.difference },
  ];
  if (data.problem.scoring === "absolute") measures.reverse();
  const node = scatterCard("difference", "Difference", measures, (measure) => {
    const common = pair.lines.filter((line) => line.a && line.b);
    const scored = common.filter((line) => !isMissing(line.difference));
    const group = (name, tint, lines, more) => ({ name, tint, lines, side: "b", y: measure.of, ...more });
    const groups = [
      group("B won", "better", scored.filter((line) => line.lead > 0)),
      group("B lost", "worse", scored.filter((line) => line.lead < 0)),
      group("tied", "soft", scored.filter((line) => !line.lead)),
      group("B failed", "worse", common.filter((line) => hasFailed(line.b)), { edge: badEdge(measure) }),
      group("A failed", "better", common.filter((line) => hasFailed(line.a)), { edge: 1 - badEdge(measure), side: "a" }),
    ];
    return { groups, yaxis: { ...measureAxis(measure), rangemode: "tozero" } };
  });
  onPair(() => (node.hidden = !hasCommonCases()));
  return node;
}

function scoreCard() {
  const measures = [{ name: "score", key: "score" }, { name: "relative", key: "relative", isShare: true }];
  return scatterCard("score", "Score", measures, (measure) => ({
    groups: sides().flatMap((side) => {
      const own = { side, tint: side, y: (line) => line[side][measure.key] };
      const failed = pair.lines.filter((line) => hasFailed(line[side]));
      return [
        { ...own, name: runLabel(side), lines: pair.lines.filter((line) => line[side]?.status === "ok") },
        { ...own, name: `${side.toUpperCase()} failed`, lines: failed, edge: badEdge(measure) },
      ];
    }),
    yaxis: measureAxis(measure),
  }));
}

function timeCard() {
  return scatterCard("time", "Time", [{ name: "wall seconds" }], (measure) => {
    const limits = [...new Set(sides().map((side) => pair[side].limit))].filter(Boolean);
    const top = Math.max(...limits, ...sides().map((side) => pair[side].slowest));
    return {
      groups: sides().map((side) => ({
        side, tint: side, name: runLabel(side), lines: pair.lines.filter((line) => line[side]), y: (line) => line[side].seconds,
      })),
      yaxis: axis(measure.name, { range: [0, 1.1 * top] }),
      shapes: limits.map((limit) => level(limit, "worse", `limit ${figure(limit)} s`)),
    };
  });
}

function rangesCard() {
  const show = showGain(data.problem.scoring);
  const columns = [
    { title: "range", value: (part) => `${part.feature} ${part.range}`, words: true },
    { title: "cases", value: (part) => part.gain.cases },
    { title: "gain", value: (part) => part.gain.mean, show },
    { title: "95% interval", value: (part) => part.gain.low, show: (_, part) => interval(part.gain, show) },
    { title: "won", value: (part) => part.wins },
    { title: "lost", value: (part) => part.losses },
    { title: "B is", value: (part) => part.verdict, show: badge, words: true },
  ];
  const ranges = table();
  const node = card("ranges", "By feature", [], ranges);
  onPair(() => {
    const segments = pair.comparison?.segments ?? [];
    node.hidden = !segments.length;
    ranges.show(columns, segments);
  });
  return node;
}

sections.plots = () => [differenceCard(), scoreCard(), heatCard(), timeCard(), rangesCard()];
