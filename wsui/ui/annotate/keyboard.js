// Shows a Screen's view and sends its actions. One action is in flight at a time, and the screen moves on only when the
// server has answered, so every answer is on the disk first. Users' text goes in through textContent alone.

const RESEND_MS = 2500;
const POLL_MS = 350;
const MOST_MATCHES = 40;
const WAKE = ".st-key-annotate-wake button";
const keyboards = new WeakMap();
// The action that the server has not confirmed. It outlives the screen, which a new session replaces.
let unconfirmed = null;

function element(tag, className, text) {
  return Object.assign(document.createElement(tag), { className, textContent: text ?? "" });
}

function folded(text) {
  return text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
}

class Keyboard {
  constructor(root) {
    this.root = root;
    this.part = (name) => root.querySelector(`.${name}`);
    this.selected = new Set();
    this.negated = false;
    this.highlighted = 0;
    this.onKey = (event) => this.key(event);
    this.onPointer = () => (this.tabbing = false);
    window.addEventListener("keydown", this.onKey, true);
    window.addEventListener("pointerdown", this.onPointer, true);
    this.part("skip").onclick = () => this.skip();
    this.part("remove").onclick = () => this.removeGold();
    this.part("undo").onclick = () => this.send({ kind: "undo" });
    this.part("negate").onclick = () => this.negate(!this.negated);
    this.part("all").onclick = () => this.selectRest();
    this.part("search").oninput = () => this.drawClasses(0);
    root.onclick = () => getSelection().isCollapsed && this.focus();
  }

  close() {
    window.removeEventListener("keydown", this.onKey, true);
    window.removeEventListener("pointerdown", this.onPointer, true);
    clearInterval(this.timer);
  }

  repeat(task, interval) {
    clearInterval(this.timer);
    if (task) this.timer = setInterval(task, interval);
  }

  show(view, post) {
    const previous = this.view;
    Object.assign(this, { view, post });
    if (previous?.serial !== view.serial) this.draw(view);
    if (!previous) this.begin();
    else if (previous.serial !== view.serial) unconfirmed = null;
    if (!this.waiting) this.repeat(view.polling && (() => post({ kind: "poll", at: Date.now() })), POLL_MS);
  }

  // After a lost session, an action is sent again if its items are still waiting on the screen.
  begin() {
    this.focus();
    const action = unconfirmed?.place === this.view.place && unconfirmed;
    unconfirmed = null;
    if (!action) return;
    const waiting = this.unmarked().map((place) => this.view.cards[place].id);
    if (action.ids?.every((id) => waiting.includes(id))) this.send(action);
    else this.part("note").textContent = "The connection was lost. Check your last answer under Review.";
  }

  draw(view) {
    this.waiting = false;
    this.selected.clear();
    this.part("search").value = "";
    this.root.dataset.serial = view.serial;
    for (const mode of ["grid", "review", "failed"]) this.root.classList.toggle(mode, view[mode]);
    this.root.classList.toggle("searching", !view.keys.length);
    this.part("negate").hidden = view.classes.length < 3;
    this.root.classList.toggle("finished", !view.cards.length);
    this.root.classList.remove("waiting");
    this.part("undo").disabled = !view.undoable;
    this.part("note").textContent = view.note + (this.missed ? " A key pressed while saving was not used." : "");
    this.missed = false;
    this.part("cards").replaceChildren(...view.cards.map((card, place) => this.card(card, place)));
    this.negate(false);
    this.drawSelection();
    this.drawClasses(0);
  }

  focus() {
    (this.view.keys.length ? this.root : this.part("search")).focus({ preventScroll: true });
  }

  card(card, place) {
    const box = element(this.view.grid ? "button" : "div", card.mark ? "card marked" : "card");
    box.dataset.id = card.id;
    const image = { src: card.image, alt: card.id };
    if (card.image) box.append(Object.assign(element("img", card.sharp ? "sharp" : ""), image));
    if (card.text) box.append(element("p", "text", card.text));
    if (card.fields.length) {
      const list = element("dl", "");
      for (const [name, value] of card.fields) list.append(element("dt", "", name), element("dd", "", value));
      box.append(list);
    }
    const bare = !card.image && !card.text && !card.fields.length;
    if (bare) box.append(element("p", "text remark", card.id));
    const caption = bare ? "The dataset has no text, image or features to show." : `id: ${card.id}`;
    if (!this.view.grid) box.append(element("p", "id", caption));
    for (const note of card.notes) box.append(element("p", "remark", note));
    if (card.mark) box.append(element("span", "mark", card.mark));
    if (this.view.grid) box.onclick = (event) => this.select(place, event.shiftKey);
    return box;
  }

  select(place, extend) {
    const from = extend ? (this.anchor ?? place) : place;
    const adding = extend || !this.selected.has(place);
    for (let each = Math.min(from, place); each <= Math.max(from, place); each++) {
      if (each < this.view.cards.length) this.selected[adding ? "add" : "delete"](each);
    }
    this.anchor = place;
    this.drawSelection();
  }

  selectRest() {
    this.selected = new Set(this.unmarked());
    this.drawSelection();
  }

  unmarked() {
    return this.view.cards.flatMap((card, place) => (card.mark ? [] : [place]));
  }

  // With nothing selected, a key labels the first item that is left.
  targets() {
    return this.selected.size ? [...this.selected] : this.unmarked().slice(0, 1);
  }

  drawSelection() {
    if (!this.view.grid) return;
    const targets = this.targets();
    [...this.part("cards").children].forEach((box, place) => {
      box.ariaPressed = this.selected.has(place);
      box.classList.toggle("target", targets.includes(place));
    });
  }

  // The classes that contain the typed text, accents aside: an exact match first, then those that start with it.
  matches() {
    const exact = this.part("search").value.trim().toLowerCase();
    const typed = folded(exact);
    const rank = (name) => (name === typed ? 0 : name.startsWith(typed) ? 1 : name.includes(typed) ? 2 : 3);
    const ranked = this.view.classes.map((name, label) => [name.toLowerCase() === exact ? -1 : rank(folded(name)), label]);
    return ranked.filter(([place]) => place < 3).sort((a, b) => a[0] - b[0]).map(([, label]) => label);
  }

  drawClasses(highlighted) {
    const all = this.matches();
    const labels = all.slice(0, MOST_MATCHES);
    const typed = this.part("search").value.trim();
    this.highlighted = typed ? Math.max(0, Math.min(highlighted, labels.length - 1)) : -1;
    const buttons = labels.map((label, place) => {
      const chosen = place === this.highlighted;
      const button = element("button", chosen ? "highlighted" : "");
      const key = this.view.keys[label] ?? (chosen ? "Enter" : "");
      if (key && key !== this.view.classes[label]) button.append(element("kbd", "", key));
      button.append(element("span", "name", this.view.classes[label]));
      button.onclick = () => this.answer(label);
      return button;
    });
    const rest = all.length ? `and ${all.length - labels.length} more` : "No class matches.";
    if (!all.length || all.length > labels.length) buttons.push(element("span", "more", rest));
    this.part("classes").replaceChildren(...buttons);
    buttons[this.highlighted]?.scrollIntoView({ block: "nearest" });
  }

  negate(on) {
    this.negated = on && !this.view.review;
    this.root.classList.toggle("negated", this.negated);
    this.part("negate").ariaPressed = this.negated;
  }

  answer(label) {
    if (label !== undefined) this.sendFor(this.targets(), { kind: this.negated ? "not" : "answer", label });
  }

  accept() {
    this.answer(this.view.cards[this.targets()[0]]?.suggested ?? undefined);
  }

  skip() {
    this.sendFor(this.targets(), { kind: "skip" });
  }

  removeGold() {
    this.sendFor(this.targets(), { kind: "remove" });
  }

  sendFor(places, action) {
    if (places.length) this.send({ ...action, ids: places.map((place) => this.view.cards[place].id) });
  }

  send(action) {
    if (this.waiting) return void (this.missed = true);
    this.waiting = true;
    this.root.classList.add("waiting");
    let attempt = 0;
    unconfirmed = { ...action, place: this.view.place };
    const post = () => {
      // The two take turns, as Streamlit drops a request that another follows at once.
      if (attempt++ % 2) document.querySelector(WAKE)?.click();
      else this.post({ ...action, serial: this.view.serial, attempt });
    };
    post();
    this.repeat(post, RESEND_MS);
  }

  key(event) {
    const path = event.composedPath();
    const inside = path.includes(this.root);
    this.tabbing ||= event.key === "Tab";
    const typing = path[0].closest?.("input:not([type=checkbox], [type=radio]), textarea, [role=dialog], [role=grid]");
    // Either all the keys work or none: none while the user types elsewhere, or tabs through the page.
    const elsewhere = !inside && (typing || (this.tabbing && path[0] !== document.body));
    if (elsewhere || !this.root.offsetParent || event.isComposing) return;
    const command = this.command(event, path[0].tagName === "BUTTON" && this.tabbing);
    if (!command) return void (!inside && /^.$/u.test(event.key) && !event.ctrlKey && !event.metaKey && this.focus());
    event.preventDefault();
    event.stopPropagation();
    if (!event.repeat) command();
    this.focus();
  }

  // On a button that was reached with Tab, space and Enter keep their usual meaning.
  command(event, onButton) {
    const key = event.key.toLowerCase();
    const typed = this.part("search").value;
    const undo = () => this.send({ kind: "undo" });
    if (event.ctrlKey || event.metaKey || event.altKey) {
      if (event.altKey || typed) return null;
      return { z: undo, a: this.view.grid && (() => this.selectRest()) }[key];
    }
    if (this.view.keys.includes(key)) return () => this.answer(this.view.keys.indexOf(key));
    if (onButton && (key === " " || key === "enter")) return null;
    if (typed) {
      return {
        enter: () => this.answer(this.matches()[this.highlighted]),
        arrowdown: () => this.drawClasses(this.highlighted + 1),
        arrowup: () => this.drawClasses(this.highlighted - 1),
      }[key];
    }
    const minusIsText = !this.view.keys.length && this.view.classes.some((name) => name.startsWith("-"));
    const always = {
      enter: () => this.accept(),
      arrowright: () => this.skip(),
      arrowleft: undo,
      delete: this.view.review && (() => this.removeGold()),
      "-": !minusIsText && (() => this.negate(!this.negated)),
      escape: () => (this.negate(false), this.selected.clear(), this.drawSelection()),
    };
    return { ...always, ...(this.view.keys.length ? { " ": always.arrowright, backspace: undo } : {}) }[key];
  }
}

export default function ({ parentElement, data, setStateValue }) {
  if (!keyboards.has(parentElement)) keyboards.set(parentElement, new Keyboard(parentElement.querySelector(".keyboard")));
  const keyboard = keyboards.get(parentElement);
  keyboard.show(data, (action) => setStateValue("action", action));
  return () => {
    keyboard.close();
    keyboards.delete(parentElement);
  };
}
