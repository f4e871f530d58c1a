// The mean of a measure over the cells of two features or columns.

const FEW_LEVELS = 10;

/** Strips of equal width, or one for each value where those are few or are text. */
function strips(values, most) {
  const { place, labels } = placing(values, FEW_LEVELS);
  const places = values.map(place);
  if (labels) return { labels, of: places };
  const low = places.reduce((first, second) => Math.min(first, second), Infinity);
  const high = places.reduce((first, second) => Math.max(first, second), -Infinity);
  const areWhole = places.every(Number.isInteger);
  const width = areWhole ? Math.ceil((high - low + 1) / most) : (high - low) / most;
  const of = places.map((value) => Math.min(most - 1, Math.floor((value - low) / width)));
  const edge = (strip) => (areWhole ? low + strip * width : Number((low + strip * width).toPrecision(4)));
  const length = values.length && of[places.indexOf(high)] + 1;
  return { labels: Array.from({ length }, (_, strip) => `${figure(edge(strip))}+`), of };
}

function heatCard() {
  const gradient = (...tints) => tints.map((tint, step) => [step / (tints.length - 1), colour(tint)]);
  const change = {
    name: "relative, B − A", of: (line) => line.change, format: "+.2%",
    style: { colorscale: gradient("worse", "faint", "better"), zmid: 0 },
  };
  const ofB = [
    { name: "relative, B", of: (line) => line.b?.relative, format: ".2%" },
    { name: "seconds, B", of: (line) => line.b?.seconds, format: ".3f" },
  ];
  const measures = () => (hasCommonCases() ? [change, ...ofB] : ofB);

  const plot = chart(() => {
    const { of, format, style } = measures()[measure.value];
    const variables = [pair.variables[across.value], pair.variables[upwards.value]];
    // Where B failed before it wrote a column, A's value places the case, so that the failure still counts.
    const valueOf = (variable, line) => variable.of(line, "b") ?? variable.of(line, "a");
    const measured = pair.lines.filter((line) => !isMissing(of(line)));
    const lines = measured.filter((line) => variables.every((variable) => !isMissing(valueOf(variable, line))));
    const most = Math.min(12, Math.max(3, Math.round(Math.sqrt(lines.length / 4))));
    const [x, y] = variables.map((variable) => strips(lines.map((line) => valueOf(variable, line)), most));
    const cells = y.labels.map(() => x.labels.map(() => []));
    lines.forEach((line, position) => cells[y.of[position]][x.of[position]].push(of(line)));
    const eachCell = (summarise) => cells.map((row) => row.map((cell) => (cell.length ? summarise(cell) : null)));
    const stripAxis = (title, { labels }) => axis(title, { ...ticksNamed(labels), showgrid: false, zeroline: false });
    return {
      traces: [{
        type: "heatmap", xgap: 2, ygap: 2, hoverongaps: false,
        z: eachCell((cell) => cell.reduce((sum, value) => sum + value) / cell.length),
        customdata: eachCell((cell) => plural(cell.length, "case")),
        colorscale: gradient("faint", "b"),
        colorbar: { thickness: 10, outlinewidth: 0, tickformat: format },
        hovertemplate: `mean %{z:${format}} over %{customdata}<extra></extra>`,
        ...style,
      }],
      xaxis: stripAxis(variables[0].name + leftOut(measured.length - lines.length), x),
      yaxis: stripAxis(variables[1].name, y),
    };
  });
  const [measure, across, upwards] = ["measure", "across", "upwards"].map((name) => menu(`Heat map: ${name}`, plot.redraw));
  const node = card("heat", "Heat map", [measure, "by", across, upwards], plot);
  onPair(() => {
    const names = pair.variables.map((variable) => variable.name);
    measure.offer(measures().map((own) => own.name));
    across.offer(names);
    upwards.offer(names, 1);
    node.hidden = names.length < 2;
    plot.redraw();
  });
  return node;
}
