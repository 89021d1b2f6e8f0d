// Gives a line of the source and its device code one color, and follows clicks from one to the other.
"use strict";
/* global isComparing, source, visiblePanes */
/* exported followCursor, paintAll, reveal */

const TINTS = 8;

let linkedLine = 0;

/** @param {Editor} editor @param {Pick<Row, "line" | "mark">[]} rows @param {boolean} hasTints */
function paint(editor, rows, hasTints) {
    editor.operation(() => {
        for (let index = 0; index < editor.lineCount(); index++) {
            const { line, mark } = rows[index] || { line: 0 };
            const names = [mark, hasTints && line && `tint${line % TINTS}`, line && line === linkedLine && "linked"];
            editor.removeLineClass(index, "background");
            if (names.some(Boolean))
                editor.addLineClass(index, "background", names.filter(Boolean).join(" "));
        }
    });
}

/** In a comparison, the colors of the panes tell the differences instead. */
function paintAll() {
    /** @type {{line: number}[]} */
    const used = [];
    for (const pane of visiblePanes()) {
        paint(pane.editor, pane.shownRows, !isComparing());
        for (const { line } of pane.rows.filter((row) => row.line))
            used[line - 1] = { line };
    }
    paint(source.editor, used, true);
}

/** @param {Editor} editor @param {number} row or -1 */
function reveal(editor, row) {
    const { top, clientHeight } = editor.getScrollInfo();
    const height = editor.heightAtLine(row, "local");
    if (row >= 0 && (height < top || height > top + 0.8 * clientHeight))
        editor.scrollTo(null, height - 0.25 * clientHeight);
}

/**
 * Marks a line of the source everywhere, and scrolls the other editors to it.
 * @param {number} line or 0 @param {Editor} from
 */
function link(line, from) {
    linkedLine = line;
    paintAll();
    if (line && from !== source.editor)
        reveal(source.editor, line - 1);
    // The panes of a comparison scroll together, so only one of them may be moved.
    const others = visiblePanes().filter((pane) => line && pane.editor !== from)
        .map(({ editor, shownRows }) => ({ editor, row: shownRows.findIndex((row) => row.line === line) }))
        .filter(({ row }) => row >= 0);
    for (const { editor, row } of isComparing() ? others.slice(0, Number(from === source.editor)) : others)
        reveal(editor, row);
}

/** @param {Editor} editor @param {(row: number) => number} lineOf */
function followCursor(editor, lineOf) {
    editor.getScrollerElement().addEventListener("click", (event) =>
        link(lineOf(editor.lineAtHeight(event.clientY, "window")), editor));
    editor.on("keyup", (_, event) =>
        /^(Arrow|Page|Home|End)/.test(event.key) && link(lineOf(editor.getCursor().line), editor));
}
