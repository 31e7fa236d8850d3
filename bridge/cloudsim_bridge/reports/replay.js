"use strict";
const COLOURS = { migration: "#0072b2", overload: "#c1121f", refusal: "#e69f00", failure: "#222" };
const MOST_LISTED = 40;
const element = (id) => document.getElementById(id);
const runs = JSON.parse(element("runs").textContent);
const stepS = Math.min(...runs.map((run) => run.step_s));
const [slider, follow, fill] = ["time", "guest", "fill"].map(element);

function rowsOf(columns) {
  const names = Object.keys(columns ?? {});
  const row = (_, at) => Object.fromEntries(names.map((name) => [name, columns[name][at]]));
  return names.length ? columns[names[0]].map(row) : [];
}

function clock(seconds) {
  if (stepS < 1) return `${seconds.toFixed(2)} s`;
  const whole = Math.round(seconds);
  const two = (part) => String(Math.floor(part)).padStart(2, "0");
  return `${two(whole / 3600)}:${two((whole / 60) % 60)}:${two(whole % 60)}`;
}

function list(parent, items) {
  const shown = items.slice(0, MOST_LISTED);
  if (items.length > shown.length) shown.push({ text: `and ${items.length - shown.length} more` });
  parent.replaceChildren(
    ...shown.map(({ text, kind, guest }) => {
      const item = Object.assign(document.createElement("li"), { textContent: text });
      if (kind) item.className = kind;
      if (guest != null) item.dataset.guest = guest;
      return item;
    }),
  );
}

class Panel {
  constructor(run, section) {
    Object.assign(this, { run, section, canvas: section.querySelector("canvas"), blocks: [] });
    this.stays = rowsOf(run.stays).sort((a, b) => a.guest - b.guest || a.start_s - b.start_s);
    this.events = rowsOf(run.events).sort((a, b) => a.start_s - b.start_s);
    this.facts = new Map(rowsOf(run.facts).map((row) => [row.guest, row]));
    this.demands = new Map(); // by step, and then by guest
    run.demands?.guest.forEach((guest, at) => {
      const step = Math.round(run.demands.start_s[at] / run.step_s);
      if (!this.demands.has(step)) this.demands.set(step, new Map());
      this.demands.get(step).set(guest, run.demands.mips[at]);
    });
    const key = (row) => `${row.group} ${Math.round(row.start_s / run.step_s)}`;
    this.readings = new Map(rowsOf(run.readings).map((row) => [key(row), row.text]));
    this.kinds = Object.keys(COLOURS).filter(
      (kind) => kind !== "failure" || this.events.some((event) => event.kind === kind),
    );
    const used = [...this.stays, ...this.events].flatMap((each) => [each.host, each.other]);
    this.hosts = [...new Set(used)].filter((host) => host != null).sort((a, b) => a - b);
    this.canvas.onclick = ({ offsetX: x, offsetY: y }) => {
      const inside = (b) => b.x <= x && x <= b.x + b.width && b.y <= y && y <= b.y + b.height;
      choose(this.blocks.findLast(inside)?.guest);
    };
    section.querySelector(".events").onclick = ({ target }) => choose(target.dataset.guest);
  }

  draw(nowS, chosen) {
    const { run } = this;
    const present = this.stays.filter((stay) => stay.start_s <= nowS && nowS < stay.end_s);
    const events = this.events.filter(
      (each) => each.start_s < nowS + stepS && (each.end_s > nowS || each.start_s >= nowS),
    );
    const { pen, boxes } = this.drawHosts(nowS);
    this.drawGuests(pen, boxes, present, nowS, chosen);
    events.forEach((event) => this.drawEvent(pen, boxes, event));
    const count = (kind) => `${kind}s ${events.filter((each) => each.kind === kind).length}`;
    const on = new Set(present.map((stay) => stay.host)).size;
    this.section.querySelector(".counts").textContent = [
      `${present.length} ${run.guest_word}s on ${on} of ${Object.keys(run.capacities).length} ${run.host_word}s`,
      ...(run.events ? this.kinds.map(count) : []),
    ].join(" · ");
    list(this.section.querySelector(".events"), events.map((event) => this.described(event)));
    this.listHistory(chosen);
  }

  /** The boxes shrink as they grow in number, so that all of them fit on a screen. */
  drawHosts(nowS) {
    const { canvas, hosts, run } = this;
    const total = canvas.clientWidth;
    const wanted = Math.sqrt((total * 480) / 2.6 / Math.max(hosts.length, 1));
    const columns = Math.max(1, Math.floor(total / Math.min(Math.max(wanted, 9), 64)));
    const [width, named] = [total / columns, total / columns >= 22];
    const height = 2.6 * width;
    canvas.width = total * devicePixelRatio;
    const titled = run.groups.length > 0;
    let bottom = 0;
    const bands = (titled ? run.groups : [""]).map((name, group) => {
      const own = hosts.filter((host) => !titled || run.group_of[host] === group);
      const top = bottom + (titled ? 22 : 0);
      bottom = top + Math.ceil(own.length / columns) * height;
      const reading = this.readings.get(`${group} ${Math.floor(nowS / run.step_s)}`) ?? "";
      return { own, top, title: `${name}: ${reading}` };
    });
    canvas.height = Math.max(bottom, 1) * devicePixelRatio;
    const pen = canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    if (titled) {
      pen.font = "bold 13px system-ui";
      bands.forEach(({ title, top }) => pen.fillText(title, 2, top - 5));
      canvas.ariaLabel = bands.map(({ title }) => title).join("; ");
    }
    Object.assign(pen, { font: "10px system-ui", textAlign: "center" });
    const boxes = new Map();
    const places = bands.flatMap(({ own, top }) => own.map((host, at) => [host, at, top]));
    places.forEach(([host, at, top]) => {
      const [x, y] = [(at % columns) * width + 2, top + Math.floor(at / columns) * height + 2];
      const box = { x, y, width: width - 4, height: height - (named ? 17 : 4), filled: 0 };
      boxes.set(host, box);
      pen.fillStyle = "#eee";
      pen.fillRect(x, y, box.width, box.height);
      pen.fillStyle = "#555";
      if (named) pen.fillText(host, x + box.width / 2, y + box.height + 11);
    });
    return { pen, boxes };
  }

  drawGuests(pen, boxes, present, nowS, chosen) {
    const { run } = this;
    const demands = fill.selectedIndex ? this.demands.get(Math.floor(nowS / run.step_s)) : null;
    const share = ({ guest, host, size }) =>
      demands ? (demands.get(guest) ?? 0) / run.speeds[host] : size / run.capacities[host];
    const totals = new Map();
    present.forEach((stay) => totals.set(stay.host, (totals.get(stay.host) ?? 0) + share(stay)));
    this.blocks = present.map((stay) => {
      const box = boxes.get(stay.host);
      const height = (box.height * share(stay)) / Math.max(totals.get(stay.host), 1);
      box.filled += height;
      const block = { ...box, y: box.y + box.height - box.filled, height, guest: stay.guest };
      pen.fillStyle = stay.guest === chosen ? "#000" : `hsl(${(stay.guest * 137.5) % 360} 45% 68%)`;
      pen.fillRect(block.x, block.y, block.width, Math.max(height - 0.5, 0.7));
      return block;
    });
  }

  drawEvent(pen, boxes, { kind, host, other }) {
    const [box, target] = [boxes.get(host ?? other), boxes.get(other)];
    if (!box) return;
    Object.assign(pen, { strokeStyle: COLOURS[kind], fillStyle: COLOURS[kind] });
    pen.lineWidth = kind === "overload" ? 2.5 : 1.2;
    if (kind === "overload") return pen.strokeRect(box.x, box.y, box.width, box.height);
    if (kind === "failure") return pen.fillRect(box.x, box.y, box.width, box.height);
    const middle = (each) => [each.x + each.width / 2, each.y + each.height / 3];
    let [[x, y], angle] = [[box.x + box.width / 2, box.y + 1], -Math.PI / 2];
    if (kind === "migration") {
      const [fromX, fromY] = middle(box);
      [x, y] = middle(target);
      const bend = [(x + fromX) / 2 + (y - fromY) / 6, (y + fromY) / 2 + (fromX - x) / 12];
      pen.beginPath();
      pen.moveTo(fromX, fromY);
      pen.quadraticCurveTo(...bend, x, y);
      pen.stroke();
      angle = Math.atan2(y - bend[1], x - bend[0]);
    }
    pen.beginPath();
    pen.moveTo(x, y);
    for (const turn of [-0.5, 0.5]) {
      pen.lineTo(x - 9 * Math.cos(angle + turn), y - 9 * Math.sin(angle + turn));
    }
    pen.fill();
  }

  described({ kind, host, other, guest, note }) {
    const who = `${this.run.guest_word} ${guest}`;
    const where = (number) => (number == null ? "none" : `${this.run.host_word} ${number}`);
    const texts = {
      migration: `${who} moves from ${where(host)} to ${where(other)} (${note})`,
      overload: `${where(host)} is overloaded for ${note}`,
      failure: `${where(host)} is down (${note})`,
      refusal: `${who} is refused ${where(host)} (${note}), and gets ${where(other)}`,
    };
    return { text: texts[kind], kind, guest };
  }

  listHistory(chosen) {
    const { run } = this;
    const stays = this.stays.filter((stay) => stay.guest === chosen);
    const suffers = (event) =>
      stays.some(
        (s) =>
          s.host === event.host &&
          (event.kind === "failure"
            ? s.end_s === event.start_s
            : event.kind === "overload" && s.start_s < event.end_s && event.start_s < s.end_s),
      );
    const events = this.events.filter((e) => chosen != null && (e.guest === chosen || suffers(e)));
    const story = [
      ...stays.map((s) => [s.start_s, { text: `on ${run.host_word} ${s.host} until ${clock(s.end_s)}` }]),
      ...events.map((event) => [event.start_s, { ...this.described(event), guest: null }]),
    ].sort(([a], [b]) => a - b);
    const facts = Object.entries(this.facts.get(chosen) ?? {})
      .filter(([name, value]) => name !== "guest" && value != null)
      .map(([name, value]) => `${name} ${typeof value === "number" ? +value.toFixed(2) : value}`);
    const demands = [...this.demands.values()].flatMap((each) => each.get(chosen) ?? []);
    this.section.querySelector(".chosen").textContent =
      chosen == null ? "" : `${run.guest_word} ${chosen}${facts.length ? "" : " is not in this run"}`;
    list(this.section.querySelector(".history"), [
      ...(facts.length ? [{ text: facts.join(", ") }] : []),
      ...(demands.length ? [{ text: `demand (MIPS): ${demands.join(", ")}` }] : []),
      ...story.map(([timeS, item]) => ({ ...item, text: `${clock(timeS)} ${item.text}` })),
    ]);
  }
}

const panels = runs.map((run, at) => new Panel(run, document.querySelectorAll("section")[at]));

function draw() {
  const nowS = slider.value * stepS;
  element("clock").textContent = clock(nowS);
  panels.forEach((panel) => panel.draw(nowS, follow.value === "" ? null : +follow.value));
}

function choose(guest) {
  follow.value = guest ?? "";
  draw();
}

let timer = null;
element("play").onclick = () => {
  const advance = () => {
    slider.value = (+slider.value + 1) % (+slider.max + 1);
    draw();
  };
  timer = timer ? clearInterval(timer) : setInterval(advance, 200);
  element("play").textContent = timer ? "Pause" : "Play";
};
slider.max = Math.max(Math.ceil(Math.max(...runs.map((run) => run.end_s)) / stepS - 1e-9) - 1, 0);
fill.parentElement.hidden = !runs.every((run) => run.demands);
slider.oninput = follow.oninput = fill.oninput = window.onresize = draw;
draw();
