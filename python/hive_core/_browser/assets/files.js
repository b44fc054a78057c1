// Opening records, and saving or sharing the game.

import { ask, download, sentence, showError } from "./forms.js";
import { byId } from "./shared.js";

export class Files {
  #server;
  #library;
  #say;
  #form = byId("open-form");

  constructor(server, library, say) {
    this.#server = server;
    this.#library = library;
    this.#say = say;
    this.#wireOpening();
    this.#wireSharing();
  }

  #wireOpening() {
    byId("open").onclick = () => this.#offer();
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

  async #open(blob) {
    const { answer, error } = await this.#server.open(blob);
    if (error) return this.#offer(error);
    byId("open-dialog").close();
    byId("record").value = "";
    scrollTo(0, 0);
    if (answer.shelf) this.#library.show(answer.shelf);
    else this.#say("Game opened", { canUndo: true });
  }

  #offer(error) {
    showError(this.#form, error);
    if (!byId("open-dialog").open) byId("open-dialog").showModal();
  }

  async #writeBack(anyway) {
    const { answer, error } = await this.#server.games({ do: "write", anyway });
    showError(byId("share-dialog"), error);
    if (error) return;
    if (answer.changed) {
      const question = `${answer.changed}. Save into it anyway? If this game was changed there too, both versions are kept.`;
      if (await ask(question, "Save")) await this.#writeBack(true);
      return;
    }
    byId("share-dialog").close();
    this.#say(`Saved to ${this.#server.view.file}`);
  }

  #wireSharing() {
    byId("share").onclick = async () => {
      for (const color of ["white", "black"]) {
        byId(`${color}-player`).value = this.#server.view.names[color];
      }
      const { file } = this.#server.view;
      byId("write").hidden = !file;
      byId("write").textContent = `Save to ${file}`;
      showError(byId("share-dialog"), "");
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
      if (byId("pgn-text").value) download(byId("pgn-text").value, this.#server.view.title, "pgn");
    };
    byId("save-page").onclick = async () => {
      const { answer, error } = await this.#server.games({ do: "page" });
      showError(byId("share-dialog"), error);
      if (answer) download(answer.page, this.#server.view.title, "html");
    };
    byId("write").onclick = () => this.#writeBack(false);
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
