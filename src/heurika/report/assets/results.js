// The data, and the pair of runs that the reader has chosen.

const data = JSON.parse(document.getElementById("data").textContent);

async function unpack(name) {
  const packed = atob(document.getElementById(`packed-${name}`).textContent);
  const bytes = new Uint8Array(packed.length).map((_, position) => packed.charCodeAt(position));
  return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("deflate"))).json();
}

const exact = (value) => (typeof value === "string" && /^-?\d{16,}$/.test(value) ? BigInt(value) : value);

/** A run with its results, by the number of the case. */
async function loadRun(position) {
  const sheet = await unpack(`run-${position}`);
  const results = new Map(sheet.number.map((number, row) => {
    const [status, message] = sheet.failures[row] ?? ["ok", ""];
    return [number, {
      row, status, message,
      case: sheet.case[row],
      score: exact(sheet.score[row]),
      relative: sheet.billionths[row] / 1e9,
      seconds: sheet.microseconds[row] / 1e6,
      megabytes: sheet.megabytes[row],
    }];
  }));
  return { ...data.runs[position], position, results, columns: new Map(sheet.columns) };
}

const hasFailed = (result) => result !== undefined && result.status !== "ok";

function subtract(score, other) {
  if (isMissing(score) || isMissing(other)) return null;
  const areWhole = [score, other].every((value) => typeof value === "bigint" || Number.isSafeInteger(value));
  return areWhole ? BigInt(score) - BigInt(other) : Number(score) - Number(other);
}

/** A line for each case of either run. `lead` is above zero where B did better, and a failure loses to any score. */
function lineUp(a, b) {
  const numbers = new Set([...b.results.keys(), ...(a?.results.keys() ?? [])]);
  return [...numbers].map((number, position) => {
    const line = { number, position, a: a?.results.get(number), b: b.results.get(number) };
    line.case = (line.b ?? line.a).case;
    if (line.a && line.b) {
      line.difference = subtract(line.b.score, line.a.score);
      line.change = line.b.relative - line.a.relative;
      line.lead = isMissing(line.difference)
        ? hasFailed(line.a) - hasFailed(line.b)
        : data.problem.sign * Math.sign(Number(line.difference));
    }
    return line;
  });
}

/** What cases can be plotted against. `of(line, side)` reads a column from that side's run. */
function variablesOf(runs, features) {
  const columnNames = new Set([...runs.b.columns.keys(), ...(runs.a?.columns.keys() ?? [])]);
  const featureNames = new Set(features.map(([name]) => name));
  return [
    ...features.map(([name, values]) => ({ name, isFeature: true, of: (line) => exact(values[line.number]) })),
    ...[...columnNames].map((name) => ({
      name: featureNames.has(name) ? `${name} (column)` : name,
      of: (line, side) => line[side] && exact(runs[side].columns.get(name)?.[line[side].row]),
    })),
  ];
}

/** The chosen runs `a` (which may be absent) and `b`, their `lines`, `variables` and `comparison`. */
const pair = {};
const pairListeners = [];
const onPair = (listener) => pairListeners.push(listener);
let latestChoice;

async function choosePair(positionA, positionB) {
  const choice = (latestChoice = {});
  const hasA = !isMissing(positionA) && positionA !== positionB;
  const [features, b, a] = await Promise.all([unpack("features"), loadRun(positionB), hasA ? loadRun(positionA) : undefined]);
  if (choice !== latestChoice) return;
  const comparison = data.verdicts[`${positionA} ${positionB}`];
  Object.assign(pair, { a, b, comparison, lines: lineUp(a, b), variables: variablesOf({ a, b }, features) });
  pairListeners.forEach((listener) => listener());
}

const sides = () => (pair.a ? ["a", "b"] : ["b"]);
const hasCommonCases = () => pair.lines.some((line) => line.a && line.b);
const outcome = (result) => (hasFailed(result) ? result.status : figure(result?.score));
const tinted = (text, lead) => element(lead > 0 ? "span.better" : lead < 0 ? "span.worse" : "span", text);
