// Every case of the pair, the worst change first.

sections.cases = () => {
  const cases = table({ sortBy: "relative, B − A" });
  const search = element("input", { type: "search", placeholder: "Case, status or cause", ariaLabel: "Find cases", oninput: draw });
  const count = hint();

  function columns() {
    const forEachSide = (title, value, show) => sides().map((side) => ({
      title: pair.a ? `${title} ${side.toUpperCase()}` : title,
      value: (line) => line[side] && value(line[side], line, side),
      show: show && ((shown, line) => line[side] && show(shown, line[side])),
    }));
    const moved = (show) => (value, line) => tinted(signed(show)(value), line.lead);
    const worstScore = -data.problem.sign * Infinity;
    return [
      { title: "case", value: (line) => line.case, words: true, always: true },
      ...pair.variables.filter((variable) => variable.isFeature).map(({ name, of }) => ({ title: name, value: of })),
      ...forEachSide("score", (result) => result.score ?? worstScore, (_, result) => tinted(outcome(result), -hasFailed(result))),
      { title: "B − A", value: (line) => line.difference, show: moved(figure) },
      { title: "relative, B − A", value: (line) => line.change, show: moved(percent) },
      ...forEachSide("relative", (result) => result.relative, percent).slice(-1),
      ...forEachSide("time", (result) => result.seconds, seconds),
      ...forEachSide("MB", (result) => result.megabytes).slice(-1),
      ...pair.variables.filter((variable) => !variable.isFeature).flatMap(({ name, of }) =>
        forEachSide(name, (_, line, side) => of(line, side))),
      ...forEachSide("cause", (result) => result.message || null).map((column) => ({ ...column, words: true })),
    ];
  }

  function draw() {
    const wanted = search.value.trim().toLowerCase();
    const texts = (line) => [line.case, line.a?.status, line.a?.message, line.b?.status, line.b?.message];
    const lines = pair.lines.filter((line) => texts(line).some((text) => text?.toLowerCase().includes(wanted)));
    fill(count, plural(lines.length, "case"));
    cases.show(columns(), lines);
  }

  onPair(draw);
  return card("cases", "Cases", [count, search], cases);
};
