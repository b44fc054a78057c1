// Opening and downloading records, and resuming the work that the server has saved.

import { sentence, showError } from "./forms.js";
import { add, byId } from "./shared.js";

export class Files {
  #server;
  #onOpened;
  #form = byId("open-form");

  constructor(server, onOpened) {
    this.#server = server;
    this.#onOpened = onOpened;
    this.#wireOpening();
    this.#wireSharing();
    this.#offerLatest();
  }

  /** Offers the latest saved work, until the user does anything else. */
  async #offerLatest() {
    const offer = byId("offer");
    let isWanted = true;
    const dismiss = ({ target, key }) => {
      if (offer.contains(target) || key === "Tab" || key === "Shift") return;
      isWanted = false;
      offer.hidden = true;
    };
    for (const name of ["pointerdown", "keydown"]) addEventListener(name, dismiss, true);
    const latest = (await this.#server.saved()).answer?.saved.find(({ name }) => name);
    if (!latest || !isWanted) return;
    offer.firstChild.textContent = `${latest.title} \u00b7 ${latest.facts}`;
    offer.hidden = false;
    offer.onclick = () => (offer.hidden = true);
    byId("resume").onclick = () => this.#resume(latest.name);
    byId("all-saved").onclick = () => this.#offerSaved();
  }

  async #offerSaved(error) {
    const reply = await this.#server.saved();
    this.#offer({ error: error ?? reply.error, ...reply.answer });
  }

  async #resume(name) {
    const { error } = await this.#server.saved(name);
    if (error) this.#offerSaved(error);
    else this.#close();
  }

  #wireOpening() {
    byId("open").onclick = () => this.#offerSaved();
    byId("choose-file").onclick = () => byId("file").click();
    byId("file").onchange = async ({ target }) => {
      if (target.files.length) await this.#open(target.files[0]);
      target.value = "";
    };
    this.#form.onsubmit = (event) => {
      event.preventDefault();
      this.#open(new Blob([byId("record").value]));
    };
    addEventListener("paste", ({ target, clipboardData }) => {
      if (target.closest?.("textarea, dialog")) return;
      byId("record").value = clipboardData.getData("text");
      this.#open(clipboardData.files[0] ?? new Blob([byId("record").value]));
    });
    addEventListener("dragover", (event) => {
      if (event.dataTransfer.types.includes("Files")) event.preventDefault();
    });
    addEventListener("drop", (event) => {
      if (!event.dataTransfer.files.length) return;
      event.preventDefault();
      this.#open(event.dataTransfer.files[0]);
    });
  }

  async #open(blob, number) {
    const { answer, error } = await this.#server.open(blob, number);
    if (error || answer.games) return this.#offer({ error, blob, ...answer });
    this.#close();
  }

  #close() {
    byId("open-dialog").close();
    byId("record").value = "";
    scrollTo(0, 0);
    if (this.#server.view.mode !== "setup") this.#onOpened();
  }

  /** Shows the dialog, with an error, the games of a file to choose from, or the saved work. */
  #offer({ error, blob, games = [], most, saved = [] }) {
    showError(this.#form, error);
    const count = games.length === most ? `its first ${most}` : `its ${games.length}`;
    const heading = games.length ? `Choose one of ${count} games:` : "";
    byId("games-heading").textContent = saved.length ? "Or resume your saved work:" : heading;
    byId("record").hidden = byId("open-text").hidden = games.length > 0;
    byId("games").replaceChildren();
    [...games, ...saved].forEach((game, index) => {
      const button = add(byId("games"), "button");
      add(button, "strong", game.title ?? "Can't be read");
      add(button, "span", game.facts ?? game.error);
      Object.assign(button, { type: "button", disabled: "error" in game });
      button.onclick = () => (game.name ? this.#resume(game.name) : this.#open(blob, index + 1));
    });
    if (!byId("open-dialog").open) byId("open-dialog").showModal();
  }

  #wireSharing() {
    byId("share").onclick = async () => {
      for (const color of ["white", "black"]) {
        byId(`${color}-player`).value = this.#server.view.names[color];
      }
      await this.#export();
      if (!byId("share-dialog").open) byId("share-dialog").showModal();
      byId("save").focus();
    };
    for (const color of ["white", "black"]) {
      byId(`${color}-player`).oninput = ({ target }) => {
        this.#server.send({ do: "name", color, text: target.value });
        this.#export();
      };
    }
    for (const button of document.querySelectorAll("[data-copy]")) {
      const label = button.textContent;
      button.onclick = async () => {
        const field = byId(`${button.dataset.copy}-text`);
        // The text is selected first, so that it can be copied by hand if the browser refuses.
        field.select();
        const written = navigator.clipboard.writeText(field.value);
        button.textContent = await written.then(() => "Copied", () => "Press Ctrl-C");
        setTimeout(() => (button.textContent = label), 1500);
      };
    }
    byId("save").onclick = async () => {
      await this.#export();
      if (!byId("pgn-text").value) return;
      const link = document.createElement("a");
      link.href = URL.createObjectURL(new Blob([byId("pgn-text").value]));
      const name = this.#server.view.title.replace(/[^\p{L}\p{N}]+/gu, "-");
      link.download = `${name.slice(0, 80)}.pgn`;
      link.click();
      setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
    };
  }

  async #export() {
    const { answer, error } = await this.#server.send({ do: "export" });
    for (const button of document.querySelectorAll("[data-copy]")) {
      const form = answer?.[button.dataset.copy] ?? { error };
      const field = byId(`${button.dataset.copy}-text`);
      field.value = form.text ?? "";
      field.placeholder = field.title = sentence(form.error ?? "");
      button.disabled = !form.text;
    }
  }
}
