// Edits the source, shows messages under its lines, and notices when the file itself changes.
"use strict";
/* global CodeMirror, download, element, findDiagnostics, followCursor, make, post, state */
/* exported checkFile, drawDiagnostics, drawSourceBar, openSource, source, withPlainLineEnds */

/**
 * The editor has no other line ends.
 * @param {string} text
 */
function withPlainLineEnds(text) {
    return text.replace(/\r\n?/g, "\n");
}

/**
 * Tab indents, unless it comes right after Escape.
 * @param {Editor} editor
 */
function handleTabs(editor) {
    let isLeaving = false;
    editor.on("keydown", (_, event) => {
        if (event.key === "Tab" && (isLeaving || !state.server)) {
            Object.assign(event, { codemirrorIgnore: true });
        } else if (event.key === "Tab") {
            event.preventDefault();
            editor.execCommand(event.shiftKey ? "indentLess" : editor.somethingSelected() ? "indentMore" : "insertSoftTab");
        }
        isLeaving = event.key === "Escape" || (isLeaving && event.key === "Shift");
    });
}

const source = {
    editor: /** @type {Editor} */ ({}),
    /** The file's text when the edits started, and its text now. */
    base: "",
    onDisk: "",
    /** @type {{clear(): void}[]} */
    widgets: [],
    text: () => source.editor.getValue(),
    isEdited: () => source.text() !== source.base,
};

function drawSourceBar() {
    element("#edited").hidden = element("#revert").hidden = !source.isEdited();
    element("#conflict").hidden = source.onDisk === source.base;
}

/** Ctrl+Z brings the edits back. */
function revertSource() {
    const { top } = source.editor.getScrollInfo();
    source.base = source.onDisk;
    source.editor.setValue(source.onDisk);
    source.editor.scrollTo(null, top);
}

/**
 * The editor follows the file, unless that would lose edits.
 * @param {string} text
 */
function takeFile(text) {
    source.onDisk = withPlainLineEnds(text);
    if (source.onDisk === source.text())
        source.base = source.onDisk;
    else if (!source.isEdited())
        revertSource();
    drawSourceBar();
}

async function checkFile() {
    const answer = await post("/file", {}).then((response) => response.json()).catch(() => ({}));
    if ("source" in answer)
        takeFile(answer.source);
}

/** @param {string} errors */
function drawDiagnostics(errors) {
    const unique = new Map(findDiagnostics(errors, state.name).map((each) => [`${each.line} ${each.text}`, each]));
    source.editor.operation(() => {
        source.widgets.forEach((widget) => widget.clear());
        source.widgets = [...unique.values()].map(({ line, text, isWarning }) => source.editor.addLineWidget(
            Math.max(Math.min(line, source.editor.lineCount()) - 1, 0),
            make("div", isWarning ? "diagnostic warning" : "diagnostic", text)));
    });
}

/** Messages make the editor smaller, and must not hide the line that is being typed. */
function fitSource() {
    source.editor.refresh();
    if (source.editor.hasFocus())
        source.editor.scrollIntoView(source.editor.getCursor(), 60);
}

/** @param {string} text @param {string} base */
function openSource(text, base) {
    source.base = base;
    source.editor = CodeMirror(element("#source"), {
        value: text, mode: state.editorMode, lineNumbers: true, indentUnit: 4, readOnly: !state.server,
        screenReaderLabel: "Source. To leave it, press Escape and then Tab.",
    });
    takeFile(state.source);
    handleTabs(source.editor);
    followCursor(source.editor, (row) => row + 1);
    new ResizeObserver(fitSource).observe(element("#source"));
    element("#revert").addEventListener("click", revertSource);
    element("#download").addEventListener("click", () => download(state.name, source.text(), "application/octet-stream"));
}
