// What the forms have in common.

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
