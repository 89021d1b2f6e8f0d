// Finds and makes elements. What comes from a source, a compiler or a program is only ever set as text.
"use strict";
/* exported download, element, field, make, state */

/** @param {string} selector @param {ParentNode} within */
function element(selector, within = document) {
    return /** @type {HTMLElement} */ (within.querySelector(selector));
}

/**
 * Returns an input, a select or a button.
 * @param {string} selector @param {ParentNode} within
 */
function field(selector, within = document) {
    return /** @type {HTMLInputElement} */ (element(selector, within));
}

/** @param {string} tag @param {string} className @param {...(string | Node)} children */
function make(tag, className, ...children) {
    const made = Object.assign(document.createElement(tag), { className });
    made.append(...children);
    return made;
}

/** @param {string} name @param {BlobPart} contents @param {string} type */
function download(name, contents, type) {
    const href = URL.createObjectURL(new Blob([contents], { type }));
    Object.assign(document.createElement("a"), { href, download: name }).click();
}

/** @type {State} */
const state = JSON.parse(/** @type {string} */ (element("#state").textContent));
