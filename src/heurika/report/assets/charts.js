// What all plots share. Plotly reads markup in its labels, so users' text goes through `plain`.

const plain = (text) => String(text).replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
const shortened = (text, most = 18) => (text.length > most ? `${text.slice(0, most - 1)}…` : text);

const pageStyle = getComputedStyle(document.documentElement);
const colour = (name) => pageStyle.getPropertyValue(`--${name}`);

const MOST_TICKS = 20;
const FEW_TICKS = 5;
const CROWD = 500;
const SHARES = { tickformat: ".4~%" };

const leftOut = (count) => (count ? ` (not drawn, for lack of a value: ${plural(count, "case")})` : "");

function axis(title, options = {}) {
  const lines = { gridcolor: colour("faint"), zerolinecolor: colour("rule"), linecolor: colour("rule") };
  return { title: { text: plain(title), standoff: 8, font: { size: 12 } }, automargin: true, exponentformat: "B", ...lines, ...options };
}

function ticksNamed(labels) {
  const tickvals = [...labels.keys()].filter((position) => position % Math.ceil(labels.length / MOST_TICKS) === 0);
  return { tickvals, ticktext: tickvals.map((position) => plain(shortened(labels[position]))) };
}

/** Where values lie on an axis: numbers at themselves, unless there are only `few`; the rest evenly, in order. */
function placing(values, few = 0) {
  const distinct = [...new Set(values)].filter((value) => !isMissing(value));
  if (distinct.length > few && distinct.every(isNumeric)) {
    const ticks = distinct.length <= FEW_TICKS ? { tickvals: distinct.map(Number) } : {};
    return { place: (value) => (isMissing(value) ? null : Number(value)), ticks };
  }
  const positions = new Map(distinct.sort(order).map((value, position) => [value, position]));
  const labels = distinct.map(figure);
  return { place: (value) => positions.get(value) ?? null, ticks: { ...ticksNamed(labels), zeroline: false }, labels };
}

function dots(name, tint, x, y, text, marker = {}) {
  // Of a crowd Plotly draws one dot, and `paintCrowds` the rest. Hovering, zooming and the legend still know them all.
  const crowd = x.length > CROWD && !marker.size && { size: 3, opacity: 0.5, maxdisplayed: 1 };
  return {
    name: plain(name), x, y, text, type: "scatter", mode: "markers", hoverinfo: "text",
    marker: { color: colour(tint), size: 7, opacity: 0.75, ...marker, ...crowd },
  };
}

/** An SVG element for each of many thousand dots takes seconds, and WebGL is missing or slow without a GPU. */
function paintCrowds(node) {
  node.querySelector("canvas.crowds")?.remove();
  const crowds = node.data.filter((trace) => trace.marker?.maxdisplayed && trace.visible !== "legendonly");
  if (!crowds.length) return;
  const area = node.querySelector(".nsewdrag").getBBox();
  const [width, height] = [area.width * devicePixelRatio, area.height * devicePixelRatio];
  const style = `left: ${area.x}px; top: ${area.y}px; width: ${area.width}px; height: ${area.height}px`;
  const canvas = element("canvas.crowds", { width, height, style });
  const brush = canvas.getContext("2d");
  const along = ({ range: [low, high] }, value) => (value - low) / (high - low);
  for (const { x, y, marker } of crowds) {
    const size = marker.size * devicePixelRatio;
    Object.assign(brush, { fillStyle: marker.color, globalAlpha: marker.opacity });
    x.forEach((value, position) => {
      if (isMissing(value)) return;
      const [left, up] = [along(node.layout.xaxis, value), along(node.layout.yaxis, y[position])];
      brush.fillRect(left * width - size / 2, (1 - up) * height - size / 2, size, size);
    });
  }
  node.querySelector(".main-svg").after(canvas);
}

function level(y, tint, text = "") {
  const label = { text: plain(text), textposition: "start", font: { color: colour(tint) } };
  return { type: "line", xref: "paper", x0: 0, x1: 1, y0: y, y1: y, label, line: { color: colour(tint), width: 1.5, dash: "dash" } };
}

/** A plot with `redraw()`. `describe` returns its traces and layout, and is not called while it is hidden. */
function chart(describe, onpoint) {
  const node = element("div.chart");
  node.redraw = whenVisible(node, async () => {
    const { traces, ...layout } = describe();
    const isNew = !node.data;
    await Plotly.react(node, traces, {
      font: { family: pageStyle.fontFamily, size: 12, color: colour("soft") },
      paper_bgcolor: colour("card"),
      plot_bgcolor: colour("card"),
      margin: { t: 28, r: 8, b: 44, l: 64 },
      legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom", itemsizing: "constant" },
      hoverlabel: { bgcolor: colour("card"), bordercolor: colour("rule"), font: { color: colour("ink") } },
      hovermode: "closest",
      ...layout,
    }, { responsive: true, displaylogo: false, modeBarButtons: [["zoom2d", "pan2d", "resetScale2d"]] });
    paintCrowds(node);
    if (isNew) node.on("plotly_afterplot", () => paintCrowds(node));
    if (isNew && onpoint) node.on("plotly_click", ({ points }) => onpoint(points[0]));
  });
  return node;
}
