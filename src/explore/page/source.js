// Edits the source, shows messages under its lines, and notices when the file itself changes.
"use strict";
/* global CodeMirror, download, element, findDiagnostics, followCursor, make, post, state */
/* exported checkFile, drawDiagnostics, drawSourceBar, editedFile, openSource, plainText, source */

/**
 * The editor has no byte order mark, and only one kind of line end.
 * @param {string} text
 */
function plainText(text) {
    return text.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");
}

/** @returns {SourceFile} the editor's text, in the form that the file has */
function editedFile() {
    const { source: text, isLatin1 } = source.file;
    const [lineEnd] = /\r\n?|\n/.exec(text) || ["\n"];
    return { source: (text.startsWith("\uFEFF") ? "\uFEFF" : "") + source.text().replace(/\n/g, lineEnd), isLatin1 };
}

/**
 * The server's to_latin1() does the same.
 * @param {SourceFile} file
 */
function fileBytes({ source: text, isLatin1 }) {
    const encoder = new TextEncoder();
    return new Uint8Array([...text].flatMap((letter) =>
        isLatin1 && letter <= "\xFF" ? letter.charCodeAt(0) : [...encoder.encode(letter)]));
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
    file: /** @type {SourceFile} */ (state),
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
 * @param {SourceFile} file
 */
function takeFile(file) {
    source.file = file;
    source.onDisk = plainText(file.source);
    if (source.onDisk === source.text())
        source.base = source.onDisk;
    else if (!source.isEdited())
        revertSource();
    drawSourceBar();
}

async function checkFile() {
    const answer = await post("/file", {}).then((response) => response.json()).catch(() => ({}));
    if ("source" in answer)
        takeFile(answer);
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
    takeFile(state);
    handleTabs(source.editor);
    followCursor(source.editor, (row) => row + 1);
    new ResizeObserver(fitSource).observe(element("#source"));
    element("#revert").addEventListener("click", revertSource);
    element("#download").addEventListener("click", () => download(state.name, fileBytes(editedFile()), "application/octet-stream"));
}
