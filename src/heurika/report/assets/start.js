// Fills the sections, and opens the first pair.

function pairMenus() {
  const names = data.runs.map((run) => run.name);
  const choose = () => choosePair(a.value < names.length ? Number(a.value) : null, Number(b.value));
  const a = menu("Run A", choose).offer([...names, "no run"]);
  const b = menu("Run B", choose).offer(names);
  const swap = element("button", { onclick: () => choosePair(pair.b.position, pair.a.position) }, "Swap");
  onPair(() => {
    [a.value, b.value] = [pair.a?.position ?? names.length, pair.b.position];
    swap.disabled = !pair.a;
  });
  return [letter("a"), a, letter("b"), b, swap];
}

for (const [name, build] of Object.entries(sections)) fill(document.getElementById(name), build());
if (data.runs) {
  if (data.runs.length > 1) fill(document.getElementById("pair"), pairMenus());
  await choosePair(data.opening.a, data.opening.b);
}
document.querySelector("main").ariaBusy = null;
