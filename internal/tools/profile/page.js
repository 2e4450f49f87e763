"use strict";

const byId = (id) => document.getElementById(id);

for (const button of document.querySelectorAll("button.more")) {
  button.onclick = () => {
    for (const row of button.parentNode.querySelectorAll("tr[hidden]")) row.hidden = false;
    button.remove();
  };
}

const words = {
  messages: (n) => n.toLocaleString("en") + (n === 1 ? " message" : " messages"),
  bytes(n) {
    const power = Math.min(Math.floor(Math.log2(n || 1) / 10), 5);
    return +(n / 1024 ** power).toPrecision(3) + " " + ["B", "KiB", "MiB", "GiB", "TiB", "PiB"][power];
  },
};

// The colours run from little to much, and away from that of the page.
const ramp = matchMedia("(prefers-color-scheme: dark)").matches
  ? [[44, 68, 128], [46, 118, 186], [80, 186, 200], [214, 242, 200]]
  : [[170, 222, 206], [65, 170, 196], [34, 94, 168], [30, 28, 104]];

function colour(level) {
  const place = level * (ramp.length - 1), low = Math.min(Math.floor(place), ramp.length - 2);
  return `rgb(${ramp[low].map((part, i) => Math.round(part + (ramp[low + 1][i] - part) * (place - low)))})`;
}

// The scale is logarithmic, since a few links often carry a hundred times what the rest do.
function draw(map, canvas, measure) {
  const values = map[measure], used = values.filter((value) => value > 0);
  const most = used.reduce((a, b) => Math.max(a, b), 1);
  const least = Math.max(used.reduce((a, b) => Math.min(a, b), Math.ceil(most / 10)), Math.ceil(most / 1000));
  const pixels = Math.ceil(768 / map.side), gap = map.side <= 64 ? Math.ceil(pixels / 48) : 0;
  canvas.width = canvas.height = pixels * map.side;
  const pen = canvas.getContext("2d");
  values.forEach((value, cell) => {
    if (value === 0) return;
    pen.fillStyle = colour(most > least ? Math.log(Math.max(value / least, 1)) / Math.log(most / least) : 1);
    pen.fillRect((cell % map.side) * pixels + gap, Math.floor(cell / map.side) * pixels + gap, pixels - 2 * gap, pixels - 2 * gap);
  });
  byId("least").textContent = "≤ " + words[measure](least);
  byId("most").textContent = words[measure](most);
}

function label(map) {
  const step = 2 ** Math.max(Math.ceil(Math.log2(map.ranks / 8)), 0);
  for (let rank = 0; rank < map.ranks; rank += step) {
    for (const [axis, edge] of [["to", "left"], ["from", "top"]]) {
      const tick = byId(axis).appendChild(document.createElement("span"));
      tick.textContent = rank;
      tick.style[edge] = (100 * (rank + 0.5)) / (map.side * map.block) + "%";
    }
  }
}

function describe(map, canvas, event) {
  const index = (offset) => Math.max(Math.min(Math.floor((offset / canvas.clientWidth) * map.side), map.side - 1), 0);
  const ranks = (i) => (map.block === 1 ? `rank ${i}` : `ranks ${i * map.block}-${Math.min((i + 1) * map.block, map.ranks) - 1}`);
  const from = index(event.offsetY), to = index(event.offsetX), cell = from * map.side + to;
  byId("cell").textContent = `From ${ranks(from)} to ${ranks(to)}: ${words.bytes(map.bytes[cell])} in ${words.messages(map.messages[cell])}`;
}

if (byId("map")) {
  const map = JSON.parse(byId("map").textContent), canvas = document.querySelector("canvas");
  const buttons = document.querySelectorAll(".switch button");
  for (const button of buttons) {
    button.onclick = () => {
      for (const other of buttons) other.setAttribute("aria-pressed", other === button);
      draw(map, canvas, button.value);
    };
  }
  canvas.onpointermove = (event) => describe(map, canvas, event);
  document.querySelector(".ramp i").style.background = `linear-gradient(to right, ${ramp.map((c) => `rgb(${c})`)})`;
  label(map);
  draw(map, canvas, "bytes");
}
