// Offers the kernels of a build, and keeps the chosen one while edits move its line.
"use strict";
/* global field, isFile, reveal, source, state */
/* exported chooseKernel, chosen, chosenKernel, offerKernels, revealKernel */

/** @type {{name: string, index?: number, among: Kernel[]}} */
const chosen = { name: "", among: [] };

/** @returns {Kernel | undefined} */
function chosenKernel() {
    return chosen.among[chosen.index || 0];
}

/**
 * Returns Infinity for a kernel that is not in the source itself.
 * @param {Kernel} kernel
 */
function lineOfKernel({ name }) {
    const [, path, line] = /\((?:line |((?:[^()]|\([^()]*\))*):)(\d+)\)$/.exec(name) || ["", "", ""];
    return line && (!path || isFile(path, state.name)) ? Number(line) : Infinity;
}

/** @param {number[]} indices of the kernels on offer, in order */
function findChosen(indices) {
    const withoutLine = (/** @type {string} */ name) => name.replace(/\d+\)$/, "");
    const distance = (/** @type {number} */ index) => chosen.index === undefined ? 0 : Math.abs(index - chosen.index);
    const nearest = [...indices].sort((one, other) => distance(one) - distance(other));
    const alike = nearest.filter((index) => withoutLine(chosen.among[index].name).includes(withoutLine(chosen.name)));
    return [...alike.filter((index) => chosen.among[index].name.includes(chosen.name)), ...alike, ...nearest][0];
}

/** @param {number} index */
function chooseKernel(index) {
    Object.assign(chosen, { index, name: chosen.among[index].name });
    field("#kernel").value = String(index);
}

function revealKernel() {
    const kernel = chosenKernel();
    if (kernel && lineOfKernel(kernel) <= source.editor.lineCount())
        reveal(source.editor, lineOfKernel(kernel) - 1);
}

/** @param {Kernel[]} kernels @param {(index: number) => boolean} isOffered */
function offerKernels(kernels, isOffered = () => true) {
    const isFirst = !chosen.among.length;
    chosen.among = kernels;
    const indices = [...kernels.keys()].filter(isOffered)
        .sort((one, other) => lineOfKernel(kernels[one]) - lineOfKernel(kernels[other]) || one - other);
    field("#kernel").replaceChildren(...indices.map((index) =>
        new Option(kernels[index].name.replace(/^(kernel|the) /, "").replace(/\((?:[^()]|\([^()]*\))*\//, "("), String(index))));
    field("#kernel").disabled = !indices.length;
    if (indices.length)
        chooseKernel(findChosen(indices));
    if (isFirst)
        revealKernel();
}
