// The marking page's keys. Without them it is an ordinary form.
const form = document.getElementById("mark");
const { score, comment } = form.elements;
const ticks = [...form.querySelectorAll("[name=tick]")];
const { start, most } = form.dataset;
const entered = () => new URLSearchParams(new FormData(form)).toString();
const saved = "unsaved" in form.dataset ? null : entered();
const state = document.getElementById("state");
const asSaved = state && { textContent: state.textContent, className: state.className };
const unsaved = { textContent: "Yours, not saved", className: "pill partly" };
let leaving = false;

if (!ticks.length && matchMedia("(hover: hover)").matches) score.focus({ preventScroll: true });
if (document.activeElement === score) score.select();

function show() {
  const ticked = ticks.filter((tick) => tick.checked);
  const sum = ticked.reduce((total, tick) => total + Number(tick.dataset.points), Number(start));
  const total = Number(Math.min(most, Math.max(0, sum)).toFixed(4));
  document.getElementById("total").textContent = score.value.trim() || (ticked.length ? total : "–");
  if (state) Object.assign(state, entered() === saved ? asSaved : unsaved);
}

form.addEventListener("input", ({ target }) => {
  if (target.name === "tick" && target.checked) {
    for (const tick of ticks) if ((tick.value === "0") !== (target.value === "0")) tick.checked = false;
  }
  show();
});

form.addEventListener("click", ({ target }) => {
  const text = target.closest("[data-comment]")?.dataset.comment;
  if (text) comment.value = comment.value.includes(text) ? comment.value : `${comment.value} ${text}`.trim();
  if (text) show();
});

form.addEventListener("submit", (event) => {
  if (leaving) event.preventDefault();
  leaving = true;
});
addEventListener("pageshow", () => ((leaving = false), show()));
addEventListener("beforeunload", (event) => !leaving && entered() !== saved && event.preventDefault());

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.altKey || event.isComposing) return;
  if (key === "Escape") return target.blur();
  if (key === "Enter") {
    if (event.shiftKey || target.matches("a, summary, button")) return;
    event.preventDefault();
    return event.repeat || leaving ? undefined : form.requestSubmit();
  }
  // A score holds no letters, so the other keys still work while it is being typed.
  const isAway = key.startsWith("Arrow") && !score.value;
  const isText = target === comment || (target === score && !/^[a-z]$/i.test(key) && !isAway);
  if (isText || leaving || event.ctrlKey || event.metaKey) return;
  // Some keyboards give digits only with Shift.
  const pressed = /^Digit\d$/.test(event.code) ? event.code[5] : key.toLowerCase();
  const control = [...document.querySelectorAll("[data-key]")].find((node) => node.dataset.key === pressed);
  if (!control) return;
  event.preventDefault();
  if (control === score) score.select();
  else if (control === comment) comment.focus();
  else if (!event.repeat) control.click();
});
