// Arranges the panes: any number of targets in a grid, or a pair with its differences marked.
"use strict";
/* global Pane, alignRows, changed, element, field, make, paintAll, state */
/* exported drawPanes, isComparing, openPanes, pairedPanes, targetPanes, visiblePanes */

/** @type {Pane[]} */
const targetPanes = [];
/** @type {Pane[]} */
const pairedPanes = [];

function isComparing() {
    return field("#compare").checked;
}

function visiblePanes() {
    return isComparing() ? pairedPanes : targetPanes;
}

/** @param {Row[][]} aligned */
function summarizeDifferences(aligned) {
    const [removed, added] = aligned.map((rows) => rows.filter(({ mark }) => mark && mark !== "gap").length);
    if (removed || added)
        return [make("span", "removed", `${removed} lines only in the first`), make("span", "added", `${added} only in the second`)];
    const [first, second] = pairedPanes.map((pane) => pane.choice());
    const hint = first.isGeneral === second.isGeneral || state.saved ? "" : " Give known values to specialise the kernel.";
    return aligned[0].length ? [`The two have the same instructions.${hint}`] : [];
}

function drawPair() {
    const [left, right] = pairedPanes;
    const hasBoth = left.rows.length && right.rows.length;
    const aligned = hasBoth ? alignRows(left.rows, right.rows) : [left.rows, right.rows];
    left.draw(aligned[0]);
    right.draw(aligned[1], left.facts);
    element("#differences").replaceChildren(...hasBoth ? summarizeDifferences(aligned) : []);
    element("#next").hidden = !aligned[0].some((row) => row.mark);
}

function drawPanes() {
    document.body.classList.toggle("comparing", isComparing());
    if (isComparing())
        drawPair();
    else
        targetPanes.forEach((pane) => pane.draw(pane.rows));
    paintAll();
}

/** Scrolls to the next run of marked rows, and from the end to the first. */
function showNextDifference() {
    const { editor, shownRows } = pairedPanes[0];
    const { top } = editor.getScrollInfo();
    const tops = shownRows.flatMap((row, index) =>
        row.mark && !(index && shownRows[index - 1].mark) ? [editor.heightAtLine(Math.max(index - 2, 0), "local")] : []);
    editor.scrollTo(null, tops.find((height) => height > top + 1) || tops[0]);
    if (editor.getScrollInfo().top === top)
        editor.scrollTo(null, tops[0]);
}

/** @param {Pane} from @param {Pane} to */
function scrollAlong(from, to) {
    from.editor.on("scroll", () => {
        const { top } = from.editor.getScrollInfo();
        if (Math.abs(to.editor.getScrollInfo().top - top) >= 1)
            to.editor.scrollTo(null, top);
    });
}

/** @param {PaneChoice} choice */
function addTargetPane(choice) {
    const pane = new Pane(element("#targets"), choice);
    targetPanes.push(pane);
    element(".close", pane.root).addEventListener("click", () => {
        pane.inquiry.cancel();
        pane.root.remove();
        targetPanes.splice(targetPanes.indexOf(pane), 1);
        element("#add").focus();
        paintAll();
        changed();
    });
    return pane;
}

/** The new pane is for a vendor that is not shown yet, if there is one. */
function addUnusedTarget() {
    const all = state.server ? state.server.targets : [];
    const shown = targetPanes.map((pane) => pane.choice().target);
    const target = all.find((name) => !shown.some((other) => other[0] + other[1] === name[0] + name[1]))
        || all.find((name) => !shown.includes(name)) || all[0];
    addTargetPane({ target, view: "assembly", isGeneral: false }).root.scrollIntoView({ block: "nearest" });
    changed();
}

/** @param {Settings} settings */
function openPanes(settings) {
    settings.panes.forEach(addTargetPane);
    pairedPanes.push(...settings.pair.map((choice) => new Pane(element("#pair"), choice)));
    scrollAlong(pairedPanes[0], pairedPanes[1]);
    scrollAlong(pairedPanes[1], pairedPanes[0]);
    element("#add").addEventListener("click", addUnusedTarget);
    element("#next").addEventListener("click", showNextDifference);
    element("#layout").addEventListener("change", drawPanes);
}
