// A pane shows the chosen kernel's code for one target, under what the target tells of it.
"use strict";
/* global CodeMirror, Inquiry, drawFact, element, field, followCursor, readCode, state */
/* exported Pane */

/** @param {string} chosen @returns {Map<string, string>} the title of each view */
function listViews(chosen) {
    const views = new Map([["assembly", "Assembly"], ["sass", "Machine code (SASS)"], ["ir", "Final IR"], ["neutral", "Neutral IR"]]);
    for (const pass of state.server ? state.server.passes.split("\n").filter(Boolean) : [])
        views.set(`after ${pass}`, `IR after ${pass}`);
    return views.set(chosen, views.get(chosen) || `IR ${chosen}`);
}

/** @param {string} errors */
function withoutPrefix(errors) {
    return errors.replace(/^ferry: /gm, "").trim();
}

class Pane {
    /** @param {HTMLElement} parent @param {PaneChoice} choice */
    constructor(parent, choice) {
        const template = /** @type {HTMLTemplateElement} */ (element("#pane"));
        this.root = parent.appendChild(element(".pane", document.importNode(template.content, true)));
        for (const [value, title] of listViews(choice.view))
            field(".view", this.root).append(new Option(title, value, false, value === choice.view));
        field(".target", this.root).value = choice.target;
        field(".version", this.root).value = choice.isGeneral ? "general" : "specialized";
        this.editor = CodeMirror(element(".code", this.root), {
            mode: "device", readOnly: true, tabSize: 2, screenReaderLabel: "Device code",
            extraKeys: { Tab: false, "Shift-Tab": false },
        });
        this.inquiry = new Inquiry("/show");
        /** @type {Code | null} */
        this.code = null;
        /** @type {Fact[]} */
        this.facts = [];
        /** @type {Row[]} */
        this.rows = [];
        /** The rows in the editor, with the gaps of a comparison. */
        this.shownRows = this.rows;
        followCursor(this.editor, (row) => (this.shownRows[row] || { line: 0 }).line);
        new ResizeObserver(() => this.editor.refresh()).observe(element(".code", this.root));
    }

    /** @returns {PaneChoice} */
    choice() {
        return {
            target: field(".target", this.root).value,
            view: field(".view", this.root).value,
            isGeneral: field(".version", this.root).value === "general",
        };
    }

    /** @param {Code | null} code */
    take(code) {
        this.code = code;
        Object.assign(this, readCode(code ? code.output : "", state.name));
        element(".errors", this.root).textContent = code ? withoutPrefix(code.errors) : "";
        element(".obstacle", this.root).textContent = code && code.obstacle
            ? `This kernel was not widened, because ${withoutPrefix(code.obstacle)}. Here it is at its usual width.` : "";
    }

    /** @param {Row[]} rows @param {Fact[]} others to compare the facts with */
    draw(rows, others = []) {
        const { left, top } = this.editor.getScrollInfo();
        const text = rows.map((row) => row.text).join("\n");
        this.shownRows = rows;
        if (text !== this.editor.getValue()) {
            this.editor.setValue(text);
            this.editor.scrollTo(left, top);
        }
        element(".facts", this.root).replaceChildren(...this.facts.map((fact) =>
            drawFact(fact, others.find(({ label }) => label === fact.label))));
    }
}
