// The cases that were drawn when the report was written. They belong to the opening pair.

sections.pictures = () => {
  const { a, b } = data.opening;
  const positions = isMissing(a) ? [b] : [a, b];
  const wall = element("div.wall");

  function drawing({ image, document: source, excuse }) {
    if (image) return element("div.frame", element("img", { src: image, alt: "The visualiser's picture" }));
    if (isMissing(source)) return hint(`No picture: ${excuse}`);
    // Without allow-same-origin, its scripts cannot reach this page.
    const frame = element("div.frame", element("iframe", { sandbox: "allow-scripts", title: "The visualiser's picture", srcdoc: source }));
    new ResizeObserver(() => (frame.firstChild.style.scale = frame.clientWidth / frame.firstChild.offsetWidth)).observe(frame);
    return frame;
  }

  function panel(shown, result) {
    const caption = element("figcaption", element("span", shown.run), tinted(outcome(result), -hasFailed(result)));
    const stderr = element("details", { open: hasFailed(result) }, element("summary", "Standard error"), element("pre", shown.stderr));
    return element("figure", drawing(shown), caption, result.message && element("p.worse", result.message), shown.stderr && stderr);
  }

  whenVisible(wall, async () => {
    const [gallery, ...runs] = await Promise.all([unpack("gallery"), ...positions.map(loadRun)]);
    const lines = new Map(lineUp(runs.at(-2), runs.at(-1)).map((line) => [line.number, line]));
    fill(wall, gallery.map((panels) => {
      const line = lines.get(panels[0].number);
      const results = [line.a, line.b].filter(Boolean);
      const enlarge = element("label.hint", element("input", { type: "checkbox" }), "Enlarge");
      const title = element("h3", `Case ${line.case} `, tinted(signed(figure)(line.difference), line.lead));
      const figures = panels.map((shown, side) => panel(shown, results[side]));
      return element("div.exhibit", element("div.head", title, enlarge), element("div.panels", figures));
    }));
  })();

  const [newer, older] = [data.runs[b].name, data.runs[a]?.name];
  const choice = older ? `Where ${newer} lost most to ${older}, then its weakest cases` : `The weakest cases of ${newer}`;
  return card("pictures", "Pictures", hint(choice), wall);
};
