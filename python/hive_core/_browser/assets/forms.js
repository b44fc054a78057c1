// What the forms have in common.

import { byId } from "./shared.js";

/** Capitalises a message from the core, unless it begins with a piece's name. */
export function sentence(text) {
  return /^[wb][A-Z]/.test(text) ? text : text.charAt(0).toUpperCase() + text.slice(1);
}

export function showError(form, error = "") {
  form.querySelector(".error").textContent = sentence(error);
}

export function showGameType(form, gameType) {
  const letters = gameType.split("+")[1] ?? "";
  for (const box of form.elements.bug) box.checked = letters.includes(box.value);
}

export function gameTypeIn(form) {
  const letters = new FormData(form).getAll("bug").join("");
  return letters ? `Base+${letters}` : "Base";
}

/** Asks before something that is hard to take back, and resolves to whether the user agreed. */
export function ask(question, verb) {
  const dialog = byId("question-dialog");
  byId("question").textContent = sentence(question);
  byId("agree").textContent = verb;
  byId("agree").onclick = () => dialog.close("yes");
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.returnValue === "yes")));
}

/** Hands a file to the browser to save, under a name made from a title. */
export function download(contents, title, extension) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([contents]));
  link.download = `${title.replace(/[^\p{L}\p{N}]+/gu, "-").slice(0, 80)}.${extension}`;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
