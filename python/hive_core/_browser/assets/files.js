// Opening records and saving them. The browser reads and writes the files, never the server.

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
  }

  #wireOpening() {
    byId("open").onclick = () => this.#offer({});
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
    byId("open-dialog").close();
    byId("record").value = "";
    scrollTo(0, 0);
    this.#onOpened();
  }

  /** Shows the dialog, with an error or with the games of a file to choose from. */
  #offer({ error, blob, games = [], most }) {
    showError(this.#form, error);
    const count = games.length === most ? `its first ${most}` : `its ${games.length}`;
    byId("games-heading").textContent = games.length ? `Choose one of ${count} games:` : "";
    byId("record").hidden = byId("open-text").hidden = games.length > 0;
    byId("games").replaceChildren();
    games.forEach((game, index) => {
      const button = add(byId("games"), "button");
      add(button, "strong", game.title ?? "Can't be read");
      add(button, "span", game.facts ?? game.error);
      Object.assign(button, { type: "button", disabled: "error" in game });
      button.onclick = () => this.#open(blob, index + 1);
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
