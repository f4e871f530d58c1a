// How figures read. A value is a number, a BigInt, text, or missing.

const isMissing = (value) => value === null || value === undefined;
const isNumeric = (value) => typeof value === "number" || typeof value === "bigint";

const WHOLE = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const SIX_FIGURES = new Intl.NumberFormat("en", { maximumSignificantDigits: 6 });

/** Integers in full; other numbers to about six figures. */
function figure(value) {
  if (!isNumeric(value)) return value ?? "";
  const size = Math.abs(Number(value));
  if (typeof value === "number" && size && (size < 1e-5 || size >= 1e18)) return value.toExponential(4);
  return (size >= 1e5 ? WHOLE : SIX_FIGURES).format(value || 0);
}

function percent(share) {
  if (isMissing(share)) return "";
  const isTiny = share && Math.abs(share) < 1e-4;
  return `${isTiny ? (100 * share).toPrecision(2) : (100 * share).toFixed(3)}%`;
}

const signed = (show) => (value) => (value > 0 ? "+" : "") + show(value);
const seconds = (value) => (isMissing(value) ? "" : `${value.toFixed(3)} s`);
const plural = (count, noun) => `${figure(count)} ${noun}${count === 1 ? "" : "s"}`;
const showGain = (scoring) => signed(scoring === "absolute" ? figure : percent);

const MOMENT = new Intl.DateTimeFormat("en", {
  month: "short", day: "numeric", hour: "2-digit", minute: "2-digit", hourCycle: "h23",
});
const moment = (timestamp) => MOMENT.format(timestamp * 1000);

const interval = ({ low, high }, show) => (isMissing(low) ? "unknown" : `${show(low)} to ${show(high)}`);

/** Numbers come before text, and digits within text count as numbers. */
function order(first, second) {
  if (isNumeric(first) !== isNumeric(second)) return isNumeric(first) ? -1 : 1;
  return isNumeric(first) ? (first > second) - (first < second) : WORDS.compare(first, second);
}
const WORDS = new Intl.Collator("en", { numeric: true });
